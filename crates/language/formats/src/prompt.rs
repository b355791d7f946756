//! What a document makes of the text that is typed at a prompt.

use lopper_heap::Symbol;
use lopper_language::{Command, Input, Namespaces, Reading};
use lopper_signature::{Role, Type, TypeSymbol, Typing};
use lopper_source::Diagnostics;

use crate::document::{Document, Language};

impl Document {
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
