//! The criteria that ask for each critical pair to be closed in a certain way.

use lopper_symbolic::{Rule, Term, matches, may_unify, unify};
use lopper_termination::RelativeProof;

use super::{Checked, Checker, require};
use crate::conversion::Conversion;
use crate::proof::{Diagram, Peak, StepKind, Union, critical_pair_system, select};

impl Checker<'_> {
    pub(super) fn weak_orthogonality(self) -> Checked {
        self.left_linear()?;
        require(self.peaks(StepKind::Single)?.is_empty(), "a critical pair is not trivial")
    }

    fn joinable(self, peaks: &[Peak], diagrams: &[Diagram]) -> Checked {
        let peaks = peaks.iter().filter(|peak| !peak.is_mirror_image());
        self.closed(peaks, diagrams, |_, closing| closing.legs().is_some())
    }

    pub(super) fn knuth_bendix(
        self,
        termination: &lopper_termination::Proof,
        diagrams: &[Diagram],
    ) -> Checked {
        self.joinable(&self.peaks(StepKind::Single)?, diagrams)?;
        termination.check(&self.trs(), self.allowance)
    }

    pub(super) fn critical_pair_system(
        self,
        termination: &RelativeProof,
        diagrams: &[Diagram],
    ) -> Checked {
        self.left_linear()?;
        self.joinable(&self.peaks(StepKind::Single)?, diagrams)?;
        // Each peak, or its mirror image, has been found among the diagrams.
        let steps = critical_pair_system(diagrams.iter().map(|diagram| &diagram.peak));
        termination.check(&self.about(&steps).trs(), self.rules, self.allowance)
    }

    /// No step of the confluent part can change the pattern of a terminating rule. So where two
    /// such patterns unify, their unifier is also most general modulo the confluent part.
    pub(super) fn union(
        self,
        Union { terminates, termination, diagrams, base }: &Union,
    ) -> Checked {
        require(terminates.len() == self.rules.len(), "a rule is in neither part")?;
        let parts = || self.rules.iter().map(|rule| &rule.lhs).zip(terminates.iter().copied());
        for (outer, outer_terminates) in parts() {
            for (inner, inner_terminates) in parts().filter(|inner| outer_terminates || inner.1) {
                self.tick()?;
                let inner = inner.shift(outer.var_bound());
                for subterm in outer.subterms().filter(|it| !it.is_var() && may_unify(it, &inner)) {
                    require(outer_terminates && inner_terminates, "the two parts may overlap")?;
                    require(unify(subterm, &inner).is_some(), "an overlap may be hidden")?;
                }
            }
        }
        let is_strict = |rule: usize| terminates[rule];
        self.joinable(&self.peaks_between(is_strict, is_strict, StepKind::Single)?, diagrams)?;
        let (strict, weak) =
            (select(self.rules, is_strict), select(self.rules, |it| !is_strict(it)));
        termination.check(&self.about(&strict).trs(), &weak, self.allowance)?;
        self.about(&weak).proof(base)
    }

    pub(super) fn strongly_closed(self, diagrams: &[Diagram]) -> Checked {
        require(self.rules.iter().all(Rule::is_linear), "a rule is not linear")?;
        let peaks = self.peaks(StepKind::Single)?;
        (0..2).try_for_each(|side| {
            self.closed(&peaks, diagrams, |_, closing| {
                closing.legs().is_some_and(|legs| legs[side].links.len() <= 1)
            })
        })
    }

    pub(super) fn almost_closed(self, step_kind: StepKind, diagrams: &[Diagram]) -> Checked {
        self.left_linear()?;
        let has_shape = |peak: &Peak, closing: &Conversion| {
            closing.legs().is_some_and(|[left, right]| {
                (peak.is_overlay() || right.links.is_empty())
                    && self.is_one_step(&left.start, left.end(), step_kind)
            })
        };
        self.closed(&self.peaks(StepKind::Single)?, diagrams, has_shape)
    }

    /// Whether one development leads from a term to another or, for a lesser kind, one parallel
    /// step. Says no when the time is up.
    fn is_one_step(self, from: &Term, to: &Term, step_kind: StepKind) -> bool {
        let in_args = || {
            let mut pairs = from.args().iter().zip(to.args());
            from.root().is_some_and(|root| to.root() == Some(root))
                && pairs.all(|(from, to)| self.is_one_step(from, to, step_kind))
        };
        let by_rule = |rule: &Rule| {
            let sides = matches(&rule.lhs, from).zip(matches(&rule.rhs, to));
            sides.is_some_and(|(before, after)| {
                after.iter().all(|(var, new)| match before.get(var) {
                    Some(old) if step_kind == StepKind::Multi => {
                        self.is_one_step(old, new, step_kind)
                    }
                    old => old == Some(new),
                })
            })
        };
        from == to
            || self.tick().is_ok() && from.descend(|| in_args() || self.rules.iter().any(by_rule))
    }
}
