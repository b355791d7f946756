//! The search for loops.

mod improper;
mod semiunify;
mod unfold;

pub(crate) use improper::improper_loop;
pub(crate) use unfold::{Direction, unfold};
