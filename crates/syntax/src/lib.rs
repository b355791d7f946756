//! Text in and out: Lopper's readers, elaborator, printer and diagnostics.
//!
//! [`load`] reads a `.lop` file, a REC specification or a JSON tree into a [`Document`]. Nothing
//! here prints: messages and terms go to strings and writers.
//!
//! ```
//! use lopper_syntax::{Options, load_text};
//!
//! let document = load_text("boxes.lop", "data Box(a) = Box(a)", &Options::default())?;
//! let query = document.query("-e", "map(Box, [?x, 2])", None)?;
//! assert_eq!(document.printer().show_type(&query.ty), "List(Box(Int))");
//! # Ok::<(), lopper_syntax::Diagnostics>(())
//! ```
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod bundled;
mod convert;
mod document;
mod gdl;
mod input;
mod json_tree;
mod lop;
mod overlay;
mod precedence;
mod print;
mod rec;
mod trs;
mod typeset;

pub use bundled::Bundled;
pub use convert::{Target, Translation};
pub use document::{
    Agenda, Command, CommandKind, Document, Filled, Format, Options, load, load_text,
};
pub use input::{Input, Reading};
pub use lop::{
    Calculus, Completeness, Contents, GameNames, Namespaces, bracket_balance, completeness,
    is_declaration,
};
pub use lopper_source::Diagnostics;
pub use lopper_source::wording::did_you_mean;
pub use overlay::Overlay;
pub use print::{Excerpt, Focus, Printer, Viewport, wrap};
pub use typeset::{Latex, Typesetter};
