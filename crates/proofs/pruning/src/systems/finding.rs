//! What is found out about systems and their rules.

use lopper_check::{Step, Verdict};
use lopper_heap::Term;
use lopper_program::{RuleId, SystemId};

use crate::proof::Derivation;
use crate::table::Table;

/// Whether every step of a system keeps the value of the whole term.
#[derive(Clone, Debug)]
pub struct SystemFinding {
    /// The system.
    pub system: SystemId,
    /// Its rules, in the order tried.
    pub rules: Vec<RuleFinding>,
}

impl SystemFinding {
    /// The worst verdict on its rules.
    pub fn verdict(&self) -> Verdict {
        self.rules.iter().map(|rule| rule.verdict).min().unwrap_or(Verdict::Proved)
    }

    /// The best of the refutations: one that ends in two values, and then one with few steps.
    pub fn refutation(&self) -> Option<(RuleId, &Refutation)> {
        let all = self.rules.iter().filter_map(|it| Some((it.rule, it.refutation.as_ref()?)));
        all.min_by_key(|(_, it)| (it.after.is_none(), it.approach.len() + it.left.len()))
    }
}

/// The verdict on one rule.
#[derive(Clone, Debug)]
pub struct RuleFinding {
    /// The rule.
    pub rule: RuleId,
    /// The verdict.
    pub verdict: Verdict,
    /// How it was reached.
    pub method: Method,
    /// How the rule follows from laws, if it was shown to.
    pub derivation: Option<Derivation>,
    /// The names of the variables in that derivation's cases.
    pub names: Vec<String>,
    /// What refutes it.
    pub refutation: Option<Refutation>,
}

/// How a rule was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// It spells out the value of a position.
    Definition,
    /// From the laws alone.
    Laws,
    /// By proving its equations for all values.
    Deduction,
    /// By trying its equations on this many tuples of values.
    Values(u64),
    /// By running it on this many terms.
    Terms(u64),
}

/// A term, and two of its reductions that end differently.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// The term.
    pub term: Term,
    /// The steps that both share. They compute any values that a payoff cannot have.
    pub approach: Vec<Step>,
    /// From there on, steps that all keep the value.
    pub left: Vec<Step>,
    /// From there on, the rule's step, and then steps that keep the new value.
    pub right: Vec<Step>,
    /// The value of the term.
    pub before: Term,
    /// The value after the rule's step, unless that leaves a node without children.
    pub after: Option<Term>,
    /// The algebra in which this happens, if it is not the program's. Then no steps are given.
    pub algebra: Option<Table>,
}

impl RuleFinding {
    pub(super) fn new(rule: RuleId, verdict: Verdict, method: Method) -> Self {
        Self { rule, verdict, method, derivation: None, names: Vec::new(), refutation: None }
    }
}
