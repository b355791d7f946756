//! Pruned searches over any arena and algebra.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
