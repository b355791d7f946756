//! The free theory, which has no axioms: syntactic unification.
//!
//! Bindings stay triangular until the end, and no pair of bound terms is compared twice. So the
//! work is polynomial even where the unifier, written out, is exponential.
//!
//! Types and run-time terms have Huet's unifier instead, since they can share exponentially.
//! Its tables make it three times as slow on the small terms of the provers.

use lopper_limits::deep;
use rustc_hash::FxHashSet;

use crate::substitution::Substitution;
use crate::term::{Term, Var, View};

/// An idempotent most general unifier. The terms are not renamed apart: see [`Term::shift`].
pub fn unify(left: &Term, right: &Term) -> Option<Substitution> {
    unify_all([(left, right)])
}

/// An idempotent most general unifier of all the pairs at once.
pub fn unify_all<'t>(
    pairs: impl IntoIterator<Item = (&'t Term, &'t Term)>,
) -> Option<Substitution> {
    let mut unifier = Unifier::default();
    pairs.into_iter().all(|(left, right)| unifier.unify(left, right)).then(|| unifier.solved())
}

#[derive(Default)]
struct Unifier {
    /// A bound term may hold bound variables, but there is no cycle.
    triangular: Substitution,
    compared: FxHashSet<(Term, Term)>,
}

impl Unifier {
    fn walk<'a>(&'a self, mut term: &'a Term) -> &'a Term {
        while let Some(bound) = term.as_var().and_then(|var| self.triangular.get(var)) {
            term = bound;
        }
        term
    }

    fn unify(&mut self, left: &Term, right: &Term) -> bool {
        if !left.is_var() && !right.is_var() {
            return self.decompose(left, right);
        }
        let (left, right) = (self.walk(left).clone(), self.walk(right).clone());
        match (left.view(), right.view()) {
            _ if left == right => true,
            (_, View::Var(var)) => self.bind(var, left),
            (View::Var(var), _) => self.bind(var, right),
            _ => {
                !self.compared.insert((left.clone(), right.clone()))
                    || deep(|| self.decompose(&left, &right))
            }
        }
    }

    fn decompose(&mut self, left: &Term, right: &Term) -> bool {
        let mut pairs = left.args().iter().zip(right.args());
        left.root() == right.root() && left.descend(|| pairs.all(|(s, t)| self.unify(s, t)))
    }

    fn bind(&mut self, var: Var, term: Term) -> bool {
        let acyclic = !self.occurs(var, &term, &mut FxHashSet::default());
        if acyclic {
            self.triangular.bind(var, term);
        }
        acyclic
    }

    fn occurs(&self, var: Var, term: &Term, visited: &mut FxHashSet<Var>) -> bool {
        let mut leads_to_var = |other| match self.triangular.get(other) {
            Some(bound) => visited.insert(other) && deep(|| self.occurs(var, bound, visited)),
            None => other == var,
        };
        !term.is_ground() && term.var_occurrences().any(&mut leads_to_var)
    }

    fn solved(&self) -> Substitution {
        let mut solved = Substitution::new();
        for (var, _) in self.triangular.iter() {
            self.resolve(var, &mut solved);
        }
        solved
    }

    fn resolve(&self, var: Var, solved: &mut Substitution) -> Term {
        let Some(bound) = self.triangular.get(var) else { return Term::var(var) };
        if let Some(term) = solved.get(var) {
            return term.clone();
        }
        let term = deep(|| bound.map_vars(&mut |inner| self.resolve(inner, solved)));
        solved.bind(var, term.clone());
        term
    }
}
