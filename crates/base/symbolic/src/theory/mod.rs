//! Equational theories, each with a normal form, a matcher and a unifier.
//!
//! Terms are equal modulo a [`Theory`] just if their normal forms are equal. The operations of
//! [`Term`] and [`Substitution`] know no theory, so their results need [`Theory::normal_form`].
//!
//! A theory's own file says how to take apart the terms that it heads. `matching` and `unification`
//! do the rest, so one term can mix theories.

mod ac;
mod free;
mod matching;
mod rewriting;
pub mod sequence;
mod steps;
mod unification;

use std::collections::BTreeMap;

pub(crate) use self::ac::cancel;
pub use self::free::{unify, unify_all};
pub use self::unification::may_unify;
use crate::rule::Rule;
use crate::substitution::Substitution;
use crate::term::{Symbol, Term, Var, View};

/// The axioms that a binary symbol obeys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axioms {
    /// `f(x, y) = f(y, x)`
    Commutative,
    /// That, and `f(f(x, y), z) = f(x, f(y, z))`.
    AssociativeCommutative,
}

impl Axioms {
    /// The rules from which all the equations follow by rewriting.
    pub fn rules(self, symbol: Symbol) -> Vec<Rule> {
        let [x, y, z] = [0, 1, 2].map(|number| Term::var(Var(number)));
        let f = |s: &Term, t: &Term| Term::app(symbol, [s.clone(), t.clone()]);
        let mut rules = vec![Rule::new(f(&x, &y), f(&y, &x))];
        if self == Self::AssociativeCommutative {
            rules.push(Rule::new(f(&f(&x, &y), &z), f(&x, &f(&y, &z))));
        }
        rules
    }
}

/// The equations that hold between terms.
#[derive(Clone, Debug)]
pub struct Theory {
    /// The binary symbols that obey axioms.
    pub axioms: BTreeMap<Symbol, Axioms>,
    /// Whether terms may hold the lists of [`sequence`].
    pub has_sequences: bool,
}

/// How a symbol holds its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Free,
    Commutative,
    Ac,
    List,
}

impl Theory {
    /// Terms are equal only if they are the same.
    pub const FREE: &Self = &Self { axioms: BTreeMap::new(), has_sequences: false };
    /// Lists, among free symbols.
    pub const SEQUENCES: &Self = &Self { axioms: BTreeMap::new(), has_sequences: true };

    /// That in which some symbols obey axioms, and the others are free.
    pub fn new(axioms: impl IntoIterator<Item = (Symbol, Axioms)>) -> Self {
        Self { axioms: axioms.into_iter().collect(), has_sequences: false }
    }

    /// Whether it has no equations.
    pub fn is_free(&self) -> bool {
        self.axioms.is_empty() && !self.has_sequences
    }

    #[inline]
    pub(crate) fn kind(&self, symbol: Symbol) -> Kind {
        match self.axioms.get(&symbol) {
            Some(Axioms::Commutative) => Kind::Commutative,
            Some(Axioms::AssociativeCommutative) => Kind::Ac,
            None if self.has_sequences && symbol == sequence::LIST => Kind::List,
            None => Kind::Free,
        }
    }

    /// The axioms of its binary symbols, as rules.
    pub fn rules(&self) -> Vec<Rule> {
        self.axioms.iter().flat_map(|(&symbol, axioms)| axioms.rules(symbol)).collect()
    }

    /// The rules that the theory alone does not prove.
    pub fn oriented(&self, rules: &[Rule]) -> Vec<Rule> {
        let is_trivial = |it: &Rule| self.normal_form(&it.lhs) == self.normal_form(&it.rhs);
        rules.iter().filter(|it| !is_trivial(it)).cloned().collect()
    }

    /// The normal form of a symbol over arguments in normal form.
    pub fn app(&self, symbol: Symbol, args: impl IntoIterator<Item = Term>) -> Term {
        match self.kind(symbol) {
            Kind::Free => Term::app(symbol, args),
            Kind::Commutative => {
                let mut args = Vec::from_iter(args);
                args.sort();
                Term::app(symbol, args)
            }
            Kind::Ac => ac::nest(symbol, &Vec::from_iter(args)),
            Kind::List => sequence::list(args),
        }
    }

    /// The one term that stands for all that are equal to this.
    pub fn normal_form(&self, term: &Term) -> Term {
        self.instance(term, &Substitution::new())
    }

    /// The normal form of an instance, by a substitution of terms in normal form.
    pub fn instance(&self, term: &Term, substitution: &Substitution) -> Term {
        match term.view() {
            View::Var(var) => substitution.get(var).unwrap_or(term).clone(),
            View::App(symbol, args) => {
                let args = args.iter().map(|arg| self.instance(arg, substitution));
                term.descend(|| self.app(symbol, args))
            }
        }
    }
}
