//! What a run has cost, in all and by function and rule.

use std::time::Duration;

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_program::RuleId;

/// The totals of a run so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Calls of functions that were evaluated. Built-ins and cache hits do not count.
    pub rewrites: u64,
    /// Steps of systems.
    pub steps: u64,
    /// Calls answered from a cache.
    pub cache_hits: u64,
    /// Functions and sets of rules that were compiled to machine code.
    pub compiled: usize,
    /// The time that compiling took.
    pub compile_time: Duration,
}

/// The share of one function. Its time is sampled, and leaves out the functions that it calls.
#[derive(Clone, Debug, Default)]
pub struct FunctionProfile {
    /// How often each equation was applied, in order. Unused ones at the end are left off.
    pub equations: Vec<u64>,
    /// Calls answered from its cache.
    pub cache_hits: u64,
    /// Its time.
    pub time: Duration,
}

/// The share of one rule. Its time is sampled, and is that of finding the steps that follow its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct RuleProfile {
    /// How often it fired.
    pub steps: u64,
    /// Its time.
    pub time: Duration,
}

/// The shares of the functions and rules that did any work.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By function.
    pub functions: IndexMap<Symbol, FunctionProfile>,
    /// By rule.
    pub rules: IndexMap<RuleId, RuleProfile>,
    /// The time up to which shares have been given out.
    sampled: Duration,
}

impl Profile {
    pub(crate) fn since(now: Duration) -> Self {
        Self { sampled: now, ..Self::default() }
    }

    pub(crate) fn count(&mut self, function: Symbol, equation: usize, times: u64) {
        let equations = &mut self.functions.entry(function).or_default().equations;
        equations.resize(equations.len().max(equation + 1), 0);
        equations[equation] += times;
    }

    /// Gives the time since the last sample to what is at work now.
    pub(crate) fn sample(&mut self, now: Duration, function: Option<Symbol>, rule: Option<RuleId>) {
        let time = now.saturating_sub(std::mem::replace(&mut self.sampled, now));
        match (function, rule) {
            (Some(function), _) => self.functions.entry(function).or_default().time += time,
            (None, Some(rule)) => self.rules.entry(rule).or_default().time += time,
            (None, None) => {}
        }
    }
}
