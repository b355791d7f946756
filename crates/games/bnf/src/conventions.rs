//! What people mean by the names that they give no rule, and by the names of their rules.

use crate::characters::is_wordy;
use crate::syntax::Builtin;

/// What a token is usually taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Builtin(Builtin),
    Literal(&'static str),
    /// A regular expression, and the same in words.
    Regex(&'static str, &'static str),
    End,
}

const NUMBER: Meaning = Meaning::Builtin(Builtin::Number);
const FRACTION: Meaning = Meaning::Regex(r"[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?", "a decimal fraction");

/// By their letters alone, in lower case.
const CLASSES: [(&str, Meaning); 6] = [
    ("num number numeral integer intlit intliteral intconst integerliteral iconst", NUMBER),
    ("id ident identifier name varname variable", Meaning::Builtin(Builtin::Name)),
    (
        "str string strlit stringlit stringliteral stringconst sconst",
        Meaning::Builtin(Builtin::String),
    ),
    ("floatlit floatliteral floatconst fconst", FRACTION),
    ("eol nl newline linefeed endofline", Meaning::Literal("\n")),
    ("eof yyeof endoffile endofinput endmarker", Meaning::End),
];

const SIGNS: [(&str, &str); 20] = [
    ("plus", "+"),
    ("minus", "-"),
    ("star times mul mult multiply asterisk", "*"),
    ("slash divide", "/"),
    ("percent", "%"),
    ("caret", "^"),
    ("lparen lpar leftparen openparen", "("),
    ("rparen rpar rightparen closeparen", ")"),
    ("lbracket lbrack leftbracket", "["),
    ("rbracket rbrack rightbracket", "]"),
    ("lbrace lcurly leftbrace", "{"),
    ("rbrace rcurly rightbrace", "}"),
    ("comma", ","),
    ("semi semicolon", ";"),
    ("colon", ":"),
    ("dot period", "."),
    ("lt", "<"),
    ("gt", ">"),
    ("le leq", "<="),
    ("ge geq", ">="),
];

/// What ISO's special sequences usually say, by their letters alone.
const PHRASES: [(&str, Meaning); 7] = [
    (
        "any anychar anycharacter allcharacters anyunicodecharacter",
        Meaning::Regex("(?s).", "any character"),
    ),
    (
        "allvisiblecharacters anyvisiblecharacter anyprintablecharacter allprintablecharacters",
        Meaning::Regex(r"\P{Cc}", "any character but a control"),
    ),
    ("whitespace whitespacecharacter", Meaning::Regex(r"\s", "a blank")),
    ("whitespacecharacters", Meaning::Regex(r"\s+", "a run of blanks")),
    ("space", Meaning::Literal(" ")),
    ("tab horizontaltab", Meaning::Literal("\t")),
    ("carriagereturn", Meaning::Literal("\r")),
];

fn letters(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    let key = letters(name);
    table.iter().find(|(names, _)| names.split(' ').any(|it| it == key)).map(|&(_, it)| it)
}

/// A token's name without the mark that keeps it apart from the names of C.
pub fn stem(name: &str) -> &str {
    let prefixes = ["T_", "TK_", "TOK_", "TOKEN_", "KW_", "K_"];
    let stem = prefixes.iter().find_map(|it| name.strip_prefix(it));
    let stem = stem.or_else(|| name.strip_prefix('t').filter(|it| is_capitals(it)));
    stem.filter(|it| !it.is_empty()).unwrap_or(name)
}

pub fn token(name: &str) -> Option<Meaning> {
    look_up(&CLASSES, stem(name)).or_else(|| look_up(&SIGNS, stem(name)).map(Meaning::Literal))
}

/// Whether a name is taken for a token even if nothing declares it.
pub fn is_token(name: &str) -> bool {
    token(name).is_some_and(|it| is_capitals(name) || it == Meaning::End)
}

pub fn prose(words: &str) -> Option<Meaning> {
    look_up(&PHRASES, words).or_else(|| look_up(&CLASSES[4..], words))
}

/// Whether Bison's alias for a token says what it is, as in `NUM "number"`, and not how it is
/// spelled.
pub fn describes(alias: &str, name: &str) -> bool {
    let is_keyword =
        letters(name).contains(&letters(alias)) && look_up(&CLASSES, stem(name)).is_none();
    let is_words = alias.contains(' ') || look_up(&CLASSES, alias).is_some();
    alias.is_empty() || alias.contains(is_wordy) && is_words && !is_keyword
}

pub fn is_empty(name: &str) -> bool {
    matches!(&*name.to_lowercase(), "ε" | "ϵ" | "ɛ" | "λ" | "epsilon" | "eps" | "empty")
}

pub fn is_capitals(name: &str) -> bool {
    name.chars().filter(|it| it.is_uppercase()).count() > 1 && !name.contains(char::is_lowercase)
}

fn ends_in(name: &str, nouns: &str) -> bool {
    let name = letters(name);
    nouns.split(' ').any(|it| name.ends_with(it))
}

/// Whether a rule is named as one for a kind of character.
pub fn names_character(name: &str) -> bool {
    ends_in(name, "digit letter char character")
}

/// Whether a rule is named as one for something that has no blanks inside.
pub fn names_word(name: &str) -> bool {
    ends_in(
        name,
        "number numeral integer int float real decimal fraction exponent identifier ident",
    )
}

/// Whether a rule is named as one for what stands between tokens.
pub fn names_layout(name: &str) -> bool {
    ends_in(name, "comment comments whitespace") || letters(name) == "ws"
}
