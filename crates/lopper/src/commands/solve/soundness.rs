//! Which searches the laws of a rule file's algebra allow, in words.

use lopper_heap::Term;
use lopper_language::{Calculus, GameNames, Printer};
use lopper_pruning::{
    Algebra, Analysis, Class, Effort, Kind, LAW_VARIABLES, Law, Mistake, Obstacle, Op, Pruning,
    Verdict, Warrant, analyse,
};
use lopper_source::wording::series;

use super::args::{Search, Solve};
use super::game::Ruling;
use super::payoffs::{self, Validity};
use crate::failure::Failure;
use crate::job::Job;

pub struct Laws<'a> {
    analysis: Analysis,
    validity: Validity,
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
        args: &Solve,
        (names, calculus): (&GameNames, &Calculus),
        root: &Term,
    ) -> Result<Self, Failure> {
        let (flags, validity) =
            (&args.direct, payoffs::validity(job, args, (names, calculus), root)?);
        let (program, &Calculus { plus, times, zero, one, .. }) = (job.engine.program(), calculus);
        let value = program.signature()[names.val].params[0].clone();
        let payoffs = payoffs::sample(job, names, root);
        let algebra = Algebra { value, plus, times, zero, one, valid: calculus.valid(), payoffs };
        let enough = match flags.search {
            Some(search) => needs(search).map(|(class, _)| class),
            None => (!flags.compare).then_some(Class::Tropical),
        };
        let (options, budget) = (job.settings.evaluation(), job.engine.budget());
        let analysis =
            analyse(program, &algebra, options, budget, Effort { enough, ..Effort::BEFORE_SEARCH })
                .map_err(|limit| {
                    Failure::Limit(limit, Some("while checking the algebra's laws".into()))
                })?;
        Ok(Self { analysis, validity, printer: job.document.printer() })
    }

    /// The verdict on `zero()` or `one()` being neutral.
    pub fn neutrality(&self, op: Op) -> Verdict {
        self.analysis.neutrality(op)
    }

    /// Whether moves may change places. A law that is only tested counts if `named` needs it anyway.
    pub fn commutes(&self, op: Op, named: Option<Search>) -> bool {
        let trusted = named.and_then(needs).map(|(class, _)| class.laws()).unwrap_or_default();
        [Kind::Associative, Kind::Commutative].map(|kind| kind.of(op)).into_iter().all(|law| {
            self.analysis.verdict(law) == Verdict::Proved
                || (self.analysis.has(law) && trusted.contains(&law))
        })
    }

    fn is_in(&self, class: Class) -> bool {
        self.analysis.membership(class) >= Verdict::Tested
    }

    /// The strongest method that rests on proofs alone, and why.
    pub fn strongest(&self) -> (Search, String) {
        let classes = [
            (Class::DistributiveLattice, "a distributive lattice", Search::AlphaBeta),
            (Class::Tropical, "tropical", Search::Gathered),
        ];
        let first = |least| classes.into_iter().find(|it| self.analysis.membership(it.0) >= least);
        let trust = |search: Search| format!("`--search {}` takes it on trust", search.name());
        let reason = if let Some((_, kind, search)) = first(Verdict::Proved) {
            let laws = format!("the algebra is proved to be {kind}");
            let payoffs = match self.validity {
                Validity::Unasked => return (search, laws),
                Validity::Checked => "every payoff has been found valid",
                Validity::Proved(Warrant::Everywhere) => "its payoffs valid in any position",
                Validity::Proved(Warrant::Ranges) => {
                    "its payoffs valid by the ranges of the game's integers"
                }
                Validity::Proved(Warrant::Invariant) => {
                    "its payoffs valid under the game's invariant"
                }
                Validity::Open(cause) => {
                    let doubt = "a payoff that pruning skips might not be valid";
                    return (
                        Search::Exhaustive,
                        format!("{laws}, but {doubt}: {cause}; {}", trust(search)),
                    );
                }
            };
            return (search, format!("{laws}, and {payoffs}"));
        } else if let Some((class, _, search)) = first(Verdict::Tested) {
            let is_open = |law: &Law| self.analysis.verdict(*law) != Verdict::Proved;
            let law = class.laws().into_iter().find(is_open).expect("the class is not proved");
            let equation = law.equation().source(&LAW_VARIABLES);
            format!(
                "the law {}, {equation}, is tested but not proved; {}",
                law.name(),
                trust(search)
            )
        } else if let Some(breach) = self.breach(Class::Tropical) {
            format!("the algebra is not tropical: {breach}")
        } else {
            format!(
                "the algebra is not known to be tropical: {}; {}",
                self.doubt(),
                trust(Search::Gathered)
            )
        };
        (Search::Exhaustive, reason)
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

    /// What refutes a class: one of its laws with some values, or else a game that is pruned wrongly.
    fn breach(&self, class: Class) -> Option<String> {
        let wanted = class.laws();
        let mut findings = self.analysis.laws.iter().filter(|it| wanted.contains(&it.law));
        let Some((law, breach)) = findings.find_map(|it| Some((it.law, it.breach.as_ref()?)))
        else {
            let mut rules = [Pruning::Tropical, Pruning::AlphaBeta].into_iter();
            let mistake = rules.find_map(|it| self.analysis.soundness(it).mistake.as_ref());
            return mistake
                .filter(|_| self.analysis.membership(class) == Verdict::Refuted)
                .map(|it| self.mistake(it));
        };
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
