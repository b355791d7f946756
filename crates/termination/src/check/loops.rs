//! Replays a loop.

use lopper_trs::{Trs, matches};

use super::{Flaw, ensure};
use crate::proof::{Loop, Rewrite};

impl Loop {
    /// Whether this shows that some well-sorted term of `trs` does not terminate.
    pub fn check(&self, trs: &Trs) -> Result<(), Flaw> {
        ensure(!self.steps.is_empty(), "the loop has no step")?;
        let mut term = &self.start;
        for Rewrite { rule, position, result } in &self.steps {
            ensure(trs.rules.contains(rule), "the loop uses a foreign rule")?;
            ensure(rule.rewrites(term, position, result), "a step does not follow its rule")?;
            // Together, so that each variable keeps its sort.
            let is_sorted = trs.signature.is_well_sorted([&self.start, term, result]);
            ensure(is_sorted, "a term of the loop is not well sorted")?;
            term = result;
        }
        let recurs = term.at(&self.position).is_some_and(|it| matches(&self.start, it).is_some());
        // A variable would match a subterm of another sort too.
        let keeps_sort = !self.start.is_var() || self.position.is_root();
        ensure(recurs && keeps_sort, "the first term does not recur")
    }
}
