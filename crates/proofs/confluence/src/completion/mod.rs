//! Knuth-Bendix completion: from equations to a convergent system with the same theory.
//!
//! No order is asked of the user. Path orders and Knuth-Bendix orders are tried in turn, each for a
//! bounded amount of work, and the bound grows.

mod attempt;
mod order;

use std::collections::BTreeMap;

use lopper_limits::{Allowance, Halt, Work};
use lopper_symbolic::{Rule, Trs};
use lopper_termination::{Answer, Effort, Options, Proof, prove};

pub(crate) use self::attempt::Attempt;
use self::attempt::{Setback, is_permutation};
use crate::conversion::Conversion;

/// The number of orders tried in each round, and the work for each.
const SCHEDULE: [(u64, usize); 5] =
    [(16, 200_000), (48, 1_000_000), (32, 8_000_000), (400, 1_000_000), (24, 100_000_000)];

/// A convergent system for some equations. It has not been checked.
#[derive(Clone, Debug)]
pub struct Completion {
    /// The rules, the smallest first.
    pub rules: Vec<Rule>,
    /// Why the rules follow. Each conversion uses the equations and the lemmas before it, which are
    /// numbered on from the equations, and proves the lemma that equates its ends.
    pub lemmas: Vec<Conversion>,
    /// Why the rules terminate.
    pub termination: Proof,
}

/// Why there is no completion.
#[derive(Clone, Debug)]
pub enum Incomplete {
    /// Each order was left with an equation that it cannot direct. This is the plainest of those.
    Unorientable(Rule),
    /// Under some order the rules kept coming, and under none did they end.
    Diverged,
    /// It was stopped.
    Halted(Halt),
}

/// Completes the rules of a system, read as equations.
pub fn complete(equations: &Trs, allowance: &Allowance) -> Result<Completion, Incomplete> {
    let given = &equations.rules;
    let mut stuck = BTreeMap::new();
    let attempts =
        SCHEDULE.iter().flat_map(|&(orders, fuel)| (0..orders).map(move |seed| (seed, fuel)));
    for (seed, fuel) in attempts.clone() {
        allowance.check().map_err(Incomplete::Halted)?;
        if stuck.contains_key(&seed) {
            continue;
        }
        match Attempt::run(given, seed, &mut Work::new(allowance, fuel)) {
            Ok(attempt) => {
                let mut rules = attempt.rules();
                rules.sort_by_key(|rule| (rule.size(), rule.clone()));
                if let Some(termination) = terminates(equations, &rules, allowance) {
                    return Ok(Completion { rules, lemmas: attempt.proofs, termination });
                }
            }
            Err(Setback::Unorientable(equation)) => _ = stuck.insert(seed, equation),
            Err(Setback::Exhausted) => {}
        }
    }
    allowance.check().map_err(Incomplete::Halted)?;
    let all_are_stuck = attempts.clone().all(|(seed, _)| stuck.contains_key(&seed));
    let plainest = stuck.into_values().min_by_key(|it| (!is_permutation(it), it.size()));
    Err(plainest.filter(|_| all_are_stuck).map_or(Incomplete::Diverged, Incomplete::Unorientable))
}

/// The termination prover's own proof, which its checker can replay. It has all our orders.
fn terminates(equations: &Trs, rules: &[Rule], allowance: &Allowance) -> Option<Proof> {
    let trs = Trs { signature: equations.signature.without_sorts(), rules: rules.to_vec() };
    match prove(&trs, Options { effort: Effort::Full, threads: 1, loops: false }, allowance) {
        Answer::Yes(proof) => Some(proof),
        Answer::No(_) | Answer::Maybe(_) => None,
    }
}
