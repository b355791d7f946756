//! A program that changes: a file as it was when it was read, and what has been typed since.

use std::path::{Path, PathBuf};

use lopper_language::{Options, Overlay};
use lopper_limits::Limits;
use lopper_source::{Diagnostic, Diagnostics};

use crate::Workspace;

/// What the program is called where there is no file.
const NO_FILE: &str = "this program";

/// All that a program is built from. Changing it changes no program until [`Self::build`].
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The main file, if there is one.
    pub file: Option<PathBuf>,
    options: Options,
}

impl Recipe {
    /// A file, or the prelude alone.
    pub fn new(file: Option<&Path>) -> Self {
        let options = Options { overlay: Some(Overlay::default()), ..Options::default() };
        Self { file: file.map(Path::to_owned), options }
    }

    /// With what `given` adds to a file, too.
    #[must_use]
    pub fn with(mut self, given: Options) -> Self {
        let own = &mut self.options;
        own.algebra = given.algebra.or(own.algebra.take());
        own.rules.retain(|rules| !given.rules.contains(rules));
        own.rules.extend(given.rules);
        own.run_meta |= given.run_meta;
        own.fill |= given.fill;
        own.trees |= given.trees;
        self
    }

    /// What messages call the program.
    pub fn name(&self) -> String {
        self.file.as_ref().map_or(NO_FILE.into(), |file| file.display().to_string())
    }

    /// The declarations that have been typed, and the texts of the files.
    pub fn overlay(&mut self) -> &mut Overlay {
        self.options.overlay.get_or_insert_default()
    }

    /// Builds the program, and remembers the text of each file that it reads.
    pub fn build(&mut self, limits: &Limits) -> Result<Workspace, Diagnostics> {
        match &self.file {
            Some(file) if file == Path::new("-") => {
                let error = Diagnostic::error("the prompt cannot load standard input");
                Err(error.help("it reads its own inputs there, so name a file").into())
            }
            Some(file) => Workspace::load(file, &mut self.options, limits),
            None => Workspace::from_text(NO_FILE, "", &mut self.options, limits),
        }
    }

    /// Builds the program from the files as they are now, and drops the typed inputs that no longer
    /// fit them. Returns the warnings about those too.
    pub fn rebuild(
        &mut self,
        limits: &Limits,
    ) -> Result<(Workspace, Vec<Diagnostics>), Diagnostics> {
        self.overlay().refresh();
        let mut misfits = Vec::new();
        loop {
            match self.build(limits) {
                Ok(workspace) => return Ok((workspace, misfits)),
                Err(errors) if self.file.is_none() || self.overlay().is_empty() => {
                    return Err(errors);
                }
                Err(errors) => {
                    self.overlay().drop_blamed(&errors);
                    misfits.push(errors.into_warnings());
                }
            }
        }
    }
}
