//! The game of a GDL rule sheet.

mod meaning;
mod search;
mod unchanged;

pub use self::meaning::Meaning;
pub use self::search::{admit, search};
pub use self::unchanged::{for_moves, for_values};
