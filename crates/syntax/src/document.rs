//! A loaded file, whatever its format.

use std::path::Path;
use std::sync::Arc;

use lopper_heap::Symbol;
use lopper_program::{Claim, Program, Query, SystemId};
pub use lopper_source::Format;
use lopper_source::{Diagnostic, Diagnostics, Fallible, Location, Source, Span};
use lopper_term::{Role, Type};
use lopper_trs::Trs;

use crate::convert::{self, Target, Translation};
use crate::input::Input;
use crate::lop::{self, Checked, Environment, GameNames, Origin};
use crate::overlay::Overlay;
use crate::print::Printer;
use crate::{gdl, json_tree, rec, trs};

/// What the command line adds to a file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A bundled algebra's name or a file, which supplies the algebra or replaces an imported one.
    pub algebra: Option<String>,
    /// Files or bundled names to import into the main file.
    pub rules: Vec<String>,
    /// Whether the awk programs in a REC file may be run.
    pub run_meta: bool,
    /// What has been typed at a prompt, if there is one.
    pub overlay: Option<Overlay>,
    /// Whether to supply a game and an algebra where the program requires them and has none.
    pub fill: bool,
    /// Whether an algebra, or a calculus, that comes without a game gets explicit trees.
    pub trees: bool,
}

/// What [`Options::fill`] has supplied.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filled {
    /// Whether [`Self::GAME`] was imported.
    pub game: bool,
    /// Whether [`Self::ALGEBRA`] was.
    pub algebra: bool,
}

impl Filled {
    /// The bundled file of explicit trees.
    pub const GAME: &str = "game/tree";
    /// The default algebra.
    pub const ALGEBRA: &str = "min_max";
}

/// What there is to check in a document, beside its systems.
#[derive(Debug, Default)]
pub struct Agenda {
    /// The functions of the main file and of the user's other files, and whether each is private.
    pub functions: Vec<(Symbol, bool)>,
    /// The claims and laws of all files.
    pub claims: Vec<Claim>,
    /// What was supplied to complete the program.
    pub filled: Filled,
}

impl Options {
    pub(crate) fn read(&self, origin: &Origin) -> Fallible<Source> {
        self.overlay.as_ref().map_or_else(|| origin.read(), |overlay| overlay.read(origin))
    }
}

/// What a command does with the normal form of its term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// Prints it.
    Eval,
    /// Fails unless it is `true`.
    Assert,
}

/// An `eval` or an `assert`.
#[derive(Clone, Debug)]
pub struct Command {
    /// Which of the two it is.
    pub kind: CommandKind,
    /// Its term.
    pub query: Query,
    pub(crate) location: Location,
}

/// How a document reads further terms and names.
#[derive(Debug)]
pub(crate) enum Language {
    Lop(Box<lop::Names>),
    Rec(rec::Names),
    Trs(trs::Names),
}

/// A checked program, with its commands and its names.
#[derive(Debug)]
pub struct Document {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) program: Arc<Program>,
    pub(crate) commands: Vec<Command>,
    pub(crate) agenda: Agenda,
    pub(crate) warnings: Diagnostics,
    pub(crate) printer: Printer,
    pub(crate) language: Language,
}

/// Loads a file by its extension. A path where no file is may name a bundled one, like `game/nim`.
pub fn load(path: &Path, options: &Options) -> Result<Document, Diagnostics> {
    let origin = Origin::of(path);
    let source = options.read(&origin)?;
    load_source(origin, source, options)
}

/// Loads `text` as if it were the file `name`, which decides its format and where imports are.
pub fn load_text(name: &str, text: &str, options: &Options) -> Result<Document, Diagnostics> {
    load_source(Origin::Path(name.into()), Source::new(name, text)?, options)
}

fn load_source(origin: Origin, source: Source, options: &Options) -> Result<Document, Diagnostics> {
    match Format::of(&source)? {
        Format::Lop => {
            let checked = Checked::load((origin, source.clone()), options, None)?;
            Ok(checked.into_document(source.name(), Format::Lop))
        }
        Format::Rec => rec::load(&source, options),
        Format::JsonTree => json_tree::load(&source, options),
        Format::Ari | Format::Trs => trs::load(&source, options),
        Format::Gdl => gdl::load(&source, options),
    }
}

impl Document {
    /// The format of the main file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The functions and systems of all its files.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The commands of the main file, in order.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// What there is to check.
    pub fn agenda(&self) -> &Agenda {
        &self.agenda
    }

