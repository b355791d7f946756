//! Reasoning about clauses as open terms. Nothing here refutes: a method proves, or gives up.

pub(crate) mod coverage;
pub(crate) mod critical;
mod equality;
pub(crate) mod orders;
pub(crate) mod rules;
pub(crate) mod size_change;
pub(crate) mod unify;

pub(crate) use equality::Law;
