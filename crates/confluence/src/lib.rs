//! Confluence proofs and completion for first-order rewrite systems.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
