//! Join ordering: which condition of a rule to try next.
//!
//! Most sheets were tuned for Prolog, so in play the written order stands unless a test is ready
//! or a look-up is plainly narrower. Grounding meets every fluent at once, which no author planned
//! for, so there the narrowest condition always comes first.

use crate::pattern::Pattern;
use crate::rules::{Atom, Literal, Rules};
use crate::term::Symbol;

/// Guesses at the number of values that a variable takes in a fluent and in any other relation.
const FLUENT_VALUES: f64 = 4.0;
const OTHER_VALUES: f64 = 5.0;
/// A condition that its author put first is passed over only for one with fewer answers than this.
const TRUSTED_ANSWERS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only facts, the state and the move are stored.
    Play,
    /// Every relation that can change is stored.
    Grounding,
}

#[derive(Clone, Copy)]
pub(super) struct Orderer<'r> {
    pub rules: &'r Rules,
    pub purpose: Purpose,
}

impl Orderer<'_> {
    /// Whether the atom is looked up, and not derived.
    pub fn is_stored(&self, atom: &Atom) -> bool {
        self.rules[atom.relation].rules.is_empty()
            || (self.purpose == Purpose::Grounding && !self.rules.is_static(atom))
    }

    fn is_cheap(&self, atom: &Atom) -> bool {
        self.is_stored(atom) || self.rules.is_static(atom)
    }

    /// The place in `pending` of the literal to try next, if any can be tried.
    pub fn choose(&self, pending: &[&Literal], bound: &[bool]) -> Option<usize> {
        let is_ready = |literal: &&Literal| match literal {
            Literal::Same(sides) => sides.iter().any(|side| side.is_bound(bound)),
            _ => literal.is_bound(bound) && literal.atom().is_none_or(|atom| self.is_cheap(atom)),
        };
        let is_positive = |literal: &&Literal| matches!(literal, Literal::Holds(_));
        (pending.iter().position(is_ready))
            .or_else(|| self.narrowest(pending, bound))
            .or_else(|| pending.iter().position(is_positive))
    }

    fn narrowest(&self, pending: &[&Literal], bound: &[bool]) -> Option<usize> {
        let mut candidates =
            pending.iter().enumerate().filter_map(|(place, literal)| match literal {
                Literal::Holds(atom) if !self.rules[atom.relation].needs_input => {
                    Some((place, atom))
                }
                _ => Some((place, literal.atom().filter(|_| literal.is_bound(bound))?)),
            });
        let (mut best, first) = candidates.next()?;
        let mut fewest = self.answers(first, bound);
        for (place, atom) in candidates {
            let answers = self.answers(atom, bound);
            let is_joined = || atom.pattern.variables().iter().any(|var| bound[var.0]);
            let may_overtake = self.purpose == Purpose::Grounding
                || (self.is_cheap(atom) && (answers <= 1.0 || is_joined()));
            if answers < fewest && may_overtake {
                (best, fewest) = (place, answers);
            }
        }
        Some(best)
    }

    /// An estimate of the number of answers.
    fn answers(&self, atom: &Atom, bound: &[bool]) -> f64 {
        let relation = &self.rules[atom.relation];
        let free = atom.pattern.variables().iter().filter(|var| !bound[var.0]).count() as i32;
        match &atom.pattern {
            _ if free == 0 => 0.0,
            _ if atom.relation == Symbol::DOES && self.purpose == Purpose::Play => 1.0,
            _ if atom.relation == Symbol::TRUE => FLUENT_VALUES.powi(free),
            _ if !self.is_cheap(atom) => TRUSTED_ANSWERS,
            Pattern::App(_, args) if relation.rules.is_empty() && self.rules.is_static(atom) => {
                let known =
                    args.iter().zip(&relation.spread).filter(|(arg, _)| arg.is_bound(bound));
                known.fold(relation.facts.len() as f64, |left, (_, &values)| left / values as f64)
            }
            _ => OTHER_VALUES.powi(free),
        }
    }
}
