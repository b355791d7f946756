//! Which searches the laws of a rule file's algebra allow, in words.

use lopper_heap::Term;
use lopper_laws::{
    Algebra, Analysis, Class, Domain, Effort, Kind, LAW_VARIABLES, Mistake, Obstacle, Op, Pruning,
    Verdict, analyse,
};
use lopper_source::wording::{count, series};
use lopper_syntax::{Calculus, GameNames, Printer};

use super::args::Search;
use super::game::Ruling;
use super::payoffs;
use crate::failure::Failure;
use crate::job::Job;

pub struct Laws<'a> {
    analysis: Analysis,
    printer: &'a Printer,
}

/// The algebras for which a method is sound, and its rules if those alone can show that it is.
fn needs(search: Search) -> Option<(Class, Option<Pruning>)> {
    Some(match search {
        Search::Exhaustive => return None,
        Search::Tropical => (Class::Tropical, Some(Pruning::Tropical)),
        Search::Gathered => (Class::Tropical, None),
        Search::AlphaBeta => (Class::BiTropical, Some(Pruning::AlphaBeta)),
        Search::Ginsberg | Search::LatticeWeak | Search::LatticeStrong => {
            (Class::DistributiveLattice, None)
        }
    })
}

impl<'a> Laws<'a> {
    pub fn of(
        job: &Job<'a>,
        names: &GameNames,
        calculus: &Calculus,
        root: &Term,
    ) -> Result<Self, Failure> {
        let (program, &Calculus { plus, times, zero, one, valid, .. }) =
            (job.engine.program(), calculus);
        let value = program.signature()[names.val].params[0].clone();
        let payoffs = payoffs::sample(job, names, root);
        let algebra = Algebra { value, plus, times, zero, one, valid, payoffs };
        let (options, budget) = (job.settings.evaluation(), job.engine.budget());
        let analysis =
            analyse(program, &algebra, options, budget, Effort::QUICK).map_err(|limit| {
                Failure::Limit(limit, Some("while checking the algebra's laws".into()))
            })?;
        Ok(Self { analysis, printer: job.document.printer() })
    }

    /// The verdict on `zero()` or `one()` being neutral.
    pub fn neutrality(&self, op: Op) -> Verdict {
        let verdict = |kind: Kind| self.analysis.verdict(kind.of(op));
        verdict(Kind::LeftNeutral).min(verdict(Kind::RightNeutral))
    }

    pub fn commutes(&self, op: Op) -> bool {
        [Kind::Associative, Kind::Commutative]
            .into_iter()
            .all(|kind| self.analysis.has(kind.of(op)))
    }

    fn is_in(&self, class: Class) -> bool {
        self.analysis.membership(class) >= Verdict::Tested
    }

    pub fn strongest(&self) -> (Search, String) {
        let lattice = Class::DistributiveLattice;
        if self.is_in(lattice) {
            let evidence = self.evidence(lattice);
            (Search::AlphaBeta, format!("the algebra is a distributive lattice, {evidence}"))
        } else if self.is_in(Class::Tropical) {
            let evidence = self.evidence(Class::Tropical);
            (Search::Gathered, format!("the algebra is tropical, {evidence}"))
        } else if let Some(breach) = self.breach(Class::Tropical) {
            (Search::Exhaustive, format!("the algebra is not tropical: {breach}"))
        } else {
            (
                Search::Exhaustive,
                format!("the algebra is not known to be tropical: {}", self.doubt()),
            )
        }
    }

    pub fn ruling(&self, search: Search, is_plain: bool) -> Ruling {
        let Some((class, rules)) = needs(search).filter(|&(class, _)| !self.is_in(class)) else {
            return Ruling::Sound;
        };
        let by_rules = rules.map(|rules| self.analysis.soundness(rules));
        if let Some(mistake) = by_rules.and_then(|it| it.mistake.as_ref()) {
            return Ruling::Refuted(self.mistake(mistake));
        }
        let rules_hold = by_rules.is_some_and(|it| it.verdict >= Verdict::Tested);
        match self.breach(class) {
            _ if rules_hold && is_plain => Ruling::Sound,
            Some(breach) if rules_hold => {
                Ruling::Refuted(format!("a table or a second thread needs every law, and {breach}"))
            }
            Some(breach) => Ruling::Refuted(breach),
            None => Ruling::Unknown(self.doubt()),
        }
    }

    fn evidence(&self, class: Class) -> String {
        match (self.analysis.membership(class), self.analysis.domain) {
            (Verdict::Proved, _) => "as is proved for all its values".into(),
            (_, Domain::Whole { reachable: values, .. } | Domain::Sample(values)) => {
                format!("as far as tests on {} show", count(values, "value"))
            }
        }
    }

    /// The first law of a class that is refuted, with the values that refute it.
    fn breach(&self, class: Class) -> Option<String> {
        let wanted = class.laws();
        let mut findings = self.analysis.laws.iter().filter(|it| wanted.contains(&it.law));
        let (law, breach) = findings.find_map(|it| Some((it.law, it.breach.as_ref()?)))?;
        let bind = |(name, value)| format!("{name} = {}", self.printer.brief(value));
        let values = series(LAW_VARIABLES.iter().zip(&breach.values).map(bind), "and");
        Some(format!("{} is false for {values}", law.equation().source(&LAW_VARIABLES)))
    }

    fn mistake(&self, Mistake { rule, tree, exact, pruned }: &Mistake) -> String {
        let brief = |term: &Term| self.printer.brief(term);
        let (tree, exact, pruned) = (tree.brief(&brief), brief(exact), brief(pruned));
        format!("the game {tree} is worth {exact}, but {pruned} after `{rule}`")
    }

    /// Why some law has no verdict.
    fn doubt(&self) -> String {
        match &self.analysis.obstacle {
            Some(Obstacle::Stuck(call)) => format!("{} is stuck", self.printer.brief(call)),
            Some(Obstacle::Slow(call)) => format!("{} takes too long", self.printer.brief(call)),
            None => "too few of its values could be found to test it".into(),
        }
    }
}
