//! The generator and the shrinker, for callers that judge terms in their own way.

use std::rc::Rc;

use indexmap::IndexSet;
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::Clause;
use lopper_signature::Type;

use super::cases::{Effort, Trial};
use super::conventions::{Carriers, Conventions};
use super::generate::Generator;
use super::lab::Lab;
use super::shrink::complexity;

/// What a caller makes of one term.
pub enum Case<T> {
    /// The question does not apply to it.
    Outside,
    /// It shows no fault.
    Holds,
    /// It could not be followed to its end.
    Undecided,
    /// It has this fault.
    Fails(T),
}

/// How a search came out.
pub struct Tally<T> {
    /// The cases that held.
    pub cases: u64,
    /// The cases that were undecided.
    pub undecided: u64,
    /// The fault of the simplest term that was found to have one.
    pub fault: Option<T>,
}

/// Makes terms that are aimed at the patterns and the literals of some clauses. Their integers are
/// of every size, and some of their lists are longer than those literals.
pub struct Sampler<'l, 'e, 'p>(Generator<'l, 'e, 'p>);

/// Sorts terms by their nodes, then by their literals, then by the order of their constructors.
pub fn simplest_first(terms: &mut [Term]) {
    terms.sort_by_cached_key(|term| complexity(std::slice::from_ref(term)));
}

impl<'l, 'e, 'p> Sampler<'l, 'e, 'p> {
    /// A sampler of all terms.
    pub fn new(lab: &'l Lab<'e, 'p>, clauses: &[&Clause], seed: u64) -> Self {
        Self(Generator::ranging(lab, Carriers::default(), clauses, seed, true))
    }

    /// A sampler that keeps to a game's positions, and to `values` for the type `value`.
    pub fn within(
        lab: &'l Lab<'e, 'p>,
        conventions: Conventions,
        (value, values): (Type, IndexSet<Term>),
        clauses: &[&Clause],
        seed: u64,
    ) -> Self {
        let carriers = Carriers::new(lab, conventions, seed).listing(value, values);
        Self(Generator::ranging(lab, carriers, clauses, seed, true))
    }

    /// The integers at and beside the literals.
    pub fn integers(&self) -> &[Term] {
        &self.0.integers
    }

    /// The terms of one size, which is at least 1.
    pub fn of_size(&mut self, ty: &Type, size: usize) -> Rc<[Term]> {
        self.0.of_size(ty, size)
    }

    /// A term with about `size` constructors, unless the type has none.
    pub fn random(&mut self, ty: &Type, size: usize) -> Option<Term> {
        self.0.random(ty, size)
    }

    /// The simplest tuple that it can reach from one with a fault, and the fault that `fails` gives it.
    pub fn shrink<T>(
        &mut self,
        types: &[Type],
        failure: (Vec<Term>, T),
        fails: impl FnMut(&[Term]) -> Result<Option<T>, Limit>,
    ) -> Result<T, Limit> {
        self.0.shrink(types, failure, fails)
    }

    /// Searches for a term of `ty` that `judge` faults, and shrinks it.
    pub fn falsify<T>(
        &mut self,
        ty: &Type,
        effort: Effort,
        judge: impl Fn(&Term) -> Result<Case<T>, Limit>,
    ) -> Result<Tally<T>, Limit> {
        let (types, aims) = (std::slice::from_ref(ty), self.0.aims(ty));
        let (mut tally, mut failure) = (Tally { cases: 0, undecided: 0, fault: None }, None);
        self.0.search(types, &aims, effort, |tuple| {
            match judge(&tuple[0])? {
                Case::Outside => return Ok(Trial::Outside),
                Case::Holds => tally.cases += 1,
                Case::Undecided => tally.undecided += 1,
                Case::Fails(fault) => failure = Some((tuple.to_vec(), fault)),
            }
            Ok(if failure.is_some() { Trial::Enough } else { Trial::Counted })
        })?;
        let fails = |tuple: &[Term]| match judge(&tuple[0])? {
            Case::Fails(fault) => Ok(Some(fault)),
            _ => Ok(None),
        };
        tally.fault = failure.map(|it| self.0.shrink(types, it, fails)).transpose()?;
        Ok(tally)
    }
}
