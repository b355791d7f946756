//! Lopper's equations and rules as decision trees, ready for a back end.
//!
//! A [`Lowerer`] turns one [`Unit`] at a time into a [`Plan`], in three passes:
//!
//! 1. `matrix`, `attempt`, `expr`, `table` and `tail` build the tree and the right sides;
//! 2. `liveness` finds where each value is last used;
//! 3. `counting` adds the reference counting, after the conventions that `ownership` infers.
//!
//! A plan handles constructors and small integers. For all else it makes a [`Request`].
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod attempt;
mod builder;
mod counting;
mod expr;
mod fork;
mod liveness;
mod lowerer;
mod matrix;
mod ownership;
mod plan;
mod request;
mod table;
mod tail;
mod weight;

pub use fork::{Fork, Prong};
pub use lowerer::{Lowerer, Matches, Settings, Unit, UnitId};
pub use plan::{
    Accumulator, Block, Case, Exit, Label, Op, Plan, Repeat, Step, Stride, Test, Value, Wrap,
};
pub use request::{Request, Signal};
pub use table::{Axis, Entry, Table};
