//! Systems as step relations.

mod explore;
mod reach;
mod relation;
mod sorts;
mod stepper;
mod survey;
mod watchers;

pub use explore::Exploration;
pub use relation::Relation;
pub use stepper::Stepper;
pub use survey::{Clog, Redex, Survey};
