//! Rules, and systems of them.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::position::Position;
use crate::signature::Signature;
use crate::substitution::{Substitution, matches};
use crate::term::{Symbol, Term};

/// A rewrite rule. Any two terms make one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    /// The left side.
    pub lhs: Term,
    /// The right side.
    pub rhs: Term,
}

impl Rule {
    /// The rule `lhs -> rhs`.
    pub fn new(lhs: Term, rhs: Term) -> Self {
        Self { lhs, rhs }
    }

    /// The rule from right to left.
    pub fn reversed(&self) -> Self {
        Self::new(self.rhs.clone(), self.lhs.clone())
    }

    /// The rule between the images of its sides, left first.
    pub fn map(&self, mut image: impl FnMut(&Term) -> Term) -> Self {
        Self::new(image(&self.lhs), image(&self.rhs))
    }

    /// The least number above those of all its variables.
    pub fn var_bound(&self) -> u32 {
        self.lhs.var_bound().max(self.rhs.var_bound())
    }

    /// Adds `offset` to the number of each variable.
    pub fn shift(&self, offset: u32) -> Self {
        self.map(|side| side.shift(offset))
    }

    /// The variant whose variables are numbered from 0, by first occurrence.
    pub fn canonical(&self) -> Self {
        let mut seen = IndexSet::new();
        self.map(|side| side.renumber(&mut seen))
    }

    /// The sizes of its sides, together.
    pub fn size(&self) -> usize {
        self.lhs.size() + self.rhs.size()
    }

    /// Each occurrence of a symbol on either side.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.lhs.symbols().chain(self.rhs.symbols())
    }

    /// Whether some variable occurs only on the right.
    pub fn has_extra_vars(&self) -> bool {
        let bound = self.lhs.vars();
        self.rhs.var_occurrences().any(|var| !bound.contains(&var))
    }

    /// Whether it meets the usual conditions: the left side is no variable, and binds all the
    /// variables of the right.
    pub fn is_proper(&self) -> bool {
        !self.lhs.is_var() && !self.has_extra_vars()
    }

    /// Whether no variable occurs twice on the left.
    pub fn is_left_linear(&self) -> bool {
        self.lhs.is_linear()
    }

    /// Whether no variable occurs twice on one side.
    pub fn is_linear(&self) -> bool {
        self.lhs.is_linear() && self.rhs.is_linear()
    }

    /// Whether some variable occurs more often on the right than on the left.
    pub fn is_duplicating(&self) -> bool {
        let mut spare = FxHashMap::<_, isize>::default();
        self.lhs.var_occurrences().for_each(|var| *spare.entry(var).or_default() += 1);
        self.rhs.var_occurrences().for_each(|var| *spare.entry(var).or_default() -= 1);
        spare.values().any(|&count| count < 0)
    }

    /// Rewrites `term` at its root. A variable that occurs only on the right is left as it is,
    /// which is one of the many steps that such a rule allows.
    pub fn apply(&self, term: &Term) -> Option<Term> {
        Some(matches(&self.lhs, term)?.apply(&self.rhs))
    }

    /// As [`Self::apply`], at a position.
    pub fn apply_at(&self, term: &Term, position: &Position) -> Option<Term> {
        Some(term.replace(position, self.apply(term.at(position)?)?))
    }

    /// Whether `from -> to` is an instance of this rule.
    pub fn generalises(&self, from: &Term, to: &Term) -> bool {
        let mut substitution = Substitution::new();
        substitution.extend_to_match(&self.lhs, from) && substitution.extend_to_match(&self.rhs, to)
    }

    /// Whether it takes `from` to `to` by one step at `position`, with any terms for the variables
    /// that occur only on the right.
    pub fn rewrites(&self, from: &Term, position: &Position, to: &Term) -> bool {
        from.at(position).zip(to.at(position)).is_some_and(|(redex, reduct)| {
            self.generalises(redex, reduct) && from.replace(position, reduct.clone()) == *to
        })
    }
}

/// A term rewriting system.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trs {
    /// Its symbols, which need not all occur in the rules.
    pub signature: Signature,
    /// Its rules. Their order means nothing, and a rule may be repeated.
    pub rules: Vec<Rule>,
}

impl Trs {
    /// Other rules over the same signature.
    pub fn with_rules(&self, rules: Vec<Rule>) -> Self {
        Self { signature: self.signature.clone(), rules }
    }
}
