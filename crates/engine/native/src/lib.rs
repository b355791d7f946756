//! Lopper's decision trees as machine code, by way of Cranelift.
//!
//! [`Native`] compiles plans and runs them. Compiled code allocates on this thread's heap, and
//! hands each [`lopper_lower::Request`] to a [`Host`].
//!
//! Internal to Lopper: the `lopper` crate is the public API.

#![allow(unsafe_code)]

mod arithmetic;
mod cells;
mod emit;
mod module;
mod runtime;
mod statics;
mod stubs;
mod switch;
mod table;

pub use module::{Entry, Gate, Native, Route};
pub use runtime::{Host, Registers};
