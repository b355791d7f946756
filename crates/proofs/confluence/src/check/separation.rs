//! Counterexamples.

use lopper_symbolic::{Rewriter, Term, unify};
use rustc_hash::FxHashSet;

use super::{Checked, Checker, require};
use crate::counterexample::{Counterexample, Separation, freeze};

impl Checker<'_> {
    pub(super) fn counterexample(self, counterexample: &Counterexample) -> Checked {
        let Counterexample { conversion, separation } = counterexample;
        self.conversion(conversion)?;
        require(self.signature.is_well_sorted(conversion.terms()), "a term is not well sorted")?;
        let (ends, rewriter) = ([&conversion.start, conversion.end()], Rewriter::new(self.rules));
        let frozen = ends.map(|end| freeze(end, self.signature));
        match separation {
            Separation::NormalForms => {
                require(ends.iter().all(|end| rewriter.is_normal(end)), "a term is not normal")?;
                require(ends[0] != ends[1], "the normal forms are equal")
            }
            Separation::Caps => {
                let mut fresh = 0;
                let [left, right] = frozen.map(|end| rewriter.tcap(&end, &mut fresh));
                require(unify(&left, &right).is_none(), "the caps unify")
            }
            Separation::Reducts([left, right]) => {
                let left = self.reducts(&rewriter, ends[0], left)?;
                let right = self.reducts(&rewriter, ends[1], right)?;
                require(left.is_disjoint(&right), "the terms have a common reduct")
            }
            Separation::Automata(automata) => self.automata(&frozen, automata),
        }
    }

    /// Checks that a set holds a term, and is closed under rewriting.
    fn reducts<'t>(
        self,
        rewriter: &Rewriter,
        start: &Term,
        terms: &'t [Term],
    ) -> Checked<FxHashSet<&'t Term>> {
        let set: FxHashSet<_> = terms.iter().collect();
        require(set.contains(start), "a term is not among its own reducts")?;
        for step in terms.iter().flat_map(|term| rewriter.steps(term)) {
            self.tick()?;
            require(!self.rules[step.rule].has_extra_vars(), "a term has infinitely many reducts")?;
            require(set.contains(&step.result), "a reduct is missing")?;
        }
        Ok(set)
    }
}
