//! Termination proofs for first-order rewrite systems.
//!
//! [`prove`] searches, and [`Proof::check`] or [`Disproof::check`] replays what it has found. An answer
//! rests only on `check`, and on the definitions in `pairs`, `iterated` and `uncurry`. A fault in
//! `search`, `loops` or `encode` can lose a proof, but cannot make a wrong one pass.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod check;
mod encode;
mod iterated;
mod loops;
mod order;
mod pairs;
mod proof;
mod search;
mod text;
mod uncurry;

pub use check::Flaw;
pub use proof::{Disproof, Proof, RelativeProof};
pub use search::{Answer, Doubt, Effort, Options, prove, prove_relative};
