//! Games of any number of roles: move counts, UCT and matches.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod game;
mod perft;

pub use game::{Board, Choices, Game, Goal, Joint, Move, Role};
pub use perft::{Count, perft};
