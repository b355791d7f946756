//! The checker: all that a proof rests on. It searches for nothing, and imports no search.

mod bits;
mod cases;
mod conditions;
mod equality;
mod evaluate;
mod integers;
mod path;
mod polynomial;
mod store;

use lopper_heap::Symbol;
use lopper_program::Program;

pub(crate) use self::integers::{Inference, Integers, Refutation};
pub(crate) use self::path::{Call, Duty, End, Guide, Treatment};
use self::path::{Path, Step, advance};
pub(crate) use self::polynomial::{Monomial, Polynomial};
pub(crate) use self::store::{Node, Store, Value};
use crate::goal::{Contract, Goal};

/// What a guide answered, other than to unfold a call or to leave a path open.
#[derive(Clone, Debug)]
pub(crate) enum Hint {
    Contract(usize),
    Refutation(Refutation),
}

/// All that the kernel needs to be told in order to close every path of a goal.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    pub(crate) contracts: Vec<Contract>,
    /// Each with the number of the question that it answers.
    pub(crate) hints: Vec<(u64, Hint)>,
    /// The steps that checking it takes.
    pub(crate) steps: u64,
}

impl Proof {
    /// Whether it proves `goal`. `returns` says which functions are known to terminate.
    pub fn check(&self, program: &Program, goal: &Goal, returns: &dyn Fn(Symbol) -> bool) -> bool {
        let names = self.contracts.iter().flat_map(|it| it.names.iter().flatten());
        let mut called = self.contracts.iter().map(|it| &it.function).chain(names);
        let mut replay = Replay { hints: &self.hints, asked: 0 };
        called.all(|&it| program.function(it).is_none() || returns(it))
            && explore(program, goal, &self.contracts, &mut replay, &mut { self.steps })
    }

    /// Whether it uses induction on some function's evaluation.
    pub fn is_inductive(&self) -> bool {
        !self.contracts.is_empty()
    }
}

struct Replay<'a> {
    hints: &'a [(u64, Hint)],
    asked: u64,
}

impl Replay<'_> {
    fn answer(&mut self) -> Option<&Hint> {
        self.asked += 1;
        self.hints.first().filter(|it| it.0 == self.asked)?;
        self.hints.split_off_first().map(|it| &it.1)
    }
}

impl Guide for Replay<'_> {
    fn treat(&mut self, _: &Call<'_, '_>) -> Treatment {
        match self.answer() {
            Some(&Hint::Contract(index)) => Treatment::Contract(index),
            _ => Treatment::Unfold,
        }
    }

    fn refute(&mut self, _: &Integers, _: bool) -> Option<Refutation> {
        if let Hint::Refutation(it) = self.answer()? { Some(it.clone()) } else { None }
    }

    fn fail(&mut self, _: End, _: &Store<'_>, _: &[Value]) -> bool {
        false
    }
}

/// Takes every path of a goal, and of each contract. Returns whether they were all closed.
pub(crate) fn explore(
    program: &Program,
    goal: &Goal,
    contracts: &[Contract],
    guide: &mut dyn Guide,
    fuel: &mut u64,
) -> bool {
    let (mut trail, mut is_proved) = (Vec::new(), true);
    loop {
        let mut path = Path {
            program,
            contracts,
            guide,
            trail: &mut trail,
            made: 0,
            fuel,
            store: Store::new(program.signature()),
            distinct: Vec::new(),
            answered: Vec::new(),
            depth: 0,
            is_restricted: false,
        };
        let mut values = Vec::new();
        if let Err(end) = path.follow(goal, &mut values).or_else(|end| path.appeal(end)) {
            is_proved = false;
            if !path.guide.fail(end, &path.store, &values) || end == End::Exhausted {
                return false;
            }
        }
        if !advance(&mut trail) {
            return is_proved;
        }
    }
}

impl<'a> Path<'_, 'a> {
    /// One path of a contract or else of the goal, whose unknowns then go to `values`.
    fn follow(&mut self, goal: &'a Goal, values: &mut Vec<Value>) -> Step<()> {
        if let Some(index) = self.branch(self.contracts.len() + 1)?.checked_sub(1) {
            return self.honour(index);
        }
        values.extend(goal.types.iter().map(|ty| self.store.fresh(ty)));
        goal.given.iter().try_for_each(|it| self.assume(it, values))?;
        let mut frame = match self.attempt(&goal.clause, values, true) {
            Ok(None) | Err(End::Stuck) => return Ok(()),
            Ok(Some(frame)) => frame,
            Err(end) => return Err(end),
        };
        let result = self.evaluate(&goal.clause.body, &mut frame)?;
        self.require(&goal.wanted, &[&values[..], &[result]].concat(), |_| End::Unmet)
    }

    /// Before a path fails, looks harder for a reason why no values take it.
    fn appeal(&mut self, end: End) -> Step<()> {
        let look = |path: &mut Self| {
            path.reconsider()?;
            if path.store.integers.circuit.is_contradictory() {
                return Err(End::Closed);
            }
            path.settle(true)
        };
        match if matches!(end, End::Closed | End::Exhausted) { Err(end) } else { look(self) } {
            Err(End::Closed) => Ok(()),
            Err(End::Exhausted) => Err(End::Exhausted),
            _ => Err(end),
        }
    }
}
