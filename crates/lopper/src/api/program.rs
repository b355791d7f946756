//! Loading a program, and evaluating in it.

use std::fmt;
use std::path::Path;

use lopper_limits::with_deep_stack;
use lopper_program::SystemId;
use lopper_rewrite::{Engine, Stopped};
use lopper_syntax::{Diagnostics, Document, Options};

use super::{Error, ErrorKind, Limits, System, Term};
use crate::failure::Failure;

/// A checked file, with all that it imports.
///
/// Each call starts with no cache and no machine code, and makes them as they come to pay. So one
/// large term is evaluated faster than its parts would be, one by one.
pub struct Program {
    pub(super) document: Document,
    pub(super) limits: Limits,
    systems: Vec<(String, SystemId)>,
}

/// Loads programs, with an algebra or with rules that their files do not name.
///
/// ```
/// let game = lopper::Loader::default().algebra("min_plus").text("tree.json", "[[3, 5], [6, 1]]")?;
/// assert_eq!(game.solve()?.value.as_i64(), Some(7));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader(Options);

/// The value of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<'p> {
    /// The value of `start()`.
    pub value: Term<'p>,
    /// How many payoffs were read.
    pub leaves: u64,
}

impl Loader {
    /// Supplies the algebra, or replaces an imported one. It is a bundled one's name, or a file.
    #[must_use]
    pub fn algebra(mut self, name: &str) -> Self {
        self.0.algebra = Some(name.into());
        self
    }

    /// Imports a rule file too.
    #[must_use]
    pub fn rules(mut self, file: &str) -> Self {
        self.0.rules.push(file.into());
        self
    }

    /// Loads a file in any of Lopper's formats, or a bundled one such as `game/nim`.
    pub fn file(&self, path: impl AsRef<Path>) -> Result<Program, Error> {
        Program::new(lopper_syntax::load(path.as_ref(), &self.0))
    }

    /// Loads `text` as if it were the file `name`, which decides its format and where imports are.
    pub fn text(&self, name: &str, text: &str) -> Result<Program, Error> {
        Program::new(lopper_syntax::load_text(name, text, &self.0))
    }
}

impl Program {
    fn new(loaded: Result<Document, Diagnostics>) -> Result<Self, Error> {
        let document = loaded.map_err(Error::input)?;
        Ok(Self { systems: document.systems(), document, limits: Limits::default() })
    }

    /// As [`Loader::file`], with nothing added.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::default().file(path)
    }

    /// Loads source text, whose imports are relative to the working directory.
    ///
    /// ```
    /// let error = lopper::Program::from_text("eval lenght([])").unwrap_err();
    /// assert_eq!(error.kind(), lopper::ErrorKind::Input);
    /// assert!(error.to_string().contains("did you mean `length`?"));
    /// ```
    pub fn from_text(text: &str) -> Result<Self, Error> {
        Loader::default().text("<text>", text)
    }

    /// Sets what each later call may spend.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// Reads a term, and evaluates its functions. A call that no equation rewrites stays in it.
    ///
    /// ```
    /// let prelude = lopper::Program::load("prelude")?;
    /// assert_eq!(prelude.normalise("map(abs, [-1, ?x])")?.to_string(), "[1, abs(?x)]");
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn normalise(&self, term: &str) -> Result<Term<'_>, Error> {
        self.with_engine(|engine| {
            let query = self.document.query("<term>", term, None).map_err(Error::input)?;
            let term = engine.normalise(&query).map_err(|stopped| self.stopped(stopped))?;
            Ok(Term { program: self, term: engine.unwrapped(term), ty: query.ty })
        })
    }

    /// The system with this name.
    pub fn system(&self, name: &str) -> Result<System<'_>, Error> {
        let id = self.document.system(name).map_err(Error::input)?;
        let (name, _) = self.systems.iter().find(|it| it.1 == id).expect("all are listed");
        Ok(System { program: self, name, id })
    }

    /// Evaluates the program's game from `start()`, with the strongest pruning that its algebra's
    /// laws allow, as `lopper solve` does.
    ///
    /// ```
    /// let game = lopper::Program::load("game/tic_tac_toe")?;
    /// assert_eq!(game.solve()?.value.as_i64(), Some(0));
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn solve(&self) -> Result<Solution<'_>, Error> {
        self.solution(&[])
    }

    pub(super) fn solution(&self, flags: &[&str]) -> Result<Solution<'_>, Error> {
        let report = self.report_of("solve", flags)?;
        let text = |key: &str| report[key].as_str();
        if let Some((value, leaves)) = text("value").zip(report["leaves"].as_u64()) {
            return Ok(Solution { value: self.normalise(value)?, leaves });
        }
        let cause = (text("stuck").map(|call| format!(": it is stuck on {call}")))
            .or_else(|| Some(format!(": {} can be reached from itself", text("cycle")?)));
        let message = format!("the game has no value{}", cause.unwrap_or_default());
        Err(Error::new(ErrorKind::Stuck, message))
    }

    pub(super) fn with_engine<T>(&self, work: impl FnOnce(&Engine<'_>) -> T) -> T {
        let engine = Engine::new(self.document.program(), Default::default(), self.limits.start());
        with_deep_stack(engine.budget().limits().max_memory, || work(&engine))
    }

    pub(super) fn stopped(&self, stopped: Stopped) -> Error {
        Error::of(Failure::stopped(&self.document, stopped))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("limits", &self.limits).finish_non_exhaustive()
    }
}
