//! Systems as step relations.

mod explore;
mod innermost;
mod misses;
mod reach;
mod relation;
mod stepper;
mod strategy;
mod survey;
mod watchers;

pub use explore::{Exploration, Successors};
pub use misses::{Site, Sites};
pub use relation::Relation;
pub use stepper::Stepper;
pub use strategy::{Chooser, Reducer, Strategy};
pub use survey::{Clog, Redex, Survey};
