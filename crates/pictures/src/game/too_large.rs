//! Why a game tree cannot be drawn.

use std::fmt;

use super::tree::{MAX_CHILDREN, MAX_DEPTH, MAX_KEPT};
use crate::text::grouped;

/// Why a game cannot be drawn, even folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    /// A position has too many moves.
    Wide,
    /// A line of play is too long.
    Deep,
    /// One term holds too much of the tree.
    Term,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, most, unit) = match self {
            Self::Wide => ("a position has", MAX_CHILDREN, "moves"),
            Self::Deep => ("a line of play has", MAX_DEPTH, "moves"),
            Self::Term => ("one term holds", MAX_KEPT, "nodes"),
        };
        write!(f, "{subject} more than {} {unit}", grouped(most as u64))
    }
}
