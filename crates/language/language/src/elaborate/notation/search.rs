//! Drops the readings that cannot be typed in the whole clause.
//!
//! The chart knows only the types that were known when the checker came to its text. So the clause
//! is checked again for each other reading that it offers, and again whenever a clash shows that a
//! variable has the type of a single slot, and not that of the place where it first stood.

use std::cmp::Ordering;
use std::rc::Rc;

use lopper_notation::{Parse, Shape};
use lopper_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::explain::Refusal;
use super::text::Text;

/// A text and its readings.
pub(in crate::elaborate) struct Fork {
    pub text: Text,
    pub parse: Parse,
}

/// What the attempts to check one clause share.
#[derive(Default)]
pub(in crate::elaborate) struct Search {
    /// Which reading to take at each fork. Past their end, it is the first.
    pub picks: Vec<usize>,
    /// Those that this attempt has met.
    pub forks: Vec<Rc<Fork>>,
    /// The shapes that variables and unknowns have turned out to need.
    pub assumptions: FxHashMap<Box<str>, Shape>,
    pub has_learnt: bool,
    /// The part of a text that the parser has refused.
    pub blame: Option<Span>,
}

/// A way in which the clause can be typed.
pub(in crate::elaborate) struct Success<T> {
    pub value: T,
    pub picks: Vec<usize>,
    pub tiers: Vec<usize>,
    /// A fork at which another way that is as good parts from this one, and its pick.
    pub rival: Option<(Rc<Fork>, [usize; 2])>,
}

impl Search {
    /// Notes a fork, and says which of its readings to take.
    pub fn pick(&mut self, fork: &Rc<Fork>) -> usize {
        self.forks.push(Rc::clone(fork));
        self.picks.resize(self.picks.len().max(self.forks.len()), 0);
        // A preference that has run out of time may leave other readings than it did before.
        self.picks[self.forks.len() - 1].min(fork.parse.readings.len() - 1)
    }

    pub fn refuse(&mut self, Refusal { error, span }: Refusal) -> Diagnostic {
        self.blame.get_or_insert(span);
        error
    }

    fn tiers(&self) -> Vec<usize> {
        self.picks
            .iter()
            .zip(&self.forks)
            .map(|(&pick, fork)| fork.parse.readings[pick].tier)
            .collect()
    }

    pub fn record<T>(&self, value: T, best: &mut Option<Success<T>>) {
        let (picks, tiers) = (self.picks.clone(), self.tiers());
        match best.as_mut().map(|best| (tiers.cmp(&best.tiers), best)) {
            None | Some((Ordering::Less, _)) => {
                *best = Some(Success { value, picks, tiers, rival: None })
            }
            Some((Ordering::Equal, best)) => {
                let mut pairs = self.forks.iter().zip(best.picks.iter().zip(picks));
                let parting = pairs.find(|(_, (old, new))| *old != new);
                best.rival = parting.map(|(fork, (&old, new))| (Rc::clone(fork), [old, new]));
            }
            Some((Ordering::Greater, _)) => {}
        }
    }

    /// Moves to the next picks whose tiers are no later than `bound`. Returns whether there are any.
    pub fn advance(&mut self, bound: Option<&[usize]>) -> bool {
        while let Some(last) = self.picks.len().checked_sub(1) {
            self.picks[last] += 1;
            if self.picks[last] < self.forks[last].parse.readings.len()
                && bound.is_none_or(|bound| self.tiers()[..] <= *bound)
            {
                return true;
            }
            self.picks.pop();
        }
        false
    }
}
