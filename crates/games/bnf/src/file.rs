//! A grammar that is ready to parse with.

use lopper_source::Diagnostics;

use crate::grammar::{Grammar, Nonterminal};
use crate::pattern::{Pattern, Patterns};

/// A grammar that was read from a file. Its start symbol derives some text.
#[derive(Debug)]
pub struct GrammarFile {
    /// The grammar.
    pub grammar: Grammar,
    /// The start symbol.
    pub start: Nonterminal,
    /// What is allowed, but likely a mistake, and what could be read in two ways.
    pub warnings: Diagnostics,
    pub(crate) lexicon: Lexicon,
}

impl GrammarFile {
    /// Whether each character is a token.
    pub fn is_of_characters(&self) -> bool {
        self.lexicon.units == Units::Characters
    }
}

/// How the terminals are spelled.
#[derive(Debug)]
pub(crate) struct Lexicon {
    pub patterns: Patterns,
    /// One for each terminal.
    pub entries: Vec<Entry>,
    /// What may stand between tokens.
    pub skip: Pattern,
    pub units: Units,
    /// Whether no token ends inside a word, since `NAME` or `NUMBER` stands for words.
    pub keeps_words: bool,
    /// Whether it tells a carriage return from a line feed.
    pub tells_line_ends: bool,
    /// Whether it names U+FEFF itself, and not only as one of a range.
    pub names_mark: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub pattern: Pattern,
    /// Whether a text that is a literal of the grammar is not this too.
    pub yields: bool,
    /// Whether it is a token only where the text ends.
    pub is_last: bool,
}

impl Entry {
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, yields: false, is_last: false }
    }
}

/// How a text is cut into tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Units {
    Characters,
    /// By the longest match, as lex does.
    Declared,
    /// In any way that makes the text valid, since the grammar does not say what its tokens are.
    Inferred,
}
