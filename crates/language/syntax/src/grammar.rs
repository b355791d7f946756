//! The parser that pest makes of the grammar, and its `Rule`s.

use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/lopper.pest"]
pub(crate) struct Grammar;

/// Whether `text` starts with a word that can start a declaration.
pub(crate) fn starts_declaration(text: &str) -> bool {
    Grammar::parse(Rule::declaration_start, &text[..text.ceil_char_boundary(16)]).is_ok()
}
