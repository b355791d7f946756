//! The library: a few types of its own in front of the internal crates.

mod check;
mod error;
mod limits;
mod program;
mod solve;
mod system;
mod term;

pub use self::check::{Finding, Report, Verdict};
pub use self::error::{Error, ErrorKind};
pub use self::limits::Limits;
pub use self::program::{Loader, Program};
pub use self::solve::Solution;
pub use self::system::{Graph, Step, System};
pub use self::term::Term;
