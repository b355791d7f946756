//! Limits on time, steps and memory, and stacks that fit deep terms.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod budget;
mod ceiling;
mod children;
mod stack;

pub use budget::{Budget, Interrupt, Limit, Limits, Mebibytes, nearby_ceiling, resident_bytes};
pub use ceiling::{Ceiling, Room};
pub use children::Children;
pub use stack::{deep, remaining_stack, stack_ceiling, with_deep_stack};
