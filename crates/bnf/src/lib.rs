//! Least wrong parses, for grammars in BNF.
//!
//! Internal to Lopper: the `lopper` crate is the public API.
