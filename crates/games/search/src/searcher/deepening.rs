//! Iterative deepening.

use super::Searcher;
use crate::{Algebra, Arena, ErrorIn, Solution};

impl<A: Arena, G: Algebra<A::Value, A::Error>> Searcher<A, G> {
    /// Searches ever deeper, until the value is exact or the [depth limit](crate::Options::depth)
    /// is reached. With a table, each round tries first the moves that were best in the last.
    ///
    /// `each` is given every round's solution, so the caller keeps the last one if
    /// [`Arena::poll`] stops the search. Within it, the searcher has that round's depth limit.
    pub fn deepen(
        &mut self,
        position: &A::Position,
        mut each: impl FnMut(&mut Self, &Solution<A::Value>) -> Result<(), ErrorIn<A>>,
    ) -> Result<Solution<A::Value>, ErrorIn<A>> {
        let limit = self.options.depth;
        let last = limit.unwrap_or(usize::MAX);
        let (mut depth, mut stride, mut cost) = (0_usize, 1_usize, 0);
        let outcome = loop {
            depth = depth.saturating_add(stride).min(last);
            self.options.depth = Some(depth);
            let before = self.stats.positions;
            let round = self.solve(position);
            let previous = std::mem::replace(&mut cost, self.stats.positions - before);
            match round.and_then(|solution| each(self, &solution).map(|()| solution)) {
                Ok(solution) if solution.horizon.is_some() && depth < last => {}
                outcome => break outcome,
            }
            // A long and narrow game would take quadratic time at one ply a round.
            let is_narrow = cost < previous + previous / 4;
            stride = if is_narrow { stride.saturating_mul(2) } else { stride.div_ceil(2) };
        };
        self.options.depth = limit;
        outcome
    }
}
