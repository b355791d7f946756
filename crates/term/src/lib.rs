//! Lopper's typed term layer: symbols, types, substitutions, unification and reconstruction.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod builtin;
mod forms;
mod signature;
mod types;

pub use builtin::Builtin;
pub use forms::{
    CONS, FALSE, NIL, TRUE, as_bool, as_cons, as_unknown, boolean, cons, list, nil, special,
    unknown,
};
pub use signature::{Role, Signature, SignatureFull, SymbolInfo, TypeInfo};
pub use types::{Type, TypeHead, TypeSymbol, TypeVar};
