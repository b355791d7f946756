//! Writes a document in another language.

mod clogging;
mod first_order;
mod lop;
mod maude;

use lopper_source::Fallible;
use lopper_term::{Signature, Type, TypeSymbol};

pub use self::first_order::Translation;
pub(crate) use self::first_order::{first_order_part, laws};
use crate::document::Document;

/// A language to convert a REC document to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A `.lop` file, with an `eval` for each term.
    Lop,
    /// A Maude functional module, with a `red` for each term.
    Maude,
}

pub(crate) fn convert(document: &Document, title: &str, to: Target) -> Fallible<String> {
    match to {
        Target::Lop => lop::convert(document, title),
        Target::Maude => Ok(maude::convert(document, title)),
    }
}

/// The sorts of a REC document: all types but the built-in ones.
fn sorts(signature: &Signature) -> impl Iterator<Item = TypeSymbol> + use<> {
    signature.types().filter(|&data| data > TypeSymbol::LIST)
}

/// The sort that a type of a REC document is.
fn sort_of(ty: &Type) -> TypeSymbol {
    ty.symbol().expect("REC has only sorts")
}
