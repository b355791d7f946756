//! What a prompt needs of the reader: terms and commands on their own.

use std::rc::Rc;

use lopper_signature::{Type, TypeSymbol};
use lopper_source::{Diagnostics, Fallible, Source, Span};
use lopper_syntax::ast::CommandKind;
use lopper_syntax::{Contents, parse, separator};

use super::check::{Checker, Setting};
use super::environment::Environment;
use super::namespace::Scope;
use crate::agenda::Command;
use crate::input::{Input, Reading};

impl Environment<'_> {
    /// The terms at `spans`, which have one type and share their unknowns.
    pub fn alike(self, source: &Source, spans: &[Span]) -> Fallible<Reading> {
        self.terms(source, spans, &Rc::default(), Checker::alike)
    }

    /// The `eval` and `assert` commands of `source`, which has the syntax of a file.
    pub fn commands(self, source: &Source) -> Result<Vec<Command>, Diagnostics> {
        let (mut log, bool) = (Diagnostics::default(), Type::constant(TypeSymbol::BOOL));
        let mut commands = Vec::new();
        for command in parse::file(source, &mut log).commands {
            let (kind, location) = (command.kind, source.at(command.term.span));
            let expected = (kind == CommandKind::Assert).then_some(&bool);
            let checker = Checker::new(self, source, Scope::CommandLine, Setting::Command);
            let query = log.attempt(|| {
                checker.settle(|it| it.query(&command.term, expected, &mut Vec::new()))
            });
            commands.extend(query.map(|query| Command { kind, query, location }));
        }
        log.checkpoint().map(|()| commands)
    }
}

impl Input {
    /// What it declares, if it has the syntax of a file.
    pub fn contents(&self) -> Result<Contents, Diagnostics> {
        Contents::of(&self.location.source)
    }

    /// The parts before and after the first `=` or `,` that belongs to no term.
    pub fn sides(&self) -> Option<[Self; 2]> {
        let (text, at) = (self.text(), separator(self.text())?);
        Some([self.part(0..at), self.part(at + 1..text.len())])
    }
}
