//! First-order rewrite systems, and the files that hold them.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
