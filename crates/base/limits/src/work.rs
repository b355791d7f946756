//! Bounds on searches that count work, not time, so that a loaded machine finds the same proofs.

use crate::allowance::Allowance;

/// The allowance is checked whenever this much has been spent.
const PERIOD: usize = 2_000;

/// What a search may still spend. A unit is about one visit to one node of a term.
///
/// A search that runs out gives `None`, as does one that finds nothing.
#[derive(Debug)]
pub struct Work<'a> {
    allowance: Option<&'a Allowance>,
    fuel: usize,
    unchecked: usize,
}

impl<'a> Work<'a> {
    /// So many units, for as long as the allowance lasts.
    pub fn new(allowance: &'a Allowance, fuel: usize) -> Self {
        Self { allowance: Some(allowance), fuel, unchecked: 0 }
    }

    /// So many units, for a search too short to need stopping sooner.
    pub fn counted(fuel: usize) -> Self {
        Self { allowance: None, fuel, unchecked: 0 }
    }

    /// The allowance, for a part of the search that does its own counting.
    pub fn allowance(&self) -> Allowance {
        self.allowance.cloned().unwrap_or_default()
    }

    /// The units not yet spent.
    pub fn left(&self) -> usize {
        self.fuel
    }

    /// Spends some units, and says whether the search may go on.
    #[inline]
    #[must_use]
    pub fn spend(&mut self, units: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(units);
        self.unchecked = self.unchecked.saturating_add(units);
        if self.unchecked >= PERIOD && self.allowance.is_none_or(|it| it.check().is_ok()) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Interrupt;

    #[test]
    fn a_share_spends_no_more_than_its_part() {
        let mut work = Work::counted(100);
        assert_eq!(work.share(30, |part| part.spend(1000)), None);
        assert_eq!((work.left(), work.spend(69), work.spend(1)), (70, Some(()), None));
    }

    #[test]
    fn work_that_is_called_off_stops_within_a_period() {
        let flag = Interrupt::default();
        let allowance = Allowance::default().cancelled_by(flag.clone());
        let mut work = Work::new(&allowance, usize::MAX);
        assert_eq!(work.spend(PERIOD), Some(()));
        flag.raise();
        assert_eq!((work.spend(PERIOD), work.spend(0)), (None, None));
    }
}
