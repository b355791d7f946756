//! How long a search may go on, and who may call it off.

use std::fmt;
use std::time::Duration;

use crate::budget::{Budget, Interrupt, Limit};

/// Why work stopped before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// A limit of the whole run.
    Limit(Limit),
    /// This piece of work has had its share of the time, or is no longer wanted.
    Cancelled,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(limit) => limit.fmt(f),
            Self::Cancelled => f.write_str("ran out of its share of the time"),
        }
    }
}

/// A part of a run's [`Budget`]. Each thread takes a clone.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    budget: Budget,
    /// On the budget's clock.
    deadline: Option<Duration>,
    cancels: Vec<Interrupt>,
}

impl Allowance {
    /// All of a budget.
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), deadline: None, cancels: Vec::new() }
    }

    /// The same, but for no longer than `time` from now.
    pub fn within(&self, time: Duration) -> Self {
        let end = self.budget.elapsed().saturating_add(time);
        Self { deadline: Some(self.deadline.map_or(end, |old| old.min(end))), ..self.clone() }
    }

    /// The same, but only until `flag` is raised.
    pub fn cancelled_by(&self, flag: Interrupt) -> Self {
        let mut narrower = self.clone();
        narrower.cancels.push(flag);
        narrower
    }

    /// Whether the work may go on.
    pub fn check(&self) -> Result<(), Halt> {
        self.budget.check().map_err(Halt::Limit)?;
        let is_late = self.deadline.is_some_and(|end| self.budget.elapsed() >= end);
        if is_late || self.cancels.iter().any(Interrupt::is_raised) {
            return Err(Halt::Cancelled);
        }
        Ok(())
    }
}
