//! Which dialect a file is written in.
//!
//! In EBNF every terminal has quotes, so a word is a name and a sign is an operator. The BNF of the
//! Algol report and of textbooks has *bare* terminals. A file shows that it is of that kind by a
//! word or a sign that makes no other sense.

use lopper_source::{Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::Runs;
use super::scanner::{Statement, Style, Token, ends_in_count, has_atoms};
use crate::characters::is_wordy;
use crate::conventions;
use crate::notation::expression::{Bracket, Item};
use crate::syntax::{Builtin, Kind};

pub type Body<'t> = [(Token<'t>, Span)];

const BRACKETS: [(&str, &str, Bracket); 5] = [
    ("(", ")", Bracket::Group),
    ("[", "]", Bracket::Option),
    ("{", "}", Bracket::Repetition),
    ("(/", "/)", Bracket::Option),
    ("(:", ":)", Bracket::Repetition),
];

pub struct Dialect<'t> {
    source: &'t Source,
    pub style: Style,
    /// The names that have rules, by their letters without blanks.
    pub names: FxHashMap<String, &'t str>,
    pub has_spaced_names: bool,
    pub quoted: FxHashSet<String>,
    /// The signs that end a rule.
    pub terminators: Vec<&'static str>,
    pub has_bare_words: bool,
    pub has_bare_signs: bool,
    /// Whether its brackets are the only terminals that it could have, as in `S -> [ S ] S | ε`.
    has_only_brackets: bool,
    /// Whether it is a textbook's, in which nothing has quotes.
    pub is_unquoted: bool,
    pub runs: Runs<'t>,
}

