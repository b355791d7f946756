//! The reader for Lopper's own language.
//!
//! It works in phases, each over all files: parsing, declaring names and types, checking bodies.

mod alias;
mod amend;
mod bare;
mod check;
mod claims;
mod contexts;
mod declare;
mod environment;
mod functions;
mod game;
mod head;
mod literal;
mod meta;
mod modules;
mod names;
mod namespace;
mod notation;
mod notation_table;
mod prompt;
mod requirements;
mod systems;
mod types;

use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_program::{Expr, Function, Program, Query, System};
use lopper_signature::{Signature, Type, TypeSymbol};
use lopper_source::{Diagnostics, Fallible, Location, Source, Span};
use lopper_syntax::ast::{self, CommandKind};
use lopper_syntax::parse;

use self::check::{Checker, Setting, check_contexts};
use self::declare::Declared;
pub use self::environment::Environment;
use self::functions::Functions;
pub use self::game::{Calculus, GameNames};
pub use self::literal::integer;
use self::modules::Modules;
pub use self::names::{Names, Namespaces};
use self::namespace::Scope;
pub(crate) use self::notation::{connective, let_in, plain, plug};
use crate::agenda::{Agenda, Command};
use crate::loaded::Loaded;
use crate::options::Options;
use crate::origin::Origin;
use crate::print::Printer;

/// A checked program, to which a reader of data may still add equations.
pub struct Checked {
    signature: Signature,
    names: Names,
    printer: Printer,
    /// Every function that is declared.
    pub functions: Vec<Function>,
    handlers: Vec<(Symbol, Symbol)>,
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
        let declared = Functions { modules: &modules, env, pending: &functions };
        if names.notations.has_preferences() {
            let mut functions = declared.check(&mut Diagnostics::default());
            functions.extend(check_contexts(&modules, env, &mut Diagnostics::default()));
            let program = Program::new(signature.clone(), functions, vec![]);
            names.notations.staged.get_or_init(|| (program, options.evaluator.clone()));
        }
        let (own, mut functions) = (declared.own(), declared.check(&mut log));
        let handlers = declared.handlers(&mut functions, &mut log);
        functions.extend(check_contexts(&modules, env, &mut log));
        let systems = systems::check_all(&modules, env, &mut log);
        let (claim_types, binders) = binders.into_iter().unzip();
        let claims = claims::check_all(&modules, binders, &systems, env, &mut log);
        let paths = modules.all.iter().filter_map(|module| match &module.origin {
            Origin::Path(path) => Some(path.clone()),
            Origin::Bundled(_) => None,
        });
        let claim_names = (modules.all.iter())
            .flat_map(|module| module.file.claims.iter().map(|it| module.source.at(it.name)))
            .collect();
        let agenda = Agenda {
            functions: own,
            claims,
            claim_names,
            claim_types,
            filled: modules.filled,
            paths: paths.collect(),
        };
        let commands = commands(&modules, env, &mut log);
        log.checkpoint()?;
        Ok(Self {
            signature,
            names,
            printer,
            functions,
            handlers,
            systems,
            commands,
            agenda,
            warnings: log,
        })
    }

    /// What it has declared.
    pub fn environment(&self) -> Environment<'_> {
        Environment { signature: &self.signature, names: &self.names, printer: &self.printer }
    }

    /// The program as it now stands.
    pub fn finish(self) -> Loaded<Box<Names>> {
        Loaded {
            program: Program::new(self.signature, self.functions, self.systems)
                .with_handlers(self.handlers),
            commands: self.commands,
            agenda: self.agenda,
            warnings: self.warnings,
            printer: self.printer,
            names: self.names.into(),
        }
    }
}

/// Checks the commands of every file, and keeps those of the main one.
fn commands(modules: &Modules, env: Environment, log: &mut Diagnostics) -> Vec<Command> {
    let (mut commands, bool) = (Vec::new(), Type::constant(TypeSymbol::BOOL));
    for (id, module) in modules.iter() {
        for &ast::Command { kind, ref term } in &module.file.commands {
            let checker = Checker::new(env, &module.source, Scope::File(id), Setting::Command);
            let expected = (kind == CommandKind::Assert).then_some(&bool);
            let query = log.attempt(|| {
                match checker.settle(|it| it.query(term, expected, &mut Vec::new())) {
                    // A command that no longer fits is no reason to refuse a redefinition.
                    Err(error) if module.source.is_joined() => {
                        Err(error.into_warning().note("this command is left out"))
                    }
                    checked => checked,
                }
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
        self.terms(source, &[*span], &Rc::default(), |checker, terms| {
            checker.query(&terms[0], expected, &mut Vec::new())
        })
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
        let term = parse::term(source, span)?;
        Ok(checker.settle(|it| it.query(&term, Some(expected), variables))?.expr)
    }
}
