//! The program of a session: a file as it was when it was read, and what has been typed since.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lopper_formats::Document;
use lopper_language::{Input, Options, Overlay};
use lopper_source::{Diagnostic, Diagnostics};

use crate::settings::Settings;

/// What the program is called where there is no file.
const NO_FILE: &str = "this program";

/// All that a program is built from. Changing it changes no program until [`Self::build`].
#[derive(Clone)]
pub struct Recipe {
    pub file: Option<PathBuf>,
    options: Options,
}

#[derive(Clone)]
pub struct Workspace {
    pub recipe: Recipe,
    pub document: Rc<Document>,
}

impl Recipe {
    pub fn new(file: Option<&Path>) -> Self {
        let options = Options {
            overlay: Some(Overlay::default()),
            ..crate::evaluator::reading(Default::default())
        };
        Self { file: file.map(Path::to_owned), options }
    }

    /// With the flags of `settings` that say how to read a file.
    pub fn with_flags(mut self, settings: &Settings) -> Self {
        let (own, given) = (&mut self.options, settings.reading());
        own.algebra = given.algebra.or(own.algebra.take());
        own.rules.retain(|rules| !given.rules.contains(rules));
        own.rules.extend(given.rules);
        own.run_meta |= given.run_meta;
        self
    }

    /// With a game and an algebra, where the program has none.
    pub fn filled(self) -> Self {
        Self { options: Options { fill: true, trees: true, ..self.options }, ..self }
    }

    pub fn name(&self) -> String {
        self.file.as_ref().map_or(NO_FILE.into(), |file| file.display().to_string())
    }

    pub fn overlay(&mut self) -> &mut Overlay {
        self.options.overlay.get_or_insert_default()
    }

    pub fn with_declarations(mut self, input: &Input) -> Self {
        self.overlay().declare(input);
        self
    }

    pub fn build(self) -> Result<Workspace, Diagnostics> {
        let document = match &self.file {
            Some(file) if file == Path::new("-") => {
                let error = Diagnostic::error("the prompt cannot load standard input");
                return Err(error.help("it reads its own inputs there, so name a file").into());
            }
            Some(file) => lopper_formats::load(file, &self.options)?,
            None => lopper_formats::load_text(NO_FILE, "", &self.options)?,
        };
        Ok(Workspace { recipe: self, document: document.into() })
    }
}

impl Default for Workspace {
    /// The prelude alone.
    fn default() -> Self {
        Recipe::new(None).build().expect("the prelude has no errors")
    }
}

/// What a declaration of `name` has done to a program, in a few words.
pub fn change(name: &str, old: &Document, new: &Document) -> String {
    let spellings = |document: &Document| -> Vec<String> {
        let (program, printer) = (document.program(), document.printer());
        let functions = program.functions().map(|function| printer.name(function.symbol));
        let types = program.signature().types().map(|data| printer.type_name(data));
        let systems = document.systems().into_iter().map(|(name, _)| name);
        let all =
            functions.chain(types).map(String::from).chain(systems).chain(document.names().types);
        all.filter(|spelling| spelling.rsplit('.').next() == Some(name)).collect()
    };
    let (before, after) = (spellings(old), spellings(new));
    match after.iter().find(|spelling| *spelling != name && !before.contains(spelling)) {
        Some(hidden) => format!("defined {name}, which hides {hidden}"),
        None if before.iter().any(|spelling| spelling == name) => format!("redefined {name}"),
        None => format!("defined {name}"),
    }
}
