//! Lopper's checked functions and systems, with names resolved.
//!
//! A [`Program`] holds no heap terms, so threads can share it.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod expr;
mod program;
mod rules;

pub use expr::{Expr, Literal, Pattern, Var};
pub use program::{Program, RuleId, SystemId};
pub use rules::{Caching, Clause, Function, Guard, Query, Rule, System};
