//! Which laws an algebra has, and which pruning is sound for it.

use lopper_driver::Workspace;
use lopper_driver::laws::Class;
use lopper_driver::verify::{Ground, Refutation, Verified, Verify};

use super::check::Verdict;
use super::discover::laws;
use super::error::Error;
use super::program::Program;

/// The result of [`Program::verify`] and its kin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// On the algebra's tropical laws, or on the system that was asked about.
    pub verdict: Verdict,
    /// Each law of the algebra, such as `left_absorption`. There are none if laws were assumed.
    pub laws: Vec<Judgement>,
    /// Each class of algebras, such as `tropical`. Likewise.
    pub classes: Vec<Judgement>,
    /// The system that was asked about, or else each that rewrites games.
    pub systems: Vec<Judgement>,
    /// The rules of the system that was asked about.
    pub rules: Vec<Judgement>,
}

/// The verdict on one law, class, system or rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// Its name.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// In source syntax: an instance of the law that is false, or a game whose value a step changes.
    pub counterexample: Option<String>,
}

impl Program {
    /// Says which laws the program's algebra has, and which systems are sound for it, as
    /// `lopper verify` does. An algebra that comes without a game is given explicit trees.
    ///
    /// ```
    /// use lopper::{Program, Verdict};
    ///
    /// let found = Program::load("algebra/min_plus")?.verify()?;
    /// assert_eq!(found.verdict, Verdict::Proved);
    /// let alpha_beta = found.systems.iter().find(|it| it.name == "alpha_beta").unwrap();
    /// assert_eq!(alpha_beta.verdict, Verdict::Refuted);
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn verify(&self) -> Result<Verification, Error> {
        self.verification(Verify::USUAL)
    }

    /// Says whether each step of a system keeps the value of a game, in the program's algebra.
    ///
    /// ```
    /// use lopper::{Program, Verdict};
    ///
    /// let found = Program::load("algebra/m3")?.verify_system("tropical")?;
    /// assert_eq!(found.verdict, Verdict::Refuted);
    /// assert!(found.systems[0].counterexample.is_some());
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn verify_system(&self, system: &str) -> Result<Verification, Error> {
        self.verification(Verify { system: Some(system), ..Verify::USUAL })
    }

    /// The same, in every algebra that is associative and has the laws or classes with these names.
    ///
    /// ```
    /// use lopper::{Program, Verdict};
    ///
    /// let game = Program::load("game/nim")?;
    /// assert_eq!(game.verify_from_laws("tropical", &["tropical"])?.verdict, Verdict::Proved);
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn verify_from_laws(&self, system: &str, names: &[&str]) -> Result<Verification, Error> {
        let laws = Some(laws(names)?);
        self.verification(Verify { system: Some(system), laws, ..Verify::USUAL })
    }

    fn verification(&self, request: Verify<'_>) -> Result<Verification, Error> {
        let workspace = self.as_game()?;
        let verified = workspace.verify(&self.call(), request).map_err(Error::of)?;
        Ok(Verification::of(workspace, &verified))
    }
}

impl Verification {
    fn of(workspace: &Workspace, verified: &Verified) -> Self {
        let judge = |name: &str, verdict, counterexample| Judgement {
            name: name.into(),
            verdict: Verdict::of(verdict),
            counterexample,
        };
        let (document, mut laws, mut classes) = (workspace.document(), Vec::new(), Vec::new());
        if let Ground::Algebra(analysis) = &verified.ground {
            let all = analysis.laws.iter();
            laws.extend(
                all.map(|it| judge(it.law.name(), it.verdict, workspace.false_instance(it))),
            );
            classes.extend(Class::ALL.map(|it| judge(it.name(), analysis.membership(it), None)));
        }
        let game = |refutation: &Refutation| document.printer().show(&refutation.term);
        let systems = verified.systems.iter().map(|it| {
            let counterexample = it.refutation().map(|(_, refutation)| game(refutation));
            judge(&workspace.system_name(it.system), it.verdict(), counterexample)
        });
        let asked = verified.systems.iter().filter(|_| verified.subject().is_none());
        let rules = asked.flat_map(|system| &system.rules).map(|it| {
            judge(&document.program()[it.rule].name, it.verdict, it.refutation.as_ref().map(game))
        });
        let verdict = Verdict::of(verified.verdict());
        Self { verdict, laws, classes, systems: systems.collect(), rules: rules.collect() }
    }
}
