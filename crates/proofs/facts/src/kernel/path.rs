//! One way through an evaluation, and the trail that makes sure that every way is taken.
//!
//! Nothing is ever undone. Each path starts afresh, repeats the decisions on the trail, and then
//! goes on into new ground, where it takes the first way at each branch.

use lopper_heap::Symbol;
use lopper_program::Program;

use super::integers::{Integers, Refutation};
use super::polynomial::Polynomial;
use super::store::{Node, Store, Value, Values};
use crate::goal::Contract;

/// Why a path goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// No values take it, or all that it had to show is shown.
    Closed,
    /// The term at hand is stuck.
    Stuck,
    /// It meets what the kernel cannot reason about.
    Doubt,
    /// A condition of the goal is false.
    Unmet,
    /// A condition of the contract with this number is not shown.
    Breach(usize, Duty),
    /// The whole proof has used its steps.
    Exhausted,
}

/// A condition of a contract, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    Given(usize),
    Wanted(usize),
}

pub(super) type Step<T> = Result<T, End>;

/// What to do with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Treatment {
    Unfold,
    /// Use the contract with this number.
    Contract(usize),
    GiveUp,
}

/// A call that a path has come to.
pub(crate) struct Call<'c, 'a> {
    pub store: &'c Store<'a>,
    pub function: Symbol,
    pub args: &'c [Value],
    /// The calls that are being unfolded around it.
    pub depth: usize,
    /// Whether only an [arithmetic](Contract::is_arithmetic) contract will do.
    pub is_restricted: bool,
}

/// What the kernel asks for. Nothing that it answers is taken on trust.
pub(crate) trait Guide {
    fn treat(&mut self, call: &Call<'_, '_>) -> Treatment;

    /// `is_last` says that the path fails if there is no refutation.
    fn refute(&mut self, integers: &Integers, is_last: bool) -> Option<Refutation>;

    /// Hears of a path that fails, with the values that it began from. Says whether to go on.
    fn fail(&mut self, end: End, store: &Store<'_>, values: &[Value]) -> bool;
}

#[derive(Clone, Copy)]
pub(super) enum Decision {
    Branch { taken: usize, ways: usize },
    Call(Treatment),
}

/// Turns to the next way at the last branch that has one. Returns whether there is such a branch.
pub(super) fn advance(trail: &mut Vec<Decision>) -> bool {
    while let Some(decision) = trail.pop() {
        if let Decision::Branch { taken, ways } = decision
            && taken + 1 < ways
        {
            trail.push(Decision::Branch { taken: taken + 1, ways });
            return true;
        }
    }
    false
}

pub(super) struct Path<'r, 'a> {
    pub program: &'a Program,
    pub contracts: &'a [Contract],
    pub guide: &'r mut dyn Guide,
    pub trail: &'r mut Vec<Decision>,
    /// How many decisions it has made.
    pub made: usize,
    pub fuel: &'r mut u64,
    pub store: Store<'a>,
    /// Pairs that are known to differ, though not how.
    pub distinct: Vec<[Value; 2]>,
    /// The calls that contracts have answered, with their results.
    pub answered: Vec<(Symbol, Values, Value)>,
    pub depth: usize,
    pub is_restricted: bool,
}

impl Path<'_, '_> {
    pub fn spend(&mut self, steps: usize) -> Step<()> {
        *self.fuel = self.fuel.checked_sub(steps as u64).ok_or(End::Exhausted)?;
        Ok(())
    }

    fn decide(&mut self, new: impl FnOnce(&mut Self) -> Decision) -> Decision {
        if self.made == self.trail.len() {
            let decision = new(self);
            self.trail.push(decision);
        }
        self.made += 1;
        self.trail[self.made - 1]
    }

    /// Each of `ways` cases in turn, which between them must cover every value.
    pub fn branch(&mut self, ways: usize) -> Step<usize> {
        self.spend(1)?;
        match self.decide(|_| Decision::Branch { taken: 0, ways }) {
            Decision::Branch { taken, .. } if taken < ways => Ok(taken),
            Decision::Branch { .. } => Err(End::Closed),
            Decision::Call(_) => unreachable!("a path repeats its trail"),
        }
    }

    pub fn either(&mut self) -> Step<bool> {
        Ok(self.branch(2)? == 0)
    }

    pub fn treatment(&mut self, function: Symbol, args: &[Value]) -> Treatment {
        let ask = |Self { guide, store, depth, is_restricted, .. }: &mut Self| {
            let (depth, is_restricted) = (*depth, *is_restricted);
            Decision::Call(guide.treat(&Call { store, function, args, depth, is_restricted }))
        };
        match self.decide(ask) {
            Decision::Call(treatment) => treatment,
            Decision::Branch { .. } => unreachable!("a path repeats its trail"),
        }
    }

    /// Closes the path if the guide can refute its arithmetic.
    pub fn settle(&mut self, is_last: bool) -> Step<()> {
        let integers = &self.store.integers;
        let is_new = self.made == self.trail.len();
        match is_new.then(|| self.guide.refute(integers, is_last)).flatten() {
            Some(refutation) if refutation.refutes(integers) => Err(End::Closed),
            _ => Ok(()),
        }
    }

    /// Goes on with the values for which each of `bounds` is at least 0.
    pub fn suppose(&mut self, bounds: impl IntoIterator<Item = Polynomial>) -> Step<()> {
        let known = self.store.integers.bounds.len();
        for bound in bounds {
            self.spend(1 + known / 16)?;
            match self.store.integers.evident(&bound) {
                Some(true) => {}
                Some(false) => return Err(End::Closed),
                None => self.store.integers.assume(bound),
            }
        }
        if self.store.integers.bounds.len() > known { self.settle(false) } else { Ok(()) }
    }

    pub fn is_natural(&mut self, number: Polynomial) -> Step<bool> {
        if let Some(truth) = self.store.integers.evident(&number) {
            return Ok(truth);
        }
        let truth = self.either()?;
        self.suppose([if truth { number } else { number.complement() }]).map(|()| truth)
    }

    pub fn integer(&mut self, value: Value) -> Step<Polynomial> {
        match &self.store[value] {
            Node::Int(number) => Ok(number.clone()),
            Node::Unknown(ty) if ty.symbol().is_none() => {
                let number = self.store.integers.fresh();
                self.store.set(value, Node::Int(number.clone()));
                Ok(number)
            }
            _ => Err(End::Doubt),
        }
    }
}
