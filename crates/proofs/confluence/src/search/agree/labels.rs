//! Labels that meet a growing set of demands, found by SAT.

use lopper_limits::{Allowance, Work};
use lopper_symbolic::sat::{Arithmetic, Attempt, Bit, Circuit, Number};

/// The most propagations in one call of the solver.
const PATIENCE: usize = 2_000_000;
/// The work that one propagation counts for.
const PROPAGATION: usize = 2;

/// A label to be chosen, by its number.
pub(super) type Slot = usize;

/// Something that labels may satisfy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    Less(Slot, Slot),
    AtMost(Slot, Slot),
    Zero(Slot),
}

impl Demand {
    pub fn holds(self, labels: &[usize]) -> bool {
        match self {
            Self::Less(a, b) => labels[a] < labels[b],
            Self::AtMost(a, b) => labels[a] <= labels[b],
            Self::Zero(a) => labels[a] == 0,
        }
    }
}

/// A number for each slot.
pub(super) struct Labels {
    pub sat: Arithmetic,
    slots: Vec<Number>,
}

impl Labels {
    /// Labels from 0 to `highest`.
    pub fn new(slots: usize, highest: usize, allowance: &Allowance) -> Self {
        let mut sat = Arithmetic::new(Circuit::new(allowance), highest as i32);
        let slots = (0..slots).map(|_| sat.unknown(0..=highest as i32)).collect();
        Self { sat, slots }
    }

    /// A bit that implies the demand. That for [`Demand::Zero`] is equivalent to it.
    pub fn bit(&mut self, demand: Demand) -> Bit {
        match demand {
            Demand::Zero(slot) => !self.sat.at_least(self.slots[slot], 1),
            Demand::Less(a, b) => self.sat.exceeds(self.slots[b], self.slots[a], 1),
            Demand::AtMost(a, b) => self.sat.exceeds(self.slots[b], self.slots[a], 0),
        }
    }

    /// Labels that satisfy the clauses and the assumptions.
    pub fn solve(&mut self, assumptions: &[Bit], work: &mut Work) -> Option<Vec<usize>> {
        let circuit = &mut self.sat.circuit;
        let before = circuit.propagations();
        let attempt = circuit.solve(assumptions, PATIENCE.min(work.left() / PROPAGATION) as u64);
        work.spend(100 + PROPAGATION * (circuit.propagations() - before) as usize)?;
        let labels = self.slots.iter().map(|&slot| self.sat.value(slot) as usize);
        (attempt == Attempt::Found(())).then(|| labels.collect())
    }
}
