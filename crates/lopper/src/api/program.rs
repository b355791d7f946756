//! Loading a program, and evaluating in it.

use std::fmt;
use std::path::Path;

use lopper_formats::Document;
use lopper_language::Options;
use lopper_limits::with_deep_stack;
use lopper_program::SystemId;
use lopper_rewrite::{Engine, Stopped};
use lopper_source::Diagnostics;

use super::error::Error;
use super::limits::Limits;
use super::term::Term;
use crate::failure::Failure;

/// A checked file, with all that it imports.
///
/// Each call starts with no cache and no machine code, and makes them as they come to pay. So one
/// large term is evaluated faster than its parts would be, one by one.
pub struct Program {
    pub(super) document: Document,
    pub(super) limits: Limits,
    pub(super) systems: Vec<(String, SystemId)>,
}

/// Loads programs, with an algebra or with rules that their files do not name.
///
/// ```
/// let game = lopper::Loader::default().algebra("min_plus").text("tree.json", "[[3, 5], [6, 1]]")?;
/// assert_eq!(game.solve()?.value.as_i64(), Some(7));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader(Options);

impl Default for Loader {
    fn default() -> Self {
        Self(crate::evaluator::reading(Default::default()))
    }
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
        Program::new(lopper_formats::load(path.as_ref(), &self.0))
    }

    /// Loads `text` as if it were the file `name`, which decides its format and where imports are.
    pub fn text(&self, name: &str, text: &str) -> Result<Program, Error> {
        Program::new(lopper_formats::load_text(name, text, &self.0))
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
            Ok(Term { document: &self.document, term: engine.unwrapped(term), ty: query.ty })
        })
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
