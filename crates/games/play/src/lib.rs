//! Games of any number of roles: move counts, UCT and matches.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod game;
mod lookahead;
mod perft;
mod playout;
mod regret;
mod standings;
mod uct;

pub use game::{Board, Choices, Game, Goal, Joint, Move, Role};
pub use lookahead::{Goals, Lookahead};
pub use perft::{Count, perft};
pub use playout::{Effort, Halt, MAX_MOVES, Simulator, goals};
pub use standings::Standing;
pub use uct::Uct;
