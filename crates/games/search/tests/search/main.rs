//! The searches, against their definitions.

mod algebras;
mod depth;
mod game;
mod soundness;
mod vectors;
