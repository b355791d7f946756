//! Rewriting modulo associativity and commutativity, after Peterson and Stickel.
//!
//! Terms here are *flat*: an AC symbol has all the operands of its nest as arguments, and the
//! arguments of AC and of commutative symbols are sorted. So terms are equal modulo the axioms just
//! if their flat forms are equal.
//!
//! No certificate can show that a set of unifiers is complete. The checker therefore runs this
//! module too, and its tests compare it with brute force.

mod matching;
mod order;
#[cfg(test)]
mod tests;
mod unification;

use std::collections::BTreeMap;

use lopper_limits::deep;
use lopper_symbolic::{Rule, Substitution, Symbol, Term, Var, View};

pub use self::order::PathOrder;
use crate::work::Work;

/// Larger terms are given up on.
const MAX_SIZE: usize = 2_000;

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
    pub(crate) fn rules(self, symbol: Symbol) -> Vec<Rule> {
        let [x, y, z] = [0, 1, 2].map(|number| Term::var(Var(number)));
        let f = |s: &Term, t: &Term| Term::app(symbol, [s.clone(), t.clone()]);
        let mut rules = vec![Rule::new(f(&x, &y), f(&y, &x))];
        if self == Self::AssociativeCommutative {
            rules.push(Rule::new(f(&f(&x, &y), &z), f(&x, &f(&y, &z))));
        }
        rules
    }
}

/// The symbols that obey axioms.
#[derive(Clone, Debug, Default)]
pub struct Theory(pub BTreeMap<Symbol, Axioms>);

impl Theory {
    fn is_associative(&self, symbol: Symbol) -> bool {
        self.0.get(&symbol) == Some(&Axioms::AssociativeCommutative)
    }

    /// The axioms as rules.
    pub(crate) fn rules(&self) -> Vec<Rule> {
        self.0.iter().flat_map(|(&symbol, axioms)| axioms.rules(symbol)).collect()
    }

    /// The rules that the axioms alone do not prove.
    pub(crate) fn oriented(&self, rules: &[Rule]) -> Vec<Rule> {
        rules.iter().filter(|it| self.flatten(&it.lhs) != self.flatten(&it.rhs)).cloned().collect()
    }

    /// The flat form of a symbol over flat arguments. An AC symbol over one operand is that
    /// operand.
    fn app(&self, symbol: Symbol, args: impl IntoIterator<Item = Term>) -> Term {
        let mut args: Vec<_> = args.into_iter().collect();
        if self.is_associative(symbol) {
            args = args.iter().flat_map(|arg| operands(symbol, arg)).cloned().collect();
            if let [only] = &args[..] {
                return only.clone();
            }
        }
        if self.0.contains_key(&symbol) {
            args.sort();
        }
        Term::app(symbol, args)
    }

    fn flatten(&self, term: &Term) -> Term {
        self.instance(term, &Substitution::new())
    }

    /// The flat form of an instance, by a substitution of flat terms.
    fn instance(&self, term: &Term, substitution: &Substitution) -> Term {
        match term.view() {
            View::Var(var) => substitution.get(var).unwrap_or(term).clone(),
            View::App(symbol, args) => self.app(
                symbol,
                args.iter().map(|arg| term.descend(|| self.instance(arg, substitution))),
            ),
        }
    }

    /// The flat rules, and for each whose left side is a nest the rule that applies to a part of
    /// one.
    fn extend(&self, rules: &[Rule]) -> Vec<Rule> {
        let flat: Vec<_> = rules.iter().map(|rule| rule.map(|side| self.flatten(side))).collect();
        let extensions = flat.iter().filter_map(|rule| {
            let symbol = rule.lhs.root().filter(|&root| self.is_associative(root))?;
            Some(
                rule.map(|side| self.app(symbol, [side.clone(), Term::var(Var(rule.var_bound()))])),
            )
        });
        flat.iter().cloned().chain(extensions).collect()
    }

    /// The number of critical pairs modulo the axioms, if the sides of each have equal normal
    /// forms. The rules must be proper.
    pub(crate) fn join_critical_pairs(&self, rules: &[Rule], work: &mut Work) -> Option<usize> {
        let (rules, mut count) = (self.extend(rules), 0);
        for (outer, inner) in
            rules.iter().flat_map(|outer| rules.iter().map(move |inner| (outer, inner)))
        {
            work.spend(outer.size() + inner.size())?;
            let inner = inner.shift(outer.var_bound());
            for (position, subterm) in
                outer.lhs.positions().filter(|it| it.1.root() == inner.lhs.root())
            {
                let left = outer.lhs.replace(&position, inner.rhs.clone());
                for unifier in self.unifiers(
                    subterm,
                    &inner.lhs,
                    inner.var_bound().max(outer.var_bound()),
                    work,
                )? {
                    let [left, right] =
                        [&left, &outer.rhs].map(|side| self.instance(side, &unifier));
                    (self.normalise(&left, &rules, work)?
                        == self.normalise(&right, &rules, work)?)
                    .then_some(())?;
                    count += 1;
                }
            }
        }
        Some(count)
    }

    fn normalise(&self, term: &Term, rules: &[Rule], work: &mut Work) -> Option<Term> {
        let View::App(symbol, args) = term.view() else { return Some(term.clone()) };
        work.spend(8 + rules.len())?;
        (term.size() <= MAX_SIZE).then_some(())?;
        let args = args.iter().map(|arg| deep(|| self.normalise(arg, rules, work)));
        let term = self.app(symbol, args.collect::<Option<Vec<_>>>()?);
        for Rule { lhs, rhs } in rules.iter().filter(|rule| rule.lhs.root() == term.root()) {
            // The matcher is checked, so that a fault in matching cannot make a wrong step.
            if let Some(matcher) =
                self.matcher(lhs, &term, work).filter(|it| self.instance(lhs, it) == term)
            {
                return deep(|| self.normalise(&self.instance(rhs, &matcher), rules, work));
            }
        }
        Some(term)
    }
}

/// The operands that a flat term brings to a nest of one symbol.
fn operands(symbol: Symbol, term: &Term) -> &[Term] {
    if term.root() == Some(symbol) { term.args() } else { std::slice::from_ref(term) }
}

/// What is left of two multisets when their common elements are taken out.
fn cancel(left: &[Term], right: &[Term]) -> (Vec<Term>, Vec<Term>) {
    let mut right = right.to_vec();
    let is_unmatched =
        |term: &&Term| right.iter().position(|it| it == *term).map(|at| right.remove(at)).is_none();
    (left.iter().filter(is_unmatched).cloned().collect(), right)
}
