//! Labels that meet a growing set of demands, found by SAT.

use std::cell::Cell;

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use crate::work::Work;

/// How often the solver may ask whether to stop, in one call: about once for each conflict.
const PATIENCE: usize = 20_000;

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

/// The order encoding: a slot has a literal for "above 0", one for "above 1", and so on.
pub(super) struct Labels {
    solver: BasicSolver,
    above: Vec<Vec<Lit>>,
    /// Each literal implies its demand.
    demands: FxHashMap<Demand, Lit>,
}

impl Labels {
    /// Labels from 0 to `highest`.
    pub fn new(slots: usize, highest: usize) -> Self {
        let mut labels = Self {
            solver: BasicSolver::default(),
            above: Vec::new(),
            demands: FxHashMap::default(),
        };
        for _ in 0..slots {
            let above: Vec<_> = (0..highest).map(|_| labels.fresh()).collect();
            above.windows(2).for_each(|pair| labels.clause([!pair[1], pair[0]]));
            labels.above.push(above);
        }
        labels
    }

    pub fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut literals.into_iter().collect());
    }

    /// A literal that implies the demand. That for [`Demand::Zero`] is equivalent to it.
    pub fn literal(&mut self, demand: Demand) -> Lit {
        let (a, b, gap) = match demand {
            Demand::Zero(slot) => return !self.above[slot][0],
            Demand::Less(a, b) => (a, b, 1),
            Demand::AtMost(a, b) => (a, b, 0),
        };
        if let Some(&known) = self.demands.get(&demand) {
            return known;
        }
        let (literal, lower, upper) = (self.fresh(), self.above[a].clone(), self.above[b].clone());
        if gap == 1 {
            self.clause([!literal, upper[0]]);
        }
        for (level, &above) in lower.iter().enumerate() {
            self.clause([!literal, !above].into_iter().chain(upper.get(level + gap).copied()));
        }
        self.demands.insert(demand, literal);
        literal
    }

    /// Labels that satisfy the clauses and the assumptions.
    pub fn solve(&mut self, assumptions: &[Lit], work: &mut Work) -> Option<Vec<usize>> {
        let (asked, allowance) = (Cell::new(0), work.allowance().clone());
        self.solver.cb_mut().set_stop(move || {
            asked.replace(asked.get() + 1) > PATIENCE || allowance.check().is_err()
        });
        let before = self.solver.num_propagations();
        let outcome = self.solver.solve_limited(assumptions);
        work.spend(100 + 2 * (self.solver.num_propagations() - before) as usize)?;
        let is_true = |literal: &&Lit| self.solver.value_lit(**literal) == lbool::TRUE;
        let labels = self.above.iter().map(|above| above.iter().filter(is_true).count());
        (outcome == lbool::TRUE).then(|| labels.collect())
    }
}
