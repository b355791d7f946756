//! Which searches the laws of a rule file's algebra allow.

use lopper_heap::Term;
use lopper_language::{Calculus, GameNames};
use lopper_pruning::{Algebra, Analysis, Class, Effort, Kind, Law, Op, Pruning, Verdict, analyse};
use lopper_search::Method;

use super::payoffs;
use crate::reason::{Breach, CLASSES, Reason, Soundness, Validity};
use crate::{Direct, Error, Setting};

pub struct Laws {
    analysis: Analysis,
    validity: Validity,
}

/// The algebras for which a method is sound, and its rules if those alone can show that it is.
fn needs(method: Method) -> Option<(Class, Option<Pruning>)> {
    Some(match method {
        Method::Exhaustive => return None,
        Method::Tropical => (Class::Tropical, Some(Pruning::Tropical)),
        Method::Gathered => (Class::Tropical, None),
        Method::AlphaBeta => (Class::BiTropical, Some(Pruning::AlphaBeta)),
        Method::Ginsberg | Method::LatticeWeak | Method::LatticeStrong => {
            (Class::DistributiveLattice, None)
        }
        _ => unreachable!("every method is listed"),
    })
}

impl Laws {
    /// As much as the request needs to know, or what judges every method if the task `tries_all`.
    pub fn of(
        setting: Setting<'_, '_>,
        (request, tries_all): (Direct<'_>, bool),
        (names, calculus): (&GameNames, &Calculus),
        root: &Term,
    ) -> Result<Self, Error> {
        let validity = payoffs::validity(setting, request, (names, calculus), root)?;
        let (engine, &Calculus { plus, times, zero, one, .. }) = (setting.engine, calculus);
        let value = engine.program().signature()[names.val].params[0].clone();
        let payoffs = payoffs::sample(setting, names, root);
        let algebra = Algebra { value, plus, times, zero, one, valid: calculus.valid(), payoffs };
        let enough = match request.method {
            Some(method) => needs(method).map(|(class, _)| class),
            None => (!tries_all).then_some(Class::Tropical),
        };
        let effort = Effort { enough, ..Effort::BEFORE_SEARCH };
        let analysis =
            analyse(engine.program(), &algebra, engine.options(), engine.budget(), effort)
                .map_err(|limit| Error::Limit(limit, Some("while checking the algebra's laws")))?;
        Ok(Self { analysis, validity })
    }

    /// The verdict on `zero()` or `one()` being neutral.
    pub fn neutrality(&self, op: Op) -> Verdict {
        self.analysis.neutrality(op)
    }

    /// Whether moves may change places. A law that is only tested counts if `named` needs it anyway.
    pub fn commutes(&self, op: Op, named: Option<Method>) -> bool {
        let trusted = named.and_then(needs).map(|(class, _)| class.laws()).unwrap_or_default();
        [Kind::Associative, Kind::Commutative].map(|kind| kind.of(op)).into_iter().all(|law| {
            self.analysis.verdict(law) == Verdict::Proved
                || (self.analysis.has(law) && trusted.contains(&law))
        })
    }

    /// What settles the strongest method that rests on proofs alone.
    pub fn reason(&self) -> Reason {
        let first = |least| {
            CLASSES.map(|it| it.0).into_iter().find(|&it| self.analysis.membership(it) >= least)
        };
        if let Some(class) = first(Verdict::Proved) {
            Reason::Proved(class, self.validity)
        } else if let Some(class) = first(Verdict::Tested) {
            let is_open = |law: &Law| self.analysis.verdict(*law) != Verdict::Proved;
            let law = class.laws().into_iter().find(is_open).expect("the class is not proved");
            Reason::Tested(class, law)
        } else if let Some(breach) = self.breach(Class::Tropical) {
            Reason::Refuted(breach)
        } else {
            Reason::Unknown(self.analysis.obstacle.clone())
        }
    }

    pub fn soundness(&self, method: Method, is_plain: bool) -> Soundness {
        let is_outside =
            |&(class, _): &(Class, _)| self.analysis.membership(class) < Verdict::Tested;
        let Some((class, rules)) = needs(method).filter(is_outside) else {
            return Soundness::Sound;
        };
        let by_rules = rules.map(|rules| self.analysis.soundness(rules));
        if let Some(mistake) = by_rules.and_then(|it| it.mistake.clone()) {
            return Soundness::Refuted(Breach::Game(mistake));
        }
        let rules_hold = by_rules.is_some_and(|it| it.verdict >= Verdict::Tested);
        match self.breach(class) {
            _ if rules_hold && is_plain => Soundness::Sound,
            Some(breach) if rules_hold => Soundness::Refuted(Breach::Shared(breach.into())),
            Some(breach) => Soundness::Refuted(breach),
            None => Soundness::Unknown(self.analysis.obstacle.clone()),
        }
    }

    /// What refutes a class: one of its laws with some values, or else a game that is pruned wrongly.
    fn breach(&self, class: Class) -> Option<Breach> {
        let wanted = class.laws();
        let mut findings = self.analysis.laws.iter().filter(|it| wanted.contains(&it.law));
        let by_law =
            findings.find_map(|it| Some(Breach::Law(it.law, it.breach.as_ref()?.values.clone())));
        by_law.or_else(|| {
            let mut rules = [Pruning::Tropical, Pruning::AlphaBeta].into_iter();
            let mistake = rules.find_map(|it| self.analysis.soundness(it).mistake.clone());
            mistake
                .filter(|_| self.analysis.membership(class) == Verdict::Refuted)
                .map(Breach::Game)
        })
    }
}
