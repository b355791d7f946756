//! Text as the tokens of a grammar.

use std::cmp::Reverse;

use lopper_source::Span;
use rustc_hash::FxHashMap;

use crate::grammar::{Grammar, Lexeme, Terminal};
use crate::problem::Token;

/// A run of digits.
const NUMBER: &str = "NUMBER";
/// Any other run of letters and digits that is not a literal.
const NAME: &str = "NAME";
/// Text in double quotes, on one line. A backslash hides the next character.
const STRING: &str = "STRING";

/// The classes of tokens that the lexer knows.
pub(crate) const CLASSES: [&str; 3] = [NUMBER, NAME, STRING];

/// Splits texts into words, the grammar's literals, and single other characters.
pub struct Lexer<'g> {
    grammar: &'g Grammar,
    literals: FxHashMap<&'g str, Terminal>,
    /// The literals that are more than one word or sign, by first character, the longest first.
    compounds: FxHashMap<char, Vec<&'g str>>,
    number: Option<Terminal>,
    name: Option<Terminal>,
    string: Option<Terminal>,
}

impl<'g> Lexer<'g> {
    /// The lexer for a grammar.
    pub fn new(grammar: &'g Grammar) -> Self {
        let (mut literals, mut classes) = (FxHashMap::default(), FxHashMap::default());
        let mut compounds = FxHashMap::<char, Vec<&str>>::default();
        for (terminal, lexeme) in grammar.terminals() {
            match lexeme {
                Lexeme::Literal(text) => literals.insert(text.as_str(), terminal),
                Lexeme::Class(name) => classes.insert(name.as_str(), terminal),
            };
        }
        for &literal in literals.keys().filter(|it| word_or_sign(it).len() < it.len()) {
            let first = literal.chars().next().expect("it is longer than something");
            compounds.entry(first).or_default().push(literal);
        }
        compounds.values_mut().for_each(|list| list.sort_by_key(|it| Reverse(it.len())));
        let [number, name, string] = CLASSES.map(|class| classes.get(class).copied());
        Self { grammar, literals, compounds, number, name, string }
    }

    /// The tokens of a text. Blanks only part them.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
        // After a quote that is never closed, no string starts on the same line.
        let mut strings_from = 0;
        while let Some(first) = rest.chars().next() {
            let start = text.len() - rest.len();
            let mut token = self.compound(first, rest).unwrap_or_else(|| word_or_sign(rest));
            if first == '"' && self.string.is_some() && start >= strings_from {
                match string(rest) {
                    Ok(string) => token = string,
                    Err(line) => strings_from = start + line.len(),
                }
            }
            tokens.push(self.token(token, start));
            rest = rest[token.len()..].trim_start();
        }
        tokens
    }

    /// The longest compound literal that `text` starts with, and that does not end inside a word.
    fn compound(&self, first: char, text: &str) -> Option<&'g str> {
        let fits = |literal: &&str| {
            text.strip_prefix(literal).is_some_and(|after| {
                !(literal.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            })
        };
        self.compounds.get(&first)?.iter().copied().find(fits)
    }

    fn token(&self, text: &str, start: usize) -> Token {
        let literal = self.literals.get(text).copied();
        let class = if text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.number
        } else if literal.is_some() {
            None
        } else if text.starts_with(char::is_alphanumeric) {
            self.name
        } else {
            self.string.filter(|_| text.len() > 1 && text.starts_with('"'))
        };
        Token {
            span: Span::new(start, start + text.len()),
            width: text.chars().count() as u32,
            terminals: literal.into_iter().chain(class).collect(),
        }
    }

    /// A text that reads as this terminal.
    pub(crate) fn sample(&self, terminal: Terminal) -> String {
        match &self.grammar[terminal] {
            Lexeme::Literal(text) => text.clone(),
            Lexeme::Class(class) if class == NUMBER => "0".into(),
            Lexeme::Class(class) if class == STRING => self.unreserved(|it| format!("\"{it}\"")),
            Lexeme::Class(_) => self.unreserved(|it| it),
        }
    }

    /// The first of the forms of `x`, `xx` and so on that is not a literal.
    fn unreserved(&self, form: impl Fn(String) -> String) -> String {
        let mut forms = (1..).map(|length| form("x".repeat(length)));
        forms.find(|it| !self.literals.contains_key(it.as_str())).expect("literals are few")
    }

    /// Whether two tokens that end and start so might read as others if nothing parts them.
    pub(crate) fn may_fuse(&self, last: char, first: char) -> bool {
        let pair = String::from_iter([last, first]);
        pair.chars().all(char::is_alphanumeric)
            || self.compounds.values().flatten().any(|literal| literal.contains(&pair))
    }
}

/// The run of letters and digits, or else the one character, that `text` starts with.
fn word_or_sign(text: &str) -> &str {
    let word = text.len() - text.trim_start_matches(char::is_alphanumeric).len();
    &text[..word.max(text.ceil_char_boundary(1))]
}

/// The string that `text` starts with or, if it is never closed, the rest of the line.
fn string(text: &str) -> Result<&str, &str> {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        match character {
            '\n' => return Err(&text[..at]),
            '"' if !escaped => return Ok(&text[..=at]),
            _ => escaped = character == '\\' && !escaped,
        }
    }
    Err(text)
}
