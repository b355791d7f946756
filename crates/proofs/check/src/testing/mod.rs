//! Running a program on generated terms.

mod cases;
mod conventions;
mod enumerate;
mod generate;
mod graph;
mod judge;
mod lab;
mod sampler;
mod shrink;
mod template;

pub use cases::Effort;
pub(crate) use cases::Trial;
pub(crate) use conventions::Carriers;
pub use conventions::{Conventions, Game};
pub(crate) use generate::Generator;
pub(crate) use graph::{Bounds, Graph};
pub(crate) use judge::{Judge, Judgement, Question};
pub use lab::{Lab, Stop, in_lab, within_limits};
pub use sampler::{Case, Sampler, Tally, simplest_first};
pub(crate) use template::Template;
