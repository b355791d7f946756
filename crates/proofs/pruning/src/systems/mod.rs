//! Whether the rules of a system keep the value of the whole term.
//!
//! The value of a term depends only on those of its parts. So a rule keeps it in every context if
//! and only if it does at the root, and each rule can be judged alone.

mod contexts;
mod definition;
mod exhibit;
mod finding;
mod given_algebra;
mod given_laws;
mod reading;

pub use finding::{Method, Refutation, RuleFinding, SystemFinding};
pub use given_algebra::{Verification, verify};
pub use given_laws::verify_from_laws;
