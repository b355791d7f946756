//! Reduction-preserving completion, after Aoto and Toyama.
//!
//! Rules that can be undone become equations, and the others stay oriented. Where a critical pair
//! does not close, a rule that follows by rewriting is added, which leaves confluence as it was.

use lopper_limits::Work;
use lopper_symbolic::{Position, Redex, Rule, Term};
use lopper_termination::Effort;

use super::oracle::Oracle;
use super::redundant::Draft;
use crate::conversion::{Conversion, Direction};
use crate::proof::{Diagram, Peak, Proof, Reversible, StepKind, Termination, select};
use crate::rewriting::{Reach, Relation, connect, peaks_between};

/// How often all the peaks are closed, before giving up.
const MOST_PASSES: usize = 8;
/// The most rules added.
const MOST_ADDED: usize = 80;

/// Tries Huet's criterion, and then that of Aoto and Toyama.
pub(super) fn find(
    rules: &[Rule],
    width: usize,
    (oracle, effort): (&mut Oracle, Effort),
    work: &mut Work,
) -> Option<Proof> {
    rules.iter().all(Rule::is_proper).then_some(())?;
    let mut draft = Draft::new(rules, 4 * width);
    let mut is_equation: Vec<_> = (0..rules.len()).map(|index| draft.invert(index, work)).collect();
    is_equation.contains(&true).then_some(())?;
    is_equation.resize(draft.rules.len(), true);
    select(rules, |index| !is_equation[index]).iter().all(Rule::is_left_linear).then_some(())?;
    [StepKind::Single, StepKind::Parallel].into_iter().find_map(|step_kind| {
        let mut split =
            Split { draft: draft.clone(), is_equation: is_equation.clone(), step_kind, width };
        let diagrams = work.share(work.left() / 4 * 3, |work| split.complete(work))?;
        let Split { draft, is_equation, .. } = split;
        let [oriented, equations] =
            [false, true].map(|kind| select(&draft.rules, |it| is_equation[it] == kind));
        let termination = match step_kind {
            StepKind::Single => Termination::Modulo(
                oracle.terminates_relative(&oriented, &equations, effort, work)?,
            ),
            _ => Termination::Alone(oracle.terminates(&oriented, effort, work)?),
        };
        Some(draft.conclude(Proof::Reversible(Reversible { is_equation, termination, diagrams })))
    })
}

/// A system, split into equations and oriented rules.
struct Split {
    draft: Draft,
    is_equation: Vec<bool>,
    /// Of the peaks. If parallel, so must the equations at the bottom of each diagram be.
    step_kind: StepKind,
    width: usize,
}

/// The steps of the two parts of a [`Split`].
struct Parts {
    oriented: Relation,
    equations: Relation,
}

impl Split {
    fn parts(&self) -> Parts {
        let part = |kind| Relation::forward(&self.draft.rules, |it| self.is_equation[it] == kind);
        Parts { oriented: part(false), equations: part(true) }
    }

    fn peaks(&self, work: &mut Work) -> Option<Vec<Peak>> {
        let (is_equation, is_oriented) =
            (|it: usize| self.is_equation[it], |it: usize| !self.is_equation[it]);
        let mut peaks =
            peaks_between(&self.draft.rules, is_oriented, |_| true, StepKind::Single, work)?;
        peaks.extend(peaks_between(
            &self.draft.rules,
            is_equation,
            is_oriented,
            self.step_kind,
            work,
        )?);
        peaks.sort_by_key(|peak| peak.source.size());
        Some(peaks)
    }

    fn complete(&mut self, work: &mut Work) -> Option<Vec<Diagram>> {
        for _ in 0..MOST_PASSES {
            let (known, mut parts, mut diagrams) =
                (self.draft.rules.len(), self.parts(), Vec::new());
            let peaks = self.peaks(work)?;
            for peak in &peaks {
                match self.close(peak, &parts, work) {
                    Some(closing) => diagrams.push(Diagram { peak: peak.clone(), closing }),
                    None if self.mend(peak, &parts, work)? => parts = self.parts(),
                    None => {}
                }
                (self.draft.redundancy.added.len() <= MOST_ADDED).then_some(())?;
            }
            if self.draft.rules.len() == known {
                return (diagrams.len() == peaks.len()).then_some(diagrams);
            }
        }
        None
    }

    fn normalise(&self, peak: &Peak, parts: &Parts, work: &mut Work) -> Option<[Conversion; 2]> {
        let normalise = |side: &Term| {
            work.share(2_000 * side.size(), |work| {
                parts.oriented.normalise(side, &self.draft.rules, work)
            })
        };
        let [left, right] = [&peak.left, &peak.right].map(normalise);
        Some([left?, right?])
    }

