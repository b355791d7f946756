//! Proofs of facts about a program's functions.
//!
//! A [`Goal`] says that a term has a value, and that the value meets some conditions. `kernel`
//! evaluates it on unknown values, one path at a time, and accepts no path that it cannot close.
//! `search` tells the kernel what it cannot find alone: why a path's arithmetic is contradictory,
//! and what a recursive function promises. Those hints are the [`Proof`], and the kernel replays
//! them with no search at hand before [`Prover::prove`] reports one.
//!
//! [`Ranges`] answers a looser question, with no need for a function to end or to have a value:
//! between which bounds the integers in a result lie.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod goal;
mod kernel;
mod ranges;
mod search;
#[cfg(test)]
mod tests;

pub use goal::{Condition, Goal, Measure, Predicate};
pub use kernel::Proof;
pub use ranges::{Range, Ranges, Reach};
pub use search::{Effort, Outcome, Prover};
