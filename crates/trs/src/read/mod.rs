//! Readers for the two formats of the competitions.

mod ari;
mod brackets;
mod builder;
mod legacy;

use lopper_source::{Diagnostics, Fallible, Location, Source};

pub use brackets::MAX_NESTING;
pub use builder::{OpenTerm, RuleText, TrsFile};

use crate::signature::Signature;

/// Reads either format, whatever the file is called. A `.trs` file starts with a section whose name
/// is in capitals.
pub fn read(source: &Source) -> Result<TrsFile, Diagnostics> {
    let first = source.text().trim_start().strip_prefix('(').unwrap_or_default().trim_start();
    if first.starts_with(|c: char| c.is_ascii_uppercase()) || first.starts_with("from") {
        legacy::read_trs(source)
    } else {
        ari::read_ari(source)
    }
}

/// Reads a term in the syntax of either format. A name that is not a symbol is a variable.
pub fn read_term(at: &Location, signature: &Signature) -> Fallible<OpenTerm> {
    if at.source.slice(at.span).trim_start().starts_with('(') {
        ari::read_term(at, signature)
    } else {
        legacy::read_term(at, signature)
    }
}
