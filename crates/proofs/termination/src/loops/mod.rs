//! The search for endless reductions.

mod families;
mod improper;
mod recur;
mod semiunify;
mod unfold;

pub(crate) use improper::improper_loop;
pub(crate) use recur::recur;
pub(crate) use unfold::{Tactic, unfold};
