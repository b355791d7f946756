//! From the trees of `.lop` files to a checked program, and from terms back to text.
//!
//! It runs no rule itself: the preferences of notation go to the caller's [`Evaluator`]. Nothing
//! here prints: messages and terms go to strings and writers.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod agenda;
mod bundled;
mod elaborate;
mod evaluator;
mod input;
mod loaded;
mod operators;
mod options;
mod origin;
mod overlay;
mod print;
mod typeset;

pub use agenda::{Agenda, Command, Filled};
pub use bundled::Bundled;
pub use elaborate::{Calculus, Checked, Environment, GameNames, Names, Namespaces, integer};
pub use evaluator::{Call, Evaluator};
pub use input::{Input, Reading};
pub use loaded::Loaded;
pub use options::Options;
pub use origin::Origin;
pub use overlay::Overlay;
pub use print::{Constants, Excerpt, Focus, Printer, Viewport, wrap};
pub use typeset::{Latex, Typesetter};
