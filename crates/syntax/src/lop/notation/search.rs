//! Drops the readings that cannot be typed in the whole clause.
//!
//! The chart knows only the types that were known when the checker came to its text. So the clause
//! is checked again for each other reading that it offers, and again whenever a clash shows that a
//! variable has the type of a single slot, and not that of the place where it first stood.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

use lopper_notation::{Parse, Shape};
use lopper_source::{Diagnostic, Fallible, Span};
use lopper_term::Slot;
use rustc_hash::FxHashMap;

use super::explain::{Explainer, Refusal, too_hard};
use super::text::Text;
use crate::lop::check::Checker;

const MOST_ATTEMPTS: usize = 256;

/// A text and its readings.
pub(super) struct Fork {
    pub text: Text,
    pub parse: Parse,
}

/// What the attempts to check one clause share.
#[derive(Default)]
pub(in crate::lop) struct Search {
    /// Which reading to take at each fork. Past their end, it is the first.
    picks: Vec<usize>,
    /// Those that this attempt has met.
    forks: Vec<Rc<Fork>>,
    /// The shapes that variables and unknowns have turned out to need.
    pub(super) assumptions: FxHashMap<Box<str>, Shape>,
    has_learnt: bool,
    /// The part of a text that the parser has refused.
    pub blame: Option<Span>,
}

/// A way in which the clause can be typed.
struct Success<T> {
    value: T,
    picks: Vec<usize>,
    tiers: Vec<usize>,
    /// A fork at which another way that is as good parts from this one, and its pick.
    rival: Option<(Rc<Fork>, [usize; 2])>,
}

impl Search {
    /// Notes a fork, and says which of its readings to take.
    pub(super) fn pick(&mut self, fork: &Rc<Fork>) -> usize {
        self.forks.push(Rc::clone(fork));
        self.picks.resize(self.picks.len().max(self.forks.len()), 0);
        self.picks[self.forks.len() - 1]
    }

    pub(super) fn refuse(&mut self, Refusal { error, span }: Refusal) -> Diagnostic {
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

    fn record<T>(&self, value: T, best: &mut Option<Success<T>>) {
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
    fn advance(&mut self, bound: Option<&[usize]>) -> bool {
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

impl<'a> Checker<'a> {
    /// Runs `check` until it is known how the notation that it meets is to be read.
    pub(in crate::lop) fn settle<T>(
        self,
        mut check: impl FnMut(Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let Self { env, source, scope, setting, .. } = self;
        let shared: Rc<RefCell<Search>> = Rc::clone(&self.search);
        let (mut next, mut best, mut first_error) = (self, None, None);
        for attempt in 1.. {
            let outcome = check(next);
            let search = &mut *shared.borrow_mut();
            search.picks.truncate(search.forks.len());
            if std::mem::take(&mut search.has_learnt) {
                (search.picks, search.blame, best, first_error) = Default::default();
            } else {
                match outcome {
                    Ok(value) => search.record(value, &mut best),
                    Err(error) => drop(first_error.get_or_insert(error)),
                }
                let best = best.as_ref();
                if best.is_some_and(|it| it.rival.is_some())
                    || !search.advance(best.map(|it| &it.tiers[..]))
                {
                    break;
                }
            }
            if attempt == MOST_ATTEMPTS {
                let span = search.forks.first().map_or(Span::default(), |fork| fork.text.span);
                return Err(search.refuse(too_hard(source, span)));
            }
            search.forks.clear();
            next = Self::new(env, source, scope, setting).within(&shared);
        }
        match best.ok_or(first_error) {
            Ok(Success { value, rival: None, .. }) => Ok(value),
            Ok(Success { rival: Some((fork, picks)), .. }) => {
                let (signature, printer) = (env.signature, Some(env.printer));
                let readings = picks.map(|pick| fork.parse.readings[pick].tree);
                let explainer = Explainer { source, signature, printer, text: &fork.text };
                let search = &mut *shared.borrow_mut();
                search.blame = None;
                Err(search.refuse(explainer.ambiguity(&fork.parse.trees, &readings)))
            }
            Err(error) => Err(error.expect("an attempt succeeds or fails")),
        }
    }

    /// Hears that the variable `name` is wanted at two types. If one can stand for the other, the
    /// next attempt gives it that one.
    pub(in crate::lop) fn learn(&mut self, name: &str, types: [Slot; 2]) {
        if self.search.borrow().forks.is_empty() {
            return;
        }
        let grammar = self.env.names.grammar(self.env.signature, self.scope);
        let [one, other] = types.map(|slot| self.shape(slot));
        let Some((inner, _)) = [(&one, &other), (&other, &one)]
            .into_iter()
            .find(|(from, to)| grammar.coerces(from, to))
        else {
            return;
        };
        let search = &mut *self.search.borrow_mut();
        let is_news = |old: &Shape| grammar.coerces(inner, old) && !grammar.coerces(old, inner);
        if search.assumptions.get(name).is_none_or(is_news) {
            search.assumptions.insert(name.into(), inner.clone());
            search.has_learnt = true;
        }
    }
}
