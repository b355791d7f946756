//! Rule sheets in the Game Description Language, as games.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
