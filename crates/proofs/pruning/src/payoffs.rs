//! Proofs that a game has no payoff outside `valid`, where the laws say nothing.

use lopper_check::descending;
use lopper_facts::{Condition, Effort, Goal, Predicate, Prover, Ranges, Reach};
use lopper_heap::{Symbol, Term};
use lopper_limits::Budget;
use lopper_program::{Clause, Expr, Guard, Pattern, Program, Var};
use lopper_signature::{NIL, Type};

/// The values that a search of a game reads or skips.
pub struct Payoffs<'a> {
    /// `Position`
    pub position: &'a Type,
    /// The first position.
    pub root: &'a Term,
    /// `succ(Position) -> List(Position)`
    pub succ: Symbol,
    /// `payoff(Position) -> Value`
    pub payoff: Symbol,
    /// What gives the value of a position that has moves, if the search stops short.
    pub estimate: Option<Symbol>,
    /// Each `valid(Value) -> Bool`.
    pub valid: &'a [Symbol],
    /// `invariant(Position) -> Bool`, if the game has one that is true of the first position.
    pub invariant: Option<Symbol>,
}

/// How the payoffs of a game are known to be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warrant {
    /// By the ranges that its integers keep to, from the first position on.
    Ranges,
    /// They are in every position.
    Everywhere,
    /// They are wherever the game's invariant holds, and each move keeps that.
    Invariant,
}

impl Payoffs<'_> {
    /// How it is proved that they are all valid, if it is.
    pub fn are_valid(&self, program: &Program, budget: &Budget) -> Option<Warrant> {
        let sources: Vec<_> = [self.payoff].into_iter().chain(self.estimate).collect();
        let reach =
            Reach { root: self.root, succ: self.succ, sources: &sources, valid: self.valid };
        let returns = descending(program);
        let prover = Prover::new(program, &returns, budget, Effort::QUICK);
        if Ranges::infer(&prover, &reach).is_some() {
            return Some(Warrant::Ranges);
        }
        // The prover's unknowns stand for values, and a stuck call is none.
        lopper_rewrite::stuck_call(program.signature(), self.root).is_none().then_some(())?;
        prover.renew(Effort::QUICK);
        let call = |function| Expr::App(function, [Expr::Var(Var(0))].into());
        let proves = |given: &Predicate, guards: &[Guard], function, wanted| {
            let clause = Clause { guards: guards.into(), ..Clause::over(1, call(function)) };
            let goal = Goal::defined(vec![self.position.clone()], clause).given(given, [0]);
            prover.proves(&Goal { wanted: vec![wanted], ..goal })
        };
        let is_leaf = [Guard::Let(Pattern::App(NIL, [].into()), call(self.succ))];
        let valid = || Condition::Holds(Predicate::all_of(self.valid.iter().copied()), vec![1]);
        let follows = |given: &Predicate| {
            (proves(given, &[], self.payoff, valid())
                || proves(given, &is_leaf, self.payoff, valid()))
                && self.estimate.is_none_or(|it| proves(given, &[], it, valid()))
        };
        if follows(&Predicate::all_of([])) {
            return Some(Warrant::Everywhere);
        }
        let invariant = Predicate::all_of([self.invariant?]);
        let is_kept = Condition::Each(1, Box::new(Condition::Holds(invariant.clone(), vec![2])));
        (follows(&invariant) && proves(&invariant, &[], self.succ, is_kept))
            .then_some(Warrant::Invariant)
    }
}
