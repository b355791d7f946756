//! The game of a GDL rule sheet.

mod search;
mod unchanged;

pub use self::search::{admit, search};
pub use self::unchanged::{for_moves, for_values};
