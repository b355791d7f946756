//! Which pruning an algebra allows: laws, proofs and discovery.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
