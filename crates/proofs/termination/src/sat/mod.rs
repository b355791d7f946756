//! Constraints on bits and small integers, solved by `batsat`.

mod circuit;
mod numbers;

pub(crate) use circuit::{Attempt, Bit, Circuit};
pub(crate) use numbers::{Arithmetic, Bound, Number};
