//! The work that the passes over one text do between them.

use lopper_limits::{Budget, Limit};

/// How much work is done between two checks of the budget.
const CHECK_PERIOD: u64 = 1 << 12;

#[derive(Clone)]
pub struct Meter<'b> {
    pub budget: &'b Budget,
    max_steps: Option<u64>,
    /// How often an item has been taken from an agenda.
    pub steps: u64,
    /// How many arcs and completions have been tried, which is what takes the time.
    pub work: u64,
    next_check: u64,
}

impl<'b> Meter<'b> {
    pub fn new(budget: &'b Budget, max_steps: Option<u64>) -> Self {
        Self { budget, max_steps, steps: 0, work: 0, next_check: CHECK_PERIOD }
    }

    pub fn step(&mut self) -> Result<(), Limit> {
        if self.max_steps == Some(self.steps) {
            return Err(Limit::Steps(self.steps));
        }
        self.steps += 1;
        self.work += 1;
        if self.work < self.next_check {
            return Ok(());
        }
        self.next_check = self.work + CHECK_PERIOD;
        self.budget.check()
    }
}
