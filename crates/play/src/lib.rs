//! Games of any number of roles: move counts, UCT and matches.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
