//! Reasoning about clauses as open terms. Nothing here refutes: a method proves, or gives up.

pub(crate) mod coverage;
pub(crate) mod critical;
mod equality;
pub(crate) mod orders;
mod plain;
pub(crate) mod provers;
pub(crate) mod recursion;
mod simulation;
pub(crate) mod size_change;

pub(crate) use equality::Law;
