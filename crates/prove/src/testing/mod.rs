//! Running a program on generated terms.

mod cases;
mod conventions;
mod enumerate;
mod generate;
mod graph;
mod judge;
mod lab;
mod shrink;

pub use cases::Effort;
pub(crate) use cases::{Template, Trial};
pub(crate) use conventions::Carriers;
pub use conventions::{Conventions, Game};
pub(crate) use generate::Generator;
pub(crate) use graph::{Bounds, Graph};
pub(crate) use judge::{Judge, Judgement, Question};
pub(crate) use lab::{Lab, Stop, within_limits};