    /// What looks like a mistake, though the file is valid.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Writes terms so that [`Self::query`] reads them back.
    pub fn printer(&self) -> &Printer {
        &self.printer
    }

    /// Reads a term from the command line. Messages call its text `label`.
    ///
    /// Its type must unify with `expected`. Names resolve in the main file, and then in any other.
    pub fn query(
        &self,
        label: &str,
        text: &str,
        expected: Option<&Type>,
    ) -> Result<Query, Diagnostics> {
        let source = Source::new(label, text)?;
        self.read(&Input { location: source.at(Span::new(0, source.text().len())) }, expected)
    }

    /// The system that `name` means on the command line.
    pub fn system(&self, name: &str) -> Result<SystemId, Diagnostics> {
        if let Language::Trs(names) = &self.language {
            return Ok(names.system(name)?);
        }
        Ok(self.lop_names("has no systems")?.system(name)?)
    }

    /// Every system, under the name that means it on the command line.
    pub fn systems(&self) -> Vec<(String, SystemId)> {
        match &self.language {
            Language::Lop(names) => names.system_names().collect(),
            Language::Rec(_) | Language::Trs(_) => {
                self.program.systems().map(|it| (self.program[it].name.to_string(), it)).collect()
            }
        }
    }

    /// The function that `name` means on the command line.
    pub fn function(&self, name: &str) -> Option<Symbol> {
        match &self.language {
            Language::Lop(names) => names.function(name),
            Language::Rec(names) => names.symbol(name).filter(|&it| !self.is_constructor(it)),
            Language::Trs(_) => None,
        }
    }

    /// The constructor that `name` means on the command line.
    pub fn constructor(&self, name: &str) -> Option<Symbol> {
        match &self.language {
            Language::Lop(names) => names.constructor(name),
            Language::Rec(names) => names.symbol(name).filter(|&it| self.is_constructor(it)),
            Language::Trs(names) => names.symbol(name),
        }
    }

    /// The symbols of the calculus, bundled or the user's own, and the game's `start`.
    pub fn game(&self) -> Result<GameNames, Diagnostics> {
        Ok(self.environment(self.lop_names("is not a game")?).game(&self.name)?)
    }

    /// An error that points at `command`.
    pub fn diagnostic(&self, command: &Command, message: &str, notes: &[String]) -> Diagnostics {
        notes.iter().fold(command.location.error(message), Diagnostic::note).into()
    }

    /// A REC document in another language.
    pub fn convert(&self, to: Target) -> Result<String, Diagnostics> {
        match &self.language {
            Language::Rec(names) => Ok(convert::convert(self, &names.title, to)?),
            Language::Lop(_) | Language::Trs(_) => {
                let cause = format!("cannot convert {}: it is not a REC file", self.name);
                Err(Diagnostic::error(cause).help("other files can be converted to `ari`").into())
            }
        }
    }

    /// Its first-order part as a plain rewrite system: its own functions, the rules of `system`,
    /// and the functions that those call.
    pub fn to_trs(&self, system: Option<SystemId>) -> Translation {
        match &self.language {
            Language::Trs(names) => Translation { trs: names.trs().clone(), notes: Vec::new() },
            Language::Lop(_) | Language::Rec(_) => convert::first_order_part(self, system),
        }
    }

    /// Its laws, each as a rule from left to right, over symbols that mean nothing else.
    pub fn laws_to_trs(&self) -> Result<Trs, Diagnostics> {
        Ok(convert::laws(self)?)
    }

    /// The system whose normal forms are the values of terms, in a file that has only rules.
    pub fn evaluating_system(&self) -> Result<Option<SystemId>, Diagnostics> {
        let Language::Trs(names) = &self.language else { return Ok(None) };
        Ok(Some(names.system(trs::SYSTEM)?))
    }

    fn is_constructor(&self, symbol: Symbol) -> bool {
        self.program.signature()[symbol].role == Role::Constructor
    }

    pub(crate) fn lop_names(&self, otherwise: &str) -> Fallible<&lop::Names> {
        match &self.language {
            Language::Lop(names) => Ok(names),
            Language::Rec(_) => {
                Err(Diagnostic::error(format!("{} is a REC file, and so {otherwise}", self.name)))
            }
            Language::Trs(_) => {
                let cause = format!("{} is a plain rewrite system, and so {otherwise}", self.name);
                Err(Diagnostic::error(cause))
            }
        }
    }

    pub(crate) fn environment<'a>(&'a self, names: &'a lop::Names) -> Environment<'a> {
        Environment { signature: self.program.signature(), names, printer: &self.printer }
    }
}
