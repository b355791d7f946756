//! Critical peaks, plain and parallel.

use indexmap::IndexSet;
use lopper_limits::deep;
use lopper_symbolic::{Position, Rewriter, Rule, Term, may_unify, unify_all};

use super::relation::MAX_SIZE;
use crate::conversion::Redex;
use crate::proof::{Peak, StepKind};
use crate::work::Work;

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
    let (overlaps, mut peaks) = (Overlaps::new(rules, step_kind), Vec::new());
    for index in (0..rules.len()).filter(|&index| outer(index)) {
        overlaps.collect(index, &inner, &mut peaks, work)?;
    }
    Some(peaks)
}

/// Finds the peaks of some rules, for one outer rule at a time.
pub(crate) struct Overlaps<'r> {
    index: Rewriter<'r>,
    step_kind: StepKind,
}

impl<'r> Overlaps<'r> {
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
        let mut sites = Vec::new();
        let lhs = &self.index.rules()[outer].lhs;
        for (position, subterm) in lhs.positions().filter(|(_, subterm)| !subterm.is_var()) {
            for (index, rule) in self.index.candidates(subterm.root()) {
                work.spend(2)?;
                let is_itself = index == outer && position.is_root();
                if !is_itself && inner(index) && may_unify(subterm, &rule.lhs) {
                    sites.push(Redex { rule: index, position: position.clone() });
                }
            }
        }
        self.choose(outer, &mut Vec::new(), &sites, peaks, work)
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
            if let Some([source, left, right]) = overlap(rules, outer, chosen) {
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

/// The most general term with all these redexes, its reduct by the inner ones, and by the outer.
fn overlap(rules: &[Rule], outer: usize, inner: &[Redex]) -> Option<[Term; 3]> {
    let Rule { lhs, rhs } = &rules[outer];
    let mut offset = rules[outer].var_bound();
    let mut renamed: Vec<(&Position, Rule)> = Vec::new();
    for redex in inner {
        renamed.push((&redex.position, rules[redex.rule].shift(offset)));
        offset += rules[redex.rule].var_bound();
    }
    let unifier =
        unify_all(renamed.iter().filter_map(|(at, rule)| Some((lhs.at(at)?, &rule.lhs))))?;
    let left =
        renamed.iter().fold(lhs.clone(), |term, (at, rule)| term.replace(at, rule.rhs.clone()));
    Some([lhs, &left, rhs].map(|term| unifier.apply(term)))
}
