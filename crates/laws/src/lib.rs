//! Which pruning an algebra allows: laws, proofs and discovery.
//!
//! [`analyse`] says which laws an algebra has, and which pruning a direct search may use.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod algebra;
mod analysis;
mod carrier;
mod falsify;
mod formula;
mod law;
mod model;
mod pruning;
mod schema;
mod tree;

pub use algebra::{Algebra, Effort, Obstacle};
pub use analysis::{Analysis, Breach, Domain, LawFinding, Mistake, Soundness, analyse};
pub use formula::{Equation, Formula, Op, Statement};
pub use law::{Class, Kind, LAW_VARIABLES, Law};
pub use lopper_prove::Verdict;
pub use pruning::Pruning;
pub use tree::Tree;
