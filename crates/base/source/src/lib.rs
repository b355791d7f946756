//! Source text and diagnostics, for all of Lopper's readers.
//!
//! Every file is read through [`Source`], which is why all formats take the same encodings and
//! line ends, and have the same limit on size.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod comments;
mod decode;
mod diagnostic;
mod format;
pub mod parsing;
mod read;
mod source;
pub mod wording;

pub use comments::{Comments, line_comments, quotation};
pub use diagnostic::{Diagnostic, Diagnostics, Fallible, Severity};
pub use format::Format;
pub use read::MAX_BYTES;
pub use source::{Location, Source, Span};
