//! From the text of a `.lop` file to its tree. It knows no names, types or other files.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

pub mod ast;
mod grammar;
pub mod identifier;
mod operator;
pub mod parse;
mod plain;
mod prompt;
mod scan;
mod strings;
mod syntax_error;
mod tree;

pub use operator::{Operator, Precedence};
pub use prompt::{
    Completeness, Contents, bracket_balance, completeness, is_declaration, separator,
};
pub use scan::{comments, has_backticks};
pub use strings::string_length;
pub use syntax_error::unclosed_string;
