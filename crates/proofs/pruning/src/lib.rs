//! Which pruning an algebra allows: laws, proofs and discovery.
//!
//! [`analyse`] says which laws an algebra has, and which pruning a direct search may use.
//! [`Payoffs`] shows that a game stays where those laws hold. [`verify`] judges the rules of systems in an algebra, and [`verify_from_laws`] in all that have
//! some laws. [`discover()`] finds new rules.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod algebra;
mod analysis;
mod calculus;
mod carrier;
mod deduction;
mod discover;
mod falsify;
mod formula;
mod law;
mod model;
mod outlier;
mod payoffs;
mod proof;
mod pruning;
mod schema;
mod systems;
mod table;
mod tree;

pub use algebra::{Algebra, Effort, Obstacle};
pub use analysis::{Analysis, Breach, Domain, LawFinding, Mistake, Soundness, analyse};
pub use calculus::Calculus;
pub use discover::{Census, Discovery, Finding, MAX_DEPTH, Scope, discover, discover_in};
pub use formula::{Equation, Formula, Op, Statement};
pub use law::{Class, Kind, LAW_VARIABLES, Law};
pub use lopper_check::Verdict;
pub use payoffs::{Payoffs, Warrant};
pub use proof::{Axiom, Derivation, Lemma, Link, Proof};
pub use pruning::Pruning;
pub use systems::{
    Method, Refutation, RuleFinding, SystemFinding, Verification, verify, verify_from_laws,
};
pub use table::Table;
pub use tree::Tree;
