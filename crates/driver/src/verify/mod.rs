//! Which laws an algebra has, and which pruning is sound for it.

mod calculus;

pub use lopper_check::{FEWEST_CASES, Step};
use lopper_program::{RuleId, SystemId};
pub use lopper_pruning::{
    Analysis, Domain, LawFinding, Method, Obstacle, Refutation, RuleFinding, SystemFinding,
};
use lopper_pruning::{Calculus, Class, Effort, Law, Verdict, Verification};
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Format};

pub(crate) use self::calculus::calculus;
use crate::{Call, Error, Workspace};

/// A request to verify.
#[derive(Clone, Debug)]
pub struct Verify<'a> {
    /// The system that the verdict is on, in place of the algebra's tropical laws.
    pub system: Option<&'a str>,
    /// The laws to assume, in place of the program's algebra.
    pub laws: Option<Vec<Law>>,
    /// What cannot be tried in full is tested on this many small cases, and as many random ones.
    pub cases: u64,
    /// The same seed gives the same cases.
    pub seed: u64,
}

impl Verify<'_> {
    /// For the verdict on the algebra.
    pub const USUAL: Self =
        Self { system: None, laws: None, cases: Effort::THOROUGH.cases, seed: 0 };
}

/// What the rules were judged by.
#[derive(Debug)]
pub enum Ground {
    /// The program's algebra.
    Algebra(Box<Analysis>),
    /// Laws that were assumed.
    Laws(Vec<Law>),
}

/// All that was found.
#[derive(Debug)]
pub struct Verified {
    /// What the rules were judged by.
    pub ground: Ground,
    /// The system that was asked about, or else all that rewrite games, the smallest first.
    pub systems: Vec<SystemFinding>,
    is_on_algebra: bool,
    /// The place among `systems` of the one whose refutation goes with the verdict.
    exhibited: Option<usize>,
}

/// The refutation of a rule of a system.
#[derive(Clone, Copy, Debug)]
pub struct Exhibit<'a> {
    /// The system.
    pub system: SystemId,
    /// The rule.
    pub rule: RuleId,
    /// What goes wrong.
    pub refutation: &'a Refutation,
}

impl Workspace {
    /// Judges the algebra, and the rules of the systems that rewrite games.
    pub fn verify(&self, call: &Call, request: Verify<'_>) -> Result<Verified, Error> {
        let (program, budget) = (self.document().program(), &call.budget);
        let calculus = calculus(self.document())?;
        let is_on_algebra = request.system.is_none() && request.laws.is_none();
        let systems = match is_on_algebra {
            true => self.systems_of_games(&calculus),
            false => vec![self.system_of_games(request.system, &calculus)?],
        };
        let by_laws = |systems: &[SystemId], laws: &[Law]| {
            lopper_pruning::verify_from_laws(program, &calculus, systems, laws, budget)
        };
        let (ground, systems) = match request.laws {
            Some(laws) => by_laws(&systems, &laws).map(|found| (Ground::Laws(laws), found))?,
            None => {
                let (usual, Verify { cases, seed, .. }) = (Effort::THOROUGH, request);
                let calls = budget.limits().max_steps.unwrap_or(usual.calls);
                let exhaustive = usual.exhaustive.max(cases);
                let effort = Effort { cases, exhaustive, calls, seed, ..usual };
                let Verification { analysis, systems } = lopper_pruning::verify(
                    program,
                    &calculus,
                    &systems,
                    call.evaluation,
                    budget,
                    effort,
                )?;
                (Ground::Algebra(analysis.into()), systems)
            }
        };
        let mut verified = Verified { ground, systems, is_on_algebra, exhibited: None };
        if verified.verdict() != Verdict::Refuted {
            return Ok(verified);
        }
        for (place, finding) in verified.systems.iter().enumerate() {
            // A system speaks against an algebra only if the tropical laws would make it sound.
            let is_telling = finding.refutation().is_some()
                && (!is_on_algebra
                    || by_laws(&[finding.system], &Class::Tropical.laws())?[0].verdict()
                        == Verdict::Proved);
            if is_telling {
                verified.exhibited = Some(place);
                break;
            }
        }
        Ok(verified)
    }

    /// Whether the program has an algebra but no game, and so must be loaded with explicit trees
    /// to be verified.
    pub fn lacks_only_a_game(&self) -> bool {
        let document = self.document();
        let has_algebra = ["plus", "times"].iter().all(|name| document.function(name).is_some());
        document.format() == Format::Lop && has_algebra && document.game().is_err()
    }

    fn rewrites_games(&self, system: SystemId, calculus: &Calculus) -> bool {
        let program = self.document().program();
        let term = calculus.term_type(program.signature());
        program.rules_of(system).into_iter().any(|rule| term.is_instance_of(&program[rule].ty))
    }

    fn systems_of_games(&self, calculus: &Calculus) -> Vec<SystemId> {
        let program = self.document().program();
        let mut systems: Vec<_> =
            program.systems().filter(|&it| self.rewrites_games(it, calculus)).collect();
        systems.sort_by_cached_key(|&system| program.rules_of(system).len());
        systems
    }

    fn system_of_games(&self, name: Option<&str>, calculus: &Calculus) -> Result<SystemId, Error> {
        let system = self.system(name)?;
        if self.rewrites_games(system, calculus) {
            return Ok(system);
        }
        let name = quote(&self.document().program()[system].name);
        let error = Diagnostic::error(format!("no rule of {name} rewrites a game's `Term`"));
        Err(error.help("`lopper check` examines any system").into())
    }
}

impl Verified {
    /// The algebra, if the verdict is on that and not on a system.
    pub fn subject(&self) -> Option<&Analysis> {
        match &self.ground {
            Ground::Algebra(analysis) if self.is_on_algebra => Some(analysis),
            _ => None,
        }
    }

    /// The laws that the verdict on an algebra is about: the tropical ones, and its own promises.
    pub fn required(&self) -> impl Iterator<Item = &LawFinding> {
        let tropical = Class::Tropical.laws();
        let laws = self.subject().into_iter().flat_map(|analysis| &analysis.laws);
        laws.filter(move |it| tropical.contains(&it.law) || it.law.is_about_neutral())
    }

    /// The verdict on the algebra, or on the one system.
    pub fn verdict(&self) -> Verdict {
        let class = self.subject().map(|it| it.membership(Class::Tropical));
        let verdicts = self.required().map(|it| it.verdict).chain(class);
        verdicts.min().unwrap_or_else(|| self.systems[0].verdict())
    }

    /// The term that goes with the verdict. A law may fail without one.
    pub fn exhibit(&self) -> Option<Exhibit<'_>> {
        let finding = &self.systems[self.exhibited?];
        let (rule, refutation) = finding.refutation()?;
        Some(Exhibit { system: finding.system, rule, refutation })
    }
}

impl Workspace {
    /// An instance of a law that has been refuted, as a term that evaluates to `false`.
    pub fn false_instance(&self, finding: &LawFinding) -> Option<String> {
        let (printer, values) = (self.document().printer(), &finding.breach.as_ref()?.values);
        let values: Vec<_> = values.iter().map(|value| printer.show(value)).collect();
        Some(finding.law.equation().source(&values))
    }
}
