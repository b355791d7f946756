//! The reader for Lopper's own language.
//!
//! It works in phases, each over all files: parsing, declaring names and types, checking bodies.

mod ast;
mod check;
mod claims;
mod contexts;
mod declare;
mod expr;
mod game;
mod literal;
mod modules;
mod names;
mod parse;
mod pattern;
mod plain;
mod prompt;
mod requirements;
mod scan;
mod syntax_error;
mod systems;
mod tree;
mod types;

use lopper_program::{Expr, Function, Program, Query, System};
use lopper_source::{Diagnostics, Fallible, Location, Source, Span};
use lopper_term::{Signature, Type, TypeSymbol};

pub(crate) use self::check::Environment;
use self::check::{Checker, Setting};
use self::declare::{Declared, Pending};
pub use self::game::{Calculus, GameNames};
pub(crate) use self::literal::integer;
use self::modules::Modules;
pub(crate) use self::modules::Origin;
pub(crate) use self::names::Names;
pub use self::names::Namespaces;
use self::names::Scope;
pub(crate) use self::parse::is_identifier;
pub(crate) use self::prompt::separator;
pub use self::prompt::{Completeness, Contents, bracket_balance, completeness, is_declaration};
pub(crate) use self::scan::string_length;
use crate::document::{Agenda, Command, CommandKind, Document, Format, Language, Options};
use crate::print::Printer;

/// A checked program, to which a reader of data may still add equations.
pub(crate) struct Checked {
    signature: Signature,
    names: Names,
    printer: Printer,
    pub functions: Vec<Function>,
    systems: Vec<System>,
    commands: Vec<Command>,
    agenda: Agenda,
    warnings: Diagnostics,
}

impl Checked {
    /// Loads `main` with all that it needs. `fallback` is the algebra to add if there is none.
    pub fn load(
        main: (Origin, Source),
        options: &Options,
        fallback: Option<&str>,
    ) -> Result<Self, Diagnostics> {
        let mut log = Diagnostics::default();
        let modules = Modules::load(main, options, fallback, &mut log);
        let modules = log.attempt(|| modules);
        log.checkpoint()?;
        let modules = modules.expect("there was no error");
        let Declared { signature, names, printer, functions, binders } =
            declare::declare(&modules, &mut log)?;
        let env = Environment { signature: &signature, names: &names, printer: &printer };
        let is_own =
            |it: &&Pending| it.module == modules.main || !names.files.is_bundled(it.module);
        let own = functions.iter().filter(is_own);
        let own = own.map(|it| (it.symbol, it.declaration.heading.private)).collect();
        let mut functions: Vec<_> =
            functions.iter().map(|it| function(it, &modules, env, &mut log)).collect();
        functions.extend(contexts::check_all(&modules, env, &mut log));
        let systems = systems::check_all(&modules, env, &mut log);
        let claims = claims::check_all(&modules, binders, &systems, env, &mut log);
        let agenda = Agenda { functions: own, claims, filled: modules.filled };
        let commands = commands(&modules, env, &mut log);
        log.checkpoint()?;
        Ok(Self { signature, names, printer, functions, systems, commands, agenda, warnings: log })
    }

    pub fn environment(&self) -> Environment<'_> {
        Environment { signature: &self.signature, names: &self.names, printer: &self.printer }
    }

    pub fn into_document(self, name: &str, format: Format) -> Document {
        Document {
            name: name.into(),
            format,
            program: Program::new(self.signature, self.functions, self.systems).into(),
            commands: self.commands,
            agenda: self.agenda,
            warnings: self.warnings,
            printer: self.printer,
            language: Language::Lop(self.names.into()),
        }
    }
}

fn function(
    pending: &Pending,
    modules: &Modules,
    env: Environment,
    log: &mut Diagnostics,
) -> Function {
    let Pending { module, symbol, declaration, ref type_variables } = *pending;
    let source = &modules.all[module.0].source;
    let check = |clause| {
        let checker = Checker::new(env, source, Scope::File(module), Setting::Equation);
        log.attempt_warning(|log| checker.equation(symbol, type_variables, clause, log))
    };
    let equations = declaration.equations.iter().filter_map(check).collect();
    Function { symbol, equations, caching: declaration.caching }
}

/// Checks the commands of every file, and keeps those of the main one.
fn commands(modules: &Modules, env: Environment, log: &mut Diagnostics) -> Vec<Command> {
    let (mut commands, bool) = (Vec::new(), Type::constant(TypeSymbol::BOOL));
    for (id, module) in modules.iter() {
        for &ast::Command { kind, ref term } in &module.file.commands {
            let checker = Checker::new(env, &module.source, Scope::File(id), Setting::Command);
            let expected = (kind == CommandKind::Assert).then_some(&bool);
            let query = log.attempt(|| match checker.query(term, expected, &mut Vec::new()) {
                // A command that no longer fits is no reason to refuse a redefinition.
                Err(error) if module.source.is_joined() => {
                    Err(error.into_warning().note("this command is left out"))
                }
                checked => checked,
            });
            if let Some(query) = query.filter(|_| id == modules.main) {
                commands.push(Command { kind, query, location: module.source.at(term.span) });
            }
        }
    }
    commands
}

impl Environment<'_> {
    /// The term that is all of a location, in the scope of the command line.
    pub fn query(
        self,
        Location { source, span }: &Location,
        expected: Option<&Type>,
    ) -> Fallible<Query> {
        let term = parse::term(source, *span)?;
        let checker = Checker::new(self, source, Scope::CommandLine, Setting::Command);
        checker.query(&term, expected, &mut Vec::new())
    }

    /// A term without unknowns, to be part of a clause that has `variables` so far.
    pub fn datum(
        self,
        source: &Source,
        span: Span,
        expected: &Type,
        variables: &mut Vec<Box<str>>,
    ) -> Fallible<Expr> {
        let checker = Checker::new(self, source, Scope::CommandLine, Setting::Datum);
        Ok(checker.query(&parse::term(source, span)?, Some(expected), variables)?.expr)
    }
}
