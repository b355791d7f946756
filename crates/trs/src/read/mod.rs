//! Readers for the two formats of the competitions.

mod ari;
mod brackets;
mod builder;
mod legacy;

use lopper_source::{Diagnostics, Source};

pub use ari::read_ari;
pub use brackets::MAX_NESTING;
pub use builder::{RuleText, TrsFile};
pub use legacy::read_trs;

/// Reads either format, whatever the file is called. A `.trs` file starts with a section whose name
/// is in capitals.
pub fn read(source: &Source) -> Result<TrsFile, Diagnostics> {
    let first = source.text().trim_start().strip_prefix('(').unwrap_or_default().trim_start();
    if first.starts_with(|c: char| c.is_ascii_uppercase()) || first.starts_with("from") {
        read_trs(source)
    } else {
        read_ari(source)
    }
}
