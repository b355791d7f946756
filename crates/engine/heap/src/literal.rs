//! What the cell of a large integer or a string owns, outside the heap.

use dashu_int::IBig;

#[derive(PartialEq, Hash)]
pub(crate) enum Literal {
    Int(IBig),
    Str(Box<str>),
}
