//! Critical peaks, plain and parallel.

use indexmap::IndexSet;
use lopper_limits::{Work, deep};
use lopper_symbolic::{Overlap, Overlaps, Position, Redex, Rewriter, Rule, Theory};

use super::relation::MAX_SIZE;
use crate::proof::{Peak, StepKind};

/// The critical peaks of a system that are not trivial.
pub(crate) fn critical_peaks(
    rules: &[Rule],
    step_kind: StepKind,
    work: &mut Work,
) -> Option<Vec<Peak>> {
    peaks_between(rules, |_| true, |_| true, step_kind, work)
}

/// As [`critical_peaks`], with a test on the indices of the inner rules and one on the outer.
pub(crate) fn peaks_between(
    rules: &[Rule],
    inner: impl Fn(usize) -> bool,
    outer: impl Fn(usize) -> bool,
    step_kind: StepKind,
    work: &mut Work,
) -> Option<Vec<Peak>> {
    let (finder, mut peaks) = (PeakFinder::new(rules, step_kind), Vec::new());
    for index in (0..rules.len()).filter(|&index| outer(index)) {
        finder.collect(index, &inner, &mut peaks, work)?;
    }
    Some(peaks)
}

/// Finds the peaks of some rules, for one outer rule at a time.
pub(crate) struct PeakFinder<'r> {
    index: Rewriter<'r>,
    step_kind: StepKind,
}

impl<'r> PeakFinder<'r> {
    pub fn new(rules: &'r [Rule], step_kind: StepKind) -> Self {
        Self { index: Rewriter::new(rules), step_kind }
    }

    /// Adds the peaks with this outer rule, and inner rules that pass a test. Unless it gives
    /// `None`, those are all.
    pub fn collect(
        &self,
        outer: usize,
        inner: impl Fn(usize) -> bool,
        peaks: &mut Vec<Peak>,
        work: &mut Work,
    ) -> Option<()> {
        let mut tried = 0;
        let admits = |position: &Position, index| {
            tried += 1;
            !(index == outer && position.is_root()) && inner(index)
        };
        let sites: Vec<_> = self.overlaps(outer).sites(admits).collect();
        work.spend(2 * tried)?;
        self.choose(outer, &mut Vec::new(), &sites, peaks, work)
    }

    fn overlaps(&self, outer: usize) -> Overlaps<'_> {
        let (rules, rule) = (&self.index, &self.index.rules()[outer]);
        Overlaps { theory: Theory::FREE, rules, term: &rule.lhs, offset: rule.var_bound() }
    }

    /// Extends the chosen redexes by each site in turn. What does not unify is not extended.
    fn choose(
        &self,
        outer: usize,
        chosen: &mut Vec<Redex>,
        sites: &[Redex],
        peaks: &mut Vec<Peak>,
        work: &mut Work,
    ) -> Option<()> {
        let rules = self.index.rules();
        for (index, site) in sites.iter().enumerate() {
            work.spend(1)?;
            if chosen.last().is_some_and(|last| !last.position.is_parallel_to(&site.position)) {
                continue;
            }
            chosen.push(site.clone());
            work.spend(8 * (rules[outer].size() + chosen.len() * rules[site.rule].size()))?;
            for Overlap { unifier, rewritten } in self.overlaps(outer).at(chosen, 0, work)? {
                let Rule { lhs, rhs } = &rules[outer];
                let [source, left, right] = [lhs, &rewritten, rhs].map(|it| unifier.apply(it));
                [&source, &left, &right].iter().all(|it| it.size() <= MAX_SIZE).then_some(())?;
                work.spend(2 * (source.size() + left.size() + right.size()))?;
                if left != right {
                    let mut seen = IndexSet::new();
                    let [source, left, right] =
                        [source, left, right].map(|it| it.renumber(&mut seen));
                    peaks.push(Peak { source, inner: chosen.clone(), outer, left, right });
                }
                if self.step_kind == StepKind::Parallel {
                    deep(|| self.choose(outer, chosen, &sites[index + 1..], peaks, work))?;
                }
            }
            chosen.pop();
        }
        Some(())
    }
}
