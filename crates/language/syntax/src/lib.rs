//! Text in and out: Lopper's readers, elaborator, printer and diagnostics.
//!
//! [`load()`] reads a `.lop` file, a REC specification or a JSON tree into a [`Document`]. Nothing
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

mod agenda;
mod bundled;
mod convert;
mod document;
mod gdl;
mod input;
mod json_tree;
mod load;
mod loaded;
mod lop;
mod options;
mod origin;
mod overlay;
mod precedence;
mod print;
mod prompt;
mod rec;
mod strings;
mod trs;
mod typeset;

pub use agenda::{Agenda, Command, CommandKind, Filled};
pub use bundled::Bundled;
pub use convert::{Target, Translation};
pub use document::Document;
pub use input::{Input, Reading};
pub use load::{load, load_text};
pub use lop::{
    Calculus, Completeness, Contents, GameNames, Namespaces, bracket_balance, comments,
    completeness, is_declaration,
};
pub use lopper_source::wording::did_you_mean;
pub use lopper_source::{Diagnostics, Format};
pub use options::Options;
pub use overlay::Overlay;
pub use print::{Excerpt, Focus, Printer, Viewport, wrap};
pub use typeset::{Latex, Typesetter};
