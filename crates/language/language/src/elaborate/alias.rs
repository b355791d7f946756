//! Type aliases, while they are expanded and afterwards.

use lopper_signature::Type;
use lopper_source::{Source, Span};
use lopper_syntax::ast::Node;

use super::modules::ModuleId;

pub(super) struct Alias<'a> {
    pub arity: usize,
    pub expansion: Expansion<'a>,
}

#[derive(Clone)]
pub(super) enum Expansion<'a> {
    Pending { module: ModuleId, source: &'a Source, params: &'a [Span], body: &'a Node },
    Underway,
    Done(Type),
    Faulty,
}

/// An alias of a program that has been checked.
#[derive(Debug)]
pub(super) struct Expanded {
    arity: usize,
    body: Option<Type>,
}

impl From<Alias<'_>> for Expanded {
    fn from(Alias { arity, expansion }: Alias<'_>) -> Self {
        Self { arity, body: if let Expansion::Done(body) = expansion { Some(body) } else { None } }
    }
}

impl From<&Expanded> for Alias<'_> {
    fn from(Expanded { arity, body }: &Expanded) -> Self {
        Self { arity: *arity, expansion: body.clone().map_or(Expansion::Faulty, Expansion::Done) }
    }
}
