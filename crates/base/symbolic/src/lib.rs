//! First-order rewrite systems, and the files that hold them.
//!
//! These are the plain systems of the literature: no rule order, no guards, no clogging. A rule
//! may have a variable as its left side, or variables that occur only on its right.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod position;
mod print;
mod read;
mod rewrite;
mod rule;
mod signature;
mod substitution;
mod term;
mod unify;
mod write;

pub use position::Position;
pub use read::{MAX_NESTING, OpenTerm, RuleText, TrsFile, comments, read, read_term};
pub use rewrite::{Rewriter, Step, may_unify};
pub use rule::{Rule, Trs};
pub use signature::{Profile, Signature, Sort};
pub use substitution::{Substitution, matches};
pub use term::{Symbol, Term, Var, View};
pub use unify::{unify, unify_all};
