//! Text that is typed at a prompt, and what a document makes of it.

use lopper_heap::Symbol;
use lopper_program::Query;
use lopper_source::{Diagnostics, Location, Source, Span};
use lopper_term::{Role, Type, TypeSymbol, Typing};

use crate::document::{Command, Document, Language};
use crate::lop::{self, Contents, Namespaces};

/// Some lines from a prompt, or a part of them. Messages show the whole line.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) location: Location,
}

/// Terms that were read together.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The terms.
    pub queries: Vec<Query>,
    /// The name of each variable of their `let`s, by its number.
    pub variables: Vec<Box<str>>,
    /// Their one type, and those of their unknowns.
    pub typing: Typing,
}

impl Input {
    /// Lines of the stream `name`, the first of which has the number `line`.
    pub fn new(name: &str, line: usize, text: &str) -> Result<Self, Diagnostics> {
        let source = Source::typed(name, line, text)?;
        Ok(Self { location: source.at(Span::new(0, source.text().len())) })
    }

    /// Its text.
    pub fn text(&self) -> &str {
        self.location.source.slice(self.location.span)
    }

    /// The part in a range of the bytes of its text.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        let (Location { source, span }, mut part) = (&self.location, self.clone());
        part.location.span = Span::new(span.start() + range.start, span.start() + range.end);
        debug_assert!(source.text().get(part.location.span.range()).is_some());
        part
    }

    /// The lines of `earlier`, and then these, which keep their numbers.
    pub fn after(&self, earlier: &Self) -> Result<Self, Diagnostics> {
        let (first, _) = self.location.line_and_column();
        let line = first.saturating_sub(earlier.text().lines().count()).max(1);
        Self::new(
            self.location.source.name(),
            line,
            &format!("{}\n{}", earlier.text(), self.text()),
        )
    }

    /// An error that points at it.
    pub fn error(&self, cause: &str, cure: Option<&str>) -> Diagnostics {
        self.location.error(cause).maybe_help(cure).into()
    }

    /// Whether one of `errors` points into its lines.
    pub fn is_blamed_by(&self, errors: &Diagnostics) -> bool {
        errors.points_into(&self.location.source)
    }

    /// What it declares, if it has the syntax of a file.
    pub fn contents(&self) -> Result<Contents, Diagnostics> {
        Contents::of(&self.location.source)
    }

    /// The parts before and after the first `=` or `,` that belongs to no term.
    pub fn sides(&self) -> Option<[Self; 2]> {
        let (text, at) = (self.text(), lop::separator(self.text())?);
        Some([self.part(0..at), self.part(at + 1..text.len())])
    }
}

impl Document {
    /// Reads a term as [`Self::query`] does.
    pub fn read(&self, input: &Input, expected: Option<&Type>) -> Result<Query, Diagnostics> {
        Ok(match &self.language {
            Language::Lop(names) => self.environment(names).query(&input.location, expected)?,
            Language::Rec(names) => names.query(&input.location, expected)?,
            Language::Trs(names) => names.query(&input.location, expected)?,
        })
    }

    /// Reads terms that have one type and share their unknowns. They are parts of one input.
    pub fn read_alike<const N: usize>(&self, inputs: [&Input; N]) -> Result<Reading, Diagnostics> {
        if let Language::Lop(names) = &self.language {
            let spans = inputs.map(|input| input.location.span);
            return Ok(self.environment(names).alike(&inputs[0].location.source, &spans)?);
        }
        let ty = self.read(inputs[0], None)?.ty;
        let queries = inputs.iter().map(|input| self.read(input, Some(&ty)));
        let queries = queries.collect::<Result<_, _>>()?;
        Ok(Reading {
            queries,
            variables: Vec::new(),
            typing: Typing { ty, unknowns: Default::default() },
        })
    }

    /// Reads types that share their variables. Returns the names of those too, by number.
    pub fn read_types(&self, inputs: &[Input]) -> Result<(Vec<Type>, Vec<String>), Diagnostics> {
        let names = self.lop_names("has no syntax for types")?;
        let spans: Vec<_> = inputs.iter().map(|input| input.location.span).collect();
        self.environment(names).types(&inputs[0].location.source, &spans)
    }

    /// Reads the `eval` and `assert` commands of `input`, which has the syntax of a file.
    pub fn read_commands(&self, input: &Input) -> Result<Vec<Command>, Diagnostics> {
        let names = self.lop_names("takes only terms")?;
        self.environment(names).commands(&input.location.source)
    }

    /// The names that can be written without a qualifier.
    pub fn names(&self) -> Namespaces {
        let (signature, printer) = (self.program.signature(), &self.printer);
        match &self.language {
            Language::Lop(names) => names.all(),
            Language::Trs(names) => {
                let symbols = names.symbols().iter().map(|&it| printer.name(it).into()).collect();
                Namespaces { symbols, ..Namespaces::default() }
            }
            Language::Rec(_) => {
                let declared = |it: &Symbol| !matches!(signature[*it].role, Role::Builtin(_));
                let symbols = signature.symbols().filter(declared);
                let symbols = symbols.map(|symbol| printer.name(symbol).into()).collect();
                Namespaces { symbols, ..Namespaces::default() }
            }
        }
    }

    /// The data type that `name` means on the command line.
    pub fn data_type(&self, name: &str) -> Option<TypeSymbol> {
        self.program.signature().types().find(|&data| self.printer.type_name(data) == name)
    }

    /// The functions that the main file declares.
    pub fn own_functions(&self) -> Vec<Symbol> {
        let all = self.program.functions().map(|function| function.symbol);
        match &self.language {
            Language::Lop(names) => {
                let signature = self.program.signature();
                all.filter(|&it| names.is_own_function(&signature[it].name, it)).collect()
            }
            Language::Rec(_) => all.collect(),
            Language::Trs(_) => Vec::new(),
        }
    }
}
