//! Bounds on searches that count work, not time, so that a loaded machine finds the same proofs.

use lopper_termination::Allowance;

/// The allowance is checked whenever this much has been spent.
const PERIOD: usize = 2_000;

/// What a search may still spend. A unit is about one visit to one node of a term.
///
/// A search that runs out gives `None`, as does one that finds nothing.
pub(crate) struct Work<'a> {
    allowance: &'a Allowance,
    fuel: usize,
    unchecked: usize,
}

impl<'a> Work<'a> {
    pub fn new(allowance: &'a Allowance, fuel: usize) -> Self {
        Self { allowance, fuel, unchecked: 0 }
    }

    pub fn allowance(&self) -> &'a Allowance {
        self.allowance
    }

    pub fn left(&self) -> usize {
        self.fuel
    }

    #[must_use]
    pub fn spend(&mut self, units: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(units);
        self.unchecked = self.unchecked.saturating_add(units);
        if self.unchecked >= PERIOD && self.allowance.check().is_ok() {
            self.unchecked = 0;
        }
        (self.fuel > 0 && self.unchecked < PERIOD).then_some(())
    }

    /// Runs a part of the search on no more than `most` of the fuel.
    pub fn share<T>(&mut self, most: usize, part: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.fuel.saturating_sub(most);
        self.fuel -= kept;
        let result = part(self);
        self.fuel += kept;
        result
    }
}
