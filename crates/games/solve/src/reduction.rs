//! Games evaluated by executing the game calculus.
//!
//! The rules are ordinary ones, and the engine knows none of them. This module knows only that a
//! game starts from a position, ends in a value, and has a payoff whose calls are worth counting.

use lopper_heap::{Symbol, Term};
use lopper_program::SystemId;
use lopper_rewrite::{Clog, Engine, Relation, Stepper, Stopped, stuck_call};

/// How a reduction ended.
#[derive(Debug)]
pub enum Ending {
    /// In a value.
    Value(Term),
    /// In a term that is no value, and that no rule rewrites.
    Stuck {
        /// That term.
        term: Term,
        /// The first rule that clogs in it, if one does.
        clog: Option<Clog>,
        /// The call to blame, if there is one.
        call: Option<Term>,
    },
}

/// Reduces `start` by the default strategy. `val` is the constructor that wraps a value.
pub fn solve(
    engine: &Engine<'_>,
    system: SystemId,
    val: Symbol,
    start: Term,
) -> Result<Ending, Stopped> {
    solve_by(engine, system, val, start, |stepper| stepper.run())
}

/// As [`solve`], for a caller that wants to see the steps: `run` is to take them all.
pub fn solve_by(
    engine: &Engine<'_>,
    system: SystemId,
    val: Symbol,
    start: Term,
    run: impl FnOnce(&mut Stepper<'_, '_, '_>) -> Result<(), Stopped>,
) -> Result<Ending, Stopped> {
    let signature = engine.program().signature();
    let relation = Relation::new(engine, system, &signature[val].result);
    let mut stepper = Stepper::new(&relation, start);
    run(&mut stepper)?;
    let term = engine.unwrapped(stepper.term().clone());
    let call = stuck_call(signature, &term);
    if term.symbol() == Some(val) && call.is_none() {
        return Ok(Ending::Value(term.arg(0).to_term()));
    }
    let clog = relation.survey(stepper.term())?.clogs.into_iter().next();
    let call = clog.as_ref().and_then(|clog| stuck_call(signature, &clog.blocker)).or(call);
    Ok(Ending::Stuck { term, clog, call })
}