    fn close(&self, peak: &Peak, parts: &Parts, work: &mut Work) -> Option<Conversion> {
        let [left, right] = self.normalise(peak, parts, work)?;
        if let Some(bottom) = self.bottom(peak, [left.end(), right.end()], parts, work) {
            return Some(left.then(bottom).then(right.reversed()));
        }
        (self.step_kind == StepKind::Parallel).then_some(())?;
        let reducts = |side| Reach::explore(side, &parts.oriented, self.width.min(16), work);
        let [left, right] = [&peak.left, &peak.right].map(reducts);
        let mut pairs = (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j)));
        pairs.find_map(|(i, j)| {
            let bottom = self.bottom(peak, [left.term(i), right.term(j)], parts, work)?;
            Some(left.path(i).then(bottom).then(right.path(j).reversed()))
        })
    }

    /// The equations that may link two terms at the bottom of a peak's diagram.
    fn bottom(
        &self,
        peak: &Peak,
        [from, to]: [&Term; 2],
        parts: &Parts,
        work: &mut Work,
    ) -> Option<Conversion> {
        if self.step_kind == StepKind::Single {
            return self.equate([from, to], parts, work);
        }
        let is_allowed = |redex: &Term| !self.is_equation[peak.inner[0].rule] || peak.admits(redex);
        let step = ParallelStep { equations: &parts.equations, is_allowed: &is_allowed };
        Some(Conversion::replay(
            from,
            &step.between(from, to, &Position::root(), work)?,
            &self.draft.rules,
        ))
    }

    fn equate(&self, [from, to]: [&Term; 2], parts: &Parts, work: &mut Work) -> Option<Conversion> {
        connect([(from, &parts.equations), (to, &parts.equations)], 10 * self.width, work)
    }

    /// Adds a rule that helps to close a peak, if it finds one. Tells whether it did.
    fn mend(&mut self, peak: &Peak, parts: &Parts, work: &mut Work) -> Option<bool> {
        let normal = self.normalise(peak, parts, work)?;
        let [left, right] = normal.each_ref().map(Conversion::end);
        if let Some(conversion) = self.equate([left, right], parts, work) {
            let (from, to) = difference(left, right);
            let known = self.draft.rules.len();
            let inner = self.equate([from, to], parts, work).unwrap_or(conversion);
            for equation in [inner.clone(), inner.reversed()] {
                let derivation = self.undo(equation)?;
                self.draft.add(derivation);
            }
            self.is_equation.resize(self.draft.rules.len(), true);
            return Some(self.draft.rules.len() > known);
        }
        // The side that an equation led to can go back to the source, and on to the other side.
        let ends = if self.is_equation[peak.outer] { [right, left] } else { [left, right] };
        let mut directions = [ends, [ends[1], ends[0]]].into_iter().filter(|it| it[0].is_linear());
        let derivation = directions.find_map(|[from, to]| self.draft.derive(from, to, work));
        let is_added = derivation.is_some_and(|derivation| self.draft.add(derivation));
        self.is_equation.resize(self.draft.rules.len(), false);
        Some(is_added)
    }

    /// Turns a conversion by equations into a derivation, with their inverses.
    fn undo(&self, mut conversion: Conversion) -> Option<Conversion> {
        for link in conversion.links.iter_mut().filter(|link| link.direction == Direction::Backward)
        {
            let inverse = self.draft.rules[link.redex.rule].reversed().canonical();
            link.redex.rule = self.draft.rules.iter().position(|rule| *rule == inverse)?;
            link.direction = Direction::Forward;
        }
        Some(conversion)
    }
}

/// The smallest pair of subterms at one position outside which two terms are the same.
fn difference<'t>(mut left: &'t Term, mut right: &'t Term) -> (&'t Term, &'t Term) {
    while left.root() == right.root() {
        let mut differing = left.args().iter().zip(right.args()).filter(|(s, t)| s != t);
        let (Some(only), None) = (differing.next(), differing.next()) else { break };
        (left, right) = only;
    }
    (left, right)
}

/// Finds one parallel step of equations between two terms.
struct ParallelStep<'a> {
    equations: &'a Relation,
    /// Whether a subterm may be a redex of the step.
    is_allowed: &'a dyn Fn(&Term) -> bool,
}

impl ParallelStep<'_> {
    fn between(
        &self,
        from: &Term,
        to: &Term,
        position: &Position,
        work: &mut Work,
    ) -> Option<Vec<Redex>> {
        if from == to {
            return Some(Vec::new());
        }
        work.spend(20)?;
        let mut rules =
            self.equations.matching(from).filter(|(_, rule)| rule.generalises(from, to));
        if let Some((rule, _)) = rules.next().filter(|_| (self.is_allowed)(from)) {
            return Some(vec![Redex { rule, position: position.clone() }]);
        }
        (!from.is_var() && from.root() == to.root()).then_some(())?;
        let args = from.args().iter().zip(to.args()).enumerate();
        let steps = args.map(|(index, (s, t))| {
            from.descend(|| self.between(s, t, &position.child(index), work))
        });
        Some(steps.collect::<Option<Vec<_>>>()?.concat())
    }
}
