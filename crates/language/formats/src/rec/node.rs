//! The terms of a REC file, as they are written.

use lopper_source::Span;

/// A name with so many arguments. A term is its nodes in pre-order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node {
    pub name: Span,
    pub arity: usize,
}
