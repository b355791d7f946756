//! Goal-directed evaluation of rules, with tables. Both reasoners are built on it.

mod order;
mod plan;
mod planner;
mod solver;
mod store;

pub(crate) use self::order::Purpose;
pub(crate) use self::plan::{Body, Plan, ProcedureId};
pub(crate) use self::planner::{Planner, Unbound};
pub(crate) use self::solver::Solver;