impl<'t> Dialect<'t> {
    pub fn new(source: &'t Source, statements: &[Statement<'t>], style: Style) -> Self {
        let rules = Vec::from_iter(statements.iter().filter(|it| !it.is_directive));
        let tokens = || rules.iter().flat_map(|it| &it.body).map(|(token, _)| token);
        let literal = |token: &Token<'_>| match token {
            Token::Atom(Kind::Literal(text)) => Some(text.clone()),
            _ => None,
        };
        let ends_in = |signs: &[&str]| {
            let ends = |it: &&&Statement<'_>| match it.body[..] {
                [_, .., (Token::Sign(sign), _)] => signs.contains(&sign),
                _ => false,
            };
            rules.iter().filter(ends).count()
        };
        let is_terminated = 2 * ends_in(&[";", "."]) > rules.len();
        let declared = statements.iter().filter(|it| it.is_directive).flat_map(|it| &it.body);
        let names = rules.iter().map(|it| it.head).chain(declared.filter_map(|it| it.0.word()));
        let mut dialect = Self {
            source,
            style,
            names: names.map(|it| (it.replace(' ', ""), it)).collect(),
            has_spaced_names: !style.is_angled && rules.iter().any(|it| it.head.contains(' ')),
            quoted: tokens().filter_map(literal).collect(),
            terminators: if is_terminated { vec![";", "."] } else { vec![";"] },
            has_bare_words: false,
            has_bare_signs: false,
            has_only_brackets: false,
            is_unquoted: false,
            runs: Runs::default(),
        };
        let has_atoms = has_atoms(statements);
        if !style.is_angled && has_atoms {
            return dialect;
        }
        let names = dialect.names.values().copied().collect();
        dialect.runs = Runs::new(names, &rules, |it| dialect.is_stray_word(it));
        let heads: FxHashSet<_> = rules.iter().map(|it| it.head).collect();
        let is_silent = |token: &Token<'_>| match *token {
            Token::Word(name) | Token::Angled(name) => {
                let mut symbols = dialect.runs.symbols(name);
                heads.contains(name)
                    || conventions::is_empty(name)
                    || symbols.all(|it| heads.contains(it))
            }
            Token::Sign(sign) => sign == "|" || bracket(sign).is_some(),
            Token::Atom(_) | Token::Count(_) => !has_atoms,
        };
        dialect.has_only_brackets = !has_atoms
            && rules
                .iter()
                .flat_map(|it| dialect.unterminated(&it.body))
                .all(|it| is_silent(&it.0));
        let is_unquoted =
            !has_atoms && (style.is_arrow() || style.is_angled && style.definer != "=");
        let quotes = |class: fn(&str) -> bool| dialect.quoted.iter().any(|it| class(it));
        let quotes_signs = quotes(|it| !it.contains(is_wordy));
        let quotes_words = quotes(|it| it.len() > 1 && it.chars().all(char::is_alphabetic));
        let has_stray_sign = rules.iter().any(|rule| {
            let body = dialect.unterminated(&rule.body);
            (0..body.len()).any(|at| dialect.is_stray(body, at, quotes_signs))
                || is_unquoted && dialect.has_textbook_sign(body)
        });
        let has_stray_word =
            tokens().any(|it| matches!(it, Token::Word(word) if dialect.is_stray_word(word)));
        let is_textbook = has_stray_sign || style.is_arrow();
        dialect.has_bare_words =
            has_stray_word && !quotes_words && (style.is_angled || is_textbook);
        dialect.has_bare_signs = has_stray_sign || dialect.has_bare_words && !quotes_signs;
        if dialect.has_bare_signs && dialect.quoted.is_empty() {
            dialect.terminators.retain(|it| ends_in(&[it]) == rules.len());
        }
        dialect.is_unquoted = is_unquoted;
        dialect
    }

    pub fn is_defined(&self, word: &str) -> bool {
        self.names.contains_key(word)
    }

    pub fn is_stray_word(&self, word: &str) -> bool {
        !self.is_defined(word) && (!is_conventional(word) || self.is_run_of_names(word))
    }

    /// Whether a word is made of the file's own names, which win over any convention.
    pub fn is_run_of_names(&self, word: &str) -> bool {
        !self.style.is_angled && !self.is_defined(word) && self.runs.is_all_names(word)
    }

    pub fn unterminated<'b>(&self, body: &'b Body<'t>) -> &'b Body<'t> {
        match body {
            [rest @ .., (Token::Sign(sign), _)] if self.terminators.contains(sign) => rest,
            _ => body,
        }
    }

    /// Whether there is a sign here that makes sense only as a terminal.
    fn is_stray(&self, body: &Body<'t>, at: usize, quotes_signs: bool) -> bool {
        let Token::Sign(sign) = body[at].0 else { return false };
        match sign {
            "*" | "+" | "?" => self.is_bare_operator(body, at) && !ends_in_count(&body[..=at]),
            "," => !quotes_signs && self.style.is_angled && self.style.definer != "=",
            "-" | "/" | "!" | "." | ";" => !quotes_signs && self.style.is_angled,
            "|" | ".." | "..." | "…" => false,
            _ if bracket(sign).is_some() => self.has_only_brackets,
            _ => !sign.starts_with(|it: char| it.is_control()),
        }
    }

    /// Whether it has a sign that is a terminal where nothing has quotes, such as a round bracket
    /// that would be idle as an operator.
    fn has_textbook_sign(&self, body: &Body<'t>) -> bool {
        let operators = self.operative_brackets(body);
        (0..body.len()).any(|at| match body[at..] {
            [(Token::Sign(")"), _), (Token::Count(_) | Token::Sign("*" | "+" | "?"), _), ..] => {
                false
            }
            [(Token::Sign(")"), _), ..] => !operators.contains(&at),
            [(Token::Sign(sign), _), ..] => matches!(sign, "," | "-" | "/"),
            _ => false,
        })
    }

    fn is_bare_operator(&self, body: &Body<'t>, at: usize) -> bool {
        let is_quoted = self.quoted.contains(self.source.slice(body[at].1));
        !is_quoted && (!follows_operand(body, at) || is_infix(body, at))
    }

    pub fn is_bare_sign(&self, body: &Body<'t>, at: usize, operators: &FxHashSet<usize>) -> bool {
        let Token::Sign(sign) = body[at].0 else { return false };
        match sign {
            _ if !self.has_bare_signs => false,
            "|" | "..." | "…" => false,
            ".." => !matches!(body[..at], [.., (Token::Atom(_), _)]),
            "*" | "+" | "?" => {
                let closes_terminal = at > 0
                    && matches!(body[at - 1].0, Token::Sign(_))
                    && !operators.contains(&(at - 1));
                self.is_bare_operator(body, at)
                    || closes_terminal
                    || !is_attached(body, at) && self.quoted.is_empty()
            }
            _ => self.has_only_brackets || !operators.contains(&at),
        }
    }

    /// The places of the brackets that are operators although other signs are bare. They come in
    /// pairs with something between, and round ones hold a choice or are repeated.
    pub fn operative_brackets(&self, body: &Body<'t>) -> FxHashSet<usize> {
        let (mut operators, mut open) =
            (FxHashSet::default(), Vec::<(usize, Bracket, bool)>::new());
        for (at, (token, _)) in body.iter().enumerate() {
            let Token::Sign(sign) = *token else { continue };
            match (bracket(sign), open.last_mut()) {
                (Some(Item::Open(kind)), _) if !is_alone(body, at) => open.push((at, kind, false)),
                (Some(Item::Close(kind)), Some(&mut (from, opened, has_bar))) if kind == opened => {
                    open.pop();
                    let is_repeated =
                        matches!(body.get(at + 1), Some((Token::Sign("*" | "+" | "?"), _)))
                            && is_attached(body, at + 1)
                            && !is_infix(body, at + 1);
                    let is_needed = kind != Bracket::Group || has_bar || is_repeated;
                    if at > from + 1 && is_needed || self.quoted.contains(sign) {
                        operators.extend([from, at]);
                    }
                }
                (None, Some((_, _, has_bar))) => *has_bar |= sign == "|",
                _ => {}
            }
        }
        operators
    }
}

/// Whether a word has a meaning without a rule.
pub fn is_conventional(word: &str) -> bool {
    Builtin::named(word).is_some() || conventions::is_empty(word) || conventions::is_token(word)
}

pub fn bracket(sign: &str) -> Option<Item> {
    BRACKETS.into_iter().find_map(|(open, close, kind)| {
        (sign == open).then_some(Item::Open(kind)).or((sign == close).then_some(Item::Close(kind)))
    })
}

pub fn is_attached(body: &Body<'_>, at: usize) -> bool {
    at > 0 && body[at - 1].1.end() == body[at].1.start()
}

pub fn follows_operand(body: &Body<'_>, at: usize) -> bool {
    !matches!(body[..at], [] | [.., (Token::Sign("|" | "(" | "[" | "{"), _)])
}

/// Whether a sign stands evenly between two operands, as in `E + E` and `E+E`, but not `E+ E`.
pub fn is_infix(body: &Body<'_>, at: usize) -> bool {
    let precedes_operand = match body.get(at + 1) {
        Some((Token::Sign(sign), _)) => *sign == "(",
        next => next.is_some(),
    };
    precedes_operand && is_attached(body, at) == is_attached(body, at + 1)
}

/// Whether a token is a whole alternative.
pub fn is_alone(body: &Body<'_>, at: usize) -> bool {
    matches!(body[..at], [] | [.., (Token::Sign("|"), _)])
        && matches!(body[at + 1..], [] | [(Token::Sign("|" | ")"), _), ..])
}
