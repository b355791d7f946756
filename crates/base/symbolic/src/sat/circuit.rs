//! Boolean gates as clauses. Constants are folded, and equal gates are built once.

use std::ops::Not;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use lopper_limits::Allowance;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The conflicts before the solver's work is first counted. Each later slice is half as long again.
const FIRST_SLICE: u64 = 50;

/// A literal: twice the number of its variable, plus one if it is negated. Variable 0 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    /// True in every model.
    pub const TRUE: Self = Self(0);
    /// False in every model.
    pub const FALSE: Self = Self(1);

    fn literal(self) -> Lit {
        Lit::new(Var::unsafe_from_idx(self.0 / 2), self.0.is_multiple_of(2))
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

/// Stops the solver after some conflicts, or when the allowance ends.
struct Referee {
    allowance: Allowance,
    conflicts_left: u64,
    is_halted: bool,
}

impl Callbacks for Referee {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
            self.is_halted = self.allowance.check().is_err();
        }
    }

    fn stop(&self) -> bool {
        self.is_halted || self.conflicts_left == 0
    }
}

/// What came of a search with bounded effort.
#[derive(Debug, PartialEq, Eq)]
pub enum Attempt<T> {
    /// It succeeded.
    Found(T),
    /// More effort would not help.
    Impossible,
    /// The effort ran out.
    GaveUp,
}

impl<T> Attempt<T> {
    /// The same, with the image of what was found.
    pub fn map<U>(self, image: impl FnOnce(T) -> U) -> Attempt<U> {
        match self {
            Self::Found(found) => Attempt::Found(image(found)),
            Self::Impossible => Attempt::Impossible,
            Self::GaveUp => Attempt::GaveUp,
        }
    }
}

type Inputs = SmallVec<[Bit; 4]>;

/// Clauses, and the solver that holds them. More can be added after it has solved them.
pub struct Circuit {
    solver: Solver<Referee>,
    conjunctions: FxHashMap<Inputs, Bit>,
    buffer: Vec<Lit>,
    size: u64,
}

impl Circuit {
    /// No clauses yet. The solver gives up when the allowance ends.
    pub fn new(allowance: &Allowance) -> Self {
        let referee = Referee { allowance: allowance.clone(), conflicts_left: 0, is_halted: false };
        let mut solver = Solver::new(SolverOpts::default(), referee);
        solver.new_var_default();
        solver.add_clause_reuse(&mut vec![Bit::TRUE.literal()]);
        Self { solver, conjunctions: FxHashMap::default(), buffer: Vec::new(), size: 0 }
    }

    /// The clauses offered so far, trivial ones included.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The work of all the calls of [`Self::solve`] so far.
    pub fn propagations(&self) -> u64 {
        self.solver.num_propagations()
    }

    /// Whether the allowance has ended.
    pub fn is_halted(&self) -> bool {
        self.solver.cb().allowance.check().is_err()
    }

    /// A bit for the solver to choose.
    pub fn fresh(&mut self) -> Bit {
        Bit(2 * self.solver.new_var_default().idx())
    }

    /// Demands that one of `bits` be true.
    pub fn require(&mut self, bits: impl IntoIterator<Item = Bit>) {
        self.size += 1;
        self.buffer.clear();
        for bit in bits {
            match bit {
                Bit::TRUE => return,
                Bit::FALSE => {}
                _ => self.buffer.push(bit.literal()),
            }
        }
        self.solver.add_clause_reuse(&mut self.buffer);
    }

    /// Demands that no two of `bits` be true.
    pub fn require_at_most_one(&mut self, bits: &[Bit]) {
        for (index, &one) in bits.iter().enumerate() {
            bits[..index].iter().for_each(|&other| self.require([!one, !other]));
        }
    }

    /// Their conjunction.
    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let mut inputs: Inputs = bits.into_iter().filter(|&bit| bit != Bit::TRUE).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => return Bit::TRUE,
            [only] => return only,
            [Bit::FALSE, ..] => return Bit::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => return Bit::FALSE,
            _ => {}
        }
        if let Some(&known) = self.conjunctions.get(&inputs) {
            return known;
        }
        let output = self.fresh();
        inputs.iter().for_each(|&input| self.require([!output, input]));
        self.require(inputs.iter().map(|&input| !input).chain([output]));
        self.conjunctions.insert(inputs, output);
        output
    }

    /// Their disjunction.
    pub fn any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Bit::not))
    }

    /// Looks for a model in which the `assumptions` are true. They bind no later call.
    ///
    /// It gives up after about `propagations`. That count does not depend on the machine or its
    /// load, as a time would.
    pub fn solve(&mut self, assumptions: &[Bit], propagations: u64) -> Attempt<()> {
        let assumptions: Vec<_> = assumptions.iter().map(|bit| bit.literal()).collect();
        let limit = self.solver.num_propagations().saturating_add(propagations);
        let mut slice = FIRST_SLICE;
        loop {
            self.solver.cb_mut().conflicts_left = slice;
            let outcome = self.solver.solve_limited(&assumptions);
            let is_spent = self.solver.cb().is_halted || self.solver.num_propagations() >= limit;
            if outcome == lbool::TRUE {
                return Attempt::Found(());
            } else if outcome == lbool::FALSE {
                return Attempt::Impossible;
            } else if is_spent {
                return Attempt::GaveUp;
            }
            // No more than is likely to use up what is left.
            let cost = 1 + self.solver.num_propagations() / (1 + self.solver.num_conflicts());
            let affordable = (limit - self.solver.num_propagations()) / cost;
            slice = (slice + slice / 2).min(FIRST_SLICE + affordable);
        }
    }

    /// The value in the model that [`Self::solve`] has just found.
    pub fn value(&self, bit: Bit) -> bool {
        self.solver.value_lit(bit.literal()) == lbool::TRUE
    }
}
