//! Loading a program, and evaluating in it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use lopper_driver::{Call, SystemId, Workspace};
use lopper_language::Options;
use lopper_source::Diagnostics;

use super::error::Error;
use super::limits::{Limits, Progress, Watcher};
use super::term::Term;

/// A checked file, with all that it imports.
///
/// It makes machine code and caches as they come to pay, and keeps them for later calls. Threads
/// may share a program, and each then has its own.
pub struct Program {
    pub(super) workspace: Workspace,
    pub(super) systems: Vec<(String, SystemId)>,
    limits: Limits,
    watcher: Option<Watcher>,
    /// The same with explicit trees, if it has an algebra and no game.
    filled: Option<Result<Workspace, Error>>,
}

/// Loads programs, with an algebra or with rules that their files do not name.
///
/// ```
/// let game = lopper::Loader::default().algebra("min_plus").text("tree.json", "[[3, 5], [6, 1]]")?;
/// assert_eq!(game.solve()?.value.as_i64(), Some(7));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    algebra: Option<String>,
    rules: Vec<String>,
}

impl Loader {
    /// Supplies the algebra, or replaces an imported one. It is a bundled one's name, or a file.
    #[must_use]
    pub fn algebra(mut self, name: &str) -> Self {
        self.algebra = Some(name.into());
        self
    }

    /// Imports a rule file too.
    #[must_use]
    pub fn rules(mut self, file: &str) -> Self {
        self.rules.push(file.into());
        self
    }

    /// Loads a file in any of Lopper's formats, or a bundled one such as `game/nim`.
    pub fn file(&self, path: impl AsRef<Path>) -> Result<Program, Error> {
        self.program(|options| Workspace::load(path.as_ref(), options, &Default::default()))
    }

    /// Loads `text` as if it were the file `name`, which decides its format and where imports are.
    pub fn text(&self, name: &str, text: &str) -> Result<Program, Error> {
        self.program(|options| Workspace::from_text(name, text, options, &Default::default()))
    }

    fn program(
        &self,
        load: impl Fn(&mut Options) -> Result<Workspace, Diagnostics>,
    ) -> Result<Program, Error> {
        let Self { algebra, rules } = self.clone();
        let options = &mut Options { algebra, rules, ..Options::default() };
        let workspace = load(options).map_err(Error::of)?;
        (options.fill, options.trees) = (true, true);
        let filled = workspace.lacks_only_a_game().then(|| load(options).map_err(Error::of));
        let systems = workspace.document().systems();
        Ok(Program { workspace, systems, limits: Limits::default(), watcher: None, filled })
    }
}

impl Program {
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

    /// Has `watcher` told of the progress of each later call that rewrites, about every millisecond.
    ///
    /// ```
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// let mut program = lopper::Program::load("prelude")?;
    /// program.observe(move |progress| _ = sender.send(progress.rewrites));
    /// program.normalise("length(range(0, 100000))")?;
    /// assert!(receiver.try_iter().any(|rewrites| rewrites > 50_000));
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn observe(&mut self, watcher: impl Fn(Progress) + Send + Sync + 'static) {
        self.watcher = Some(Arc::new(watcher));
    }

    /// Reads a term, and evaluates its functions. A call that no equation rewrites stays in it.
    ///
    /// ```
    /// let prelude = lopper::Program::load("prelude")?;
    /// assert_eq!(prelude.normalise("map(abs, [-1, ?x])")?.to_string(), "[1, abs(?x)]");
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn normalise(&self, term: &str) -> Result<Term<'_>, Error> {
        let document = self.workspace.document();
        let query = document.query("<term>", term, None).map_err(Error::of)?;
        let value = self.workspace.normalise(&self.call(), query).map_err(Error::of)?;
        Ok(Term { document, value })
    }

    pub(super) fn call(&self) -> Call {
        self.limits.call(self.watcher.clone())
    }

    /// The program as a game, for the questions that are about its algebra.
    pub(super) fn as_game(&self) -> Result<&Workspace, Error> {
        self.filled.as_ref().map_or(Ok(&self.workspace), |it| it.as_ref().map_err(Error::clone))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("limits", &self.limits).finish_non_exhaustive()
    }
}
