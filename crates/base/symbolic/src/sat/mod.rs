//! Constraints on bits and small integers, solved by `batsat`.

mod circuit;
mod numbers;

pub use circuit::{Attempt, Bit, Circuit};
pub use numbers::{Arithmetic, Bound, Number};
