//! Games written in rules.
//!
//! [`solve`] evaluates one by executing the game calculus. [`GameArena`] and [`GameAlgebra`] offer
//! its functions to the direct searches of `lopper_search`.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod algebra;
mod arena;
mod fault;
mod fingerprint;
mod reduction;
mod shortcut;

pub use algebra::GameAlgebra;
pub use arena::GameArena;
pub use fault::{Fault, FaultKind};
pub use reduction::{Ending, solve, solve_by};
pub use shortcut::is_min_max;
