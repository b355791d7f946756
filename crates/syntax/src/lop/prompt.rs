//! What a prompt needs of the reader: unfinished text, redefinitions, and types on their own.

use std::rc::Rc;

use lopper_source::{Diagnostics, Fallible, Source, Span};
use lopper_term::{Type, TypeSymbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{File, NotationDeclaration, TypeBody};
use super::check::{Checker, Environment, Setting};
use super::names::Scope;
use super::parse::{self, Rule};
use super::scan;
use crate::document::{Command, CommandKind};
use crate::input::Reading;

/// How far some text is from being an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// It is a term, or some declarations.
    Complete,
    /// It is complete, but ends in a declaration with no equation, rule or constructor as yet.
    Heading,
    /// More text could complete it.
    Unfinished,
    /// It has an error that no more text can mend.
    Broken,
}

/// Whether `text` starts with a declaration or a command, and not with a term.
///
/// Keywords are contextual, so `eval(e)` and `type(t)` are calls.
pub fn is_declaration(text: &str) -> bool {
    scan::tokens(text).next().is_some_and(|(offset, word)| {
        parse::starts_declaration(&text[offset..]) && !text[offset + word.len()..].starts_with('(')
    })
}

/// How many more brackets `text` opens than it closes, outside its strings and comments.
pub fn bracket_balance(text: &str) -> isize {
    scan::tokens(text).map(|(_, token)| scan::bracket(token)).sum()
}

/// The offset of the first `,` or `=` that is no part of a term.
pub(crate) fn separator(text: &str) -> Option<usize> {
    let mut depth = 0;
    let is_sign = |byte: Option<&u8>| byte.is_some_and(|byte| b"=<>!".contains(byte));
    scan::tokens(text).find_map(|(offset, token)| {
        depth += scan::bracket(token) + isize::from(token == b"let") - isize::from(token == b"in");
        let (before, after) = (&text.as_bytes()[..offset], &text.as_bytes()[offset + 1..]);
        let is_operator =
            after.starts_with(b"=") || (is_sign(before.last()) && !before.ends_with(b"|>"));
        (depth == 0 && (token == b"," || (token == b"=" && !is_operator))).then_some(offset)
    })
}

/// Whether `text` is all of a term or of some declarations, or could become so.
pub fn completeness(text: &str) -> Completeness {
    let Ok(source) = Source::new("", text) else { return Completeness::Broken };
    let text = source.text();
    let rule = if is_declaration(text) { Rule::next_declaration } else { Rule::whole_term };
    match parse::first_fault(&source, rule) {
        Some(offset) if scan::is_blank(&text[offset..]) => Completeness::Unfinished,
        Some(_) => Completeness::Broken,
        None if rule == Rule::whole_term => Completeness::Complete,
        None => {
            let file = parse::file(&source, &mut Diagnostics::default());
            let is_empty = |body: &TypeBody| matches!(body, TypeBody::Data(it) if it.is_empty());
            let bare = file.types.last().is_some_and(|it| is_empty(&it.body))
                || file.functions.last().is_some_and(|it| it.equations.is_empty())
                || file.systems.last().is_some_and(|it| it.rules.is_empty())
                || file.extensions.last().is_some_and(|it| it.equations.is_empty())
                || file.notations.last().is_some_and(NotationDeclaration::is_empty);
            if bare { Completeness::Heading } else { Completeness::Complete }
        }
    }
}

/// What some text in the syntax of a file holds.
#[derive(Clone, Debug)]
pub struct Contents {
    /// What it imports, as written.
    pub imports: Vec<String>,
    /// The names of its types, functions, systems, contexts and claims, and the word `notation`.
    pub declared: Vec<String>,
    /// Whether it has an `eval` or an `assert`.
    pub has_commands: bool,
}

impl Contents {
    pub(crate) fn of(source: &Source) -> Result<Self, Diagnostics> {
        let mut log = Diagnostics::default();
        let file = parse::file(source, &mut log);
        log.checkpoint()?;
        let systems = file.systems.iter().map(|it| it.heading);
        let headings =
            file.headings().chain(systems).chain(file.contexts.iter().map(|it| it.heading));
        let mut names: Vec<_> =
            headings.map(|it| it.name).chain(file.claims.iter().map(|it| it.name)).collect();
        names.extend(file.extensions.iter().map(|it| it.name));
        names.extend(file.notations.iter().map(|it| it.keyword));
        names.sort_by_key(|name| name.start());
        Ok(Self {
            imports: file.imports.iter().map(|it| source.slice(it.target).into()).collect(),
            declared: names.iter().map(|&name| source.slice(name).into()).collect(),
            has_commands: !file.commands.is_empty(),
        })
    }
}

/// The main file with what has been typed, as one source in which each name has one declaration.
pub(super) fn amended(main: Source, layers: Vec<Source>, log: &mut Diagnostics) -> (Source, File) {
    // On its own, so that an unfinished declaration at its end does not run into the next layer.
    let mut faults = Diagnostics::default();
    parse::file(&main, &mut faults);
    let joined = log.attempt(|| Source::joined(main.name(), layers));
    let Some(source) = joined.filter(|_| !faults.has_errors()) else {
        return (main.clone(), parse::file(&main, log));
    };
    let mut file = parse::file(&source, log);
    supersede(&source, &mut file.types, |it| it.heading.name);
    supersede(&source, &mut file.functions, |it| it.heading.name);
    supersede(&source, &mut file.systems, |it| it.heading.name);
    supersede(&source, &mut file.contexts, |it| it.heading.name);
    supersede(&source, &mut file.claims, |it| it.name);
    supersede_notation(&source, &mut file.notations);
    file.commands.retain(|command| !source.is_typed(command.term.span));
    (source, file)
}

/// A definition that is typed again replaces the one that reads the same, but for how it binds.
fn supersede_notation(source: &Source, notations: &mut [NotationDeclaration]) {
    let mut typed = FxHashSet::default();
    let mut is_last = |span: Span| {
        let is_new = !typed.contains(source.slice(span));
        typed.extend(source.is_typed(span).then(|| source.slice(span)));
        is_new
    };
    for notation in notations.iter_mut().rev() {
        for definitions in [&mut notation.terms, &mut notation.types] {
            definitions.reverse();
            definitions.retain(|it| is_last(it.head.span.to(it.spelling.template)));
            definitions.reverse();
        }
        notation.conventions.iter_mut().rev().for_each(|it| it.names.retain(|&name| is_last(name)));
    }
}

/// Keeps the last declaration of each name. Two in the file itself stay, to be reported.
fn supersede<T>(source: &Source, declarations: &mut Vec<T>, name_of: impl Fn(&T) -> Span) {
    let names = declarations.iter().map(&name_of);
    let last: FxHashMap<&str, Span> = names.map(|name| (source.slice(name), name)).collect();
    declarations.retain(|declaration| {
        let name = name_of(declaration);
        let last = last[source.slice(name)];
        name == last || !(source.is_typed(name) || source.is_typed(last))
    });
}

impl Environment<'_> {
    pub fn alike(self, source: &Source, spans: &[Span]) -> Fallible<Reading> {
        self.terms(source, spans, &Rc::default(), Checker::alike)
    }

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
