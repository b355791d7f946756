//! What the words and signs of a file mean.
//!
//! In EBNF every terminal has quotes, so a word is a name and a sign is an operator. The BNF of the
//! Algol report and of textbooks has *bare* terminals. A file shows that it is of that kind by a
//! word or a sign that makes no other sense.

use indexmap::IndexMap;
use lopper_source::parsing::first_token;
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::Runs;
use super::scanner::{Statement, Style, Token, ends_in_count, is_number};
use crate::characters::{Characters, is_wordy};
use crate::conventions;
use crate::notation::expression::{self, Bracket, Item};
use crate::pattern::Count;
use crate::syntax::{Builtin, Kind};

type Body<'t> = [(Token<'t>, Span)];

const BRACKETS: [(&str, &str, Bracket); 5] = [
    ("(", ")", Bracket::Group),
    ("[", "]", Bracket::Option),
    ("{", "}", Bracket::Repetition),
    ("(/", "/)", Bracket::Option),
    ("(:", ":)", Bracket::Repetition),
];
/// The most words in one of ISO's names or counts.
const MAX_WORDS: usize = 12;

pub struct Dialect<'t> {
    source: &'t Source,
    style: Style,
    /// The names that have rules, by their letters without blanks.
    names: FxHashMap<String, &'t str>,
    has_spaced_names: bool,
    quoted: FxHashSet<String>,
    /// The signs that end a rule.
    terminators: Vec<&'static str>,
    has_bare_words: bool,
    has_bare_signs: bool,
    /// Whether its brackets are the only terminals that it could have, as in `S -> [ S ] S | ε`.
    has_only_brackets: bool,
    /// Whether it is a textbook's, in which nothing has quotes.
    is_unquoted: bool,
    runs: Runs<'t>,
    /// The bare terminals that were met, each with its first place.
    bare: IndexMap<String, Span>,
    /// The first bracket that is read as an operator among them, the first `E + E` that is not
    /// bare, the first `"a" - "z"`, the first word that is spelled, the first `R*` and the first `aS1`.
    doubts: [Option<Diagnostic>; 6],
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
            bare: IndexMap::new(),
            doubts: Default::default(),
        };
        let has_atoms = tokens()
            .any(|it| matches!(it, Token::Atom(kind) if !matches!(kind, Kind::Sequence(_))));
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

    fn is_defined(&self, word: &str) -> bool {
        self.names.contains_key(word)
    }

    fn is_stray_word(&self, word: &str) -> bool {
        !self.is_defined(word)
            && Builtin::named(word).is_none()
            && !conventions::is_empty(word)
            && !conventions::is_token(word)
    }

    fn unterminated<'b>(&self, body: &'b Body<'t>) -> &'b Body<'t> {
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

    /// The items of a right side.
    pub fn items(&mut self, body: &Body<'t>) -> Fallible<Vec<(Item, Span)>> {
        let body = self.unterminated(body);
        let operators = self.operative_brackets(body);
        let (mut items, mut at) = (Vec::new(), 0);
        while let Some(&(ref token, span)) = body.get(at) {
            let mut length = 1;
            match *token {
                Token::Atom(ref kind) => items.push((Item::Atom(kind.clone()), span)),
                Token::Count(count) => items.push((Item::Postfix(count), span)),
                Token::Angled(name) => items.push((Item::Atom(self.named(name)), span)),
                Token::Word(_) if let Some((digits, words)) = self.count(&body[at..]) => {
                    let span = span.to(body[at + words - 1].1);
                    items.push((
                        Item::Prefix(expression::count(self.source, span, &digits, &digits)?),
                        span,
                    ));
                    length = words + 1;
                }
                Token::Word(word) => match self.spaced_name(&body[at..]) {
                    Some((name, words)) => {
                        items.push((
                            Item::Atom(Kind::Name(name.into())),
                            span.to(body[at + words - 1].1),
                        ));
                        length = words;
                    }
                    None => self.word(word, span, is_alone(body, at), &mut items),
                },
                Token::Sign(sign) if self.is_bare_sign(body, at, &operators) => {
                    // `:=` is one terminal, but `);` is two.
                    let joins = |at: usize| match body[at].0 {
                        Token::Sign(it) => "<>=:!&+-*/".contains(it),
                        _ => false,
                    };
                    while at + length < body.len()
                        && joins(at + length - 1)
                        && joins(at + length)
                        && is_attached(body, at + length)
                    {
                        length += 1;
                    }
                    let span = span.to(body[at + length - 1].1);
                    let text = if length == 1 { sign } else { self.source.slice(span) };
                    items.push((self.bare_terminal(text, span), span));
                }

                Token::Sign(sign) => items.push((self.operator(sign, body, at)?, span)),
            }
            at += length;
        }
        Ok(items)
    }

    fn named(&self, name: &str) -> Kind {
        if conventions::is_empty(name) && !self.is_defined(name) {
            Kind::EMPTY
        } else {
            Kind::Name(name.into())
        }
    }

    /// The digits of the count that `body` starts with, and its number of words. To ISO, blanks
    /// mean nothing in `1 0 * a`.
    fn count(&self, body: &Body<'t>) -> Option<(String, usize)> {
        let words = body.iter().take(MAX_WORDS).map_while(|it| it.0.word());
        let words = Vec::from_iter(words.take_while(|it| is_number(it)));
        let is_count = !self.has_bare_words && body.get(..=words.len()).is_some_and(ends_in_count);
        is_count.then(|| (words.concat(), words.len()))
    }

    /// The longest of ISO's names that `body` starts with, and its number of words.
    fn spaced_name(&self, body: &Body<'t>) -> Option<(&'t str, usize)> {
        let is_part =
            |word| self.style.definer == "=" && !self.has_bare_words && self.is_stray_word(word);
        let is_spaced = self.has_spaced_names || body[0].0.word().is_some_and(is_part);
        let most = if is_spaced { MAX_WORDS } else { 0 };
        let words = Vec::from_iter(body.iter().take(most).map_while(|it| it.0.word()));
        (1..=words.len())
            .rev()
            .find_map(|count| Some((*self.names.get(&words[..count].concat())?, count)))
    }

    fn word(&mut self, word: &str, span: Span, is_alone: bool, items: &mut Vec<(Item, Span)>) {
        let is_misspelt =
            || word.len() > 3 && did_you_mean(word, self.names.values().copied()).is_some();
        let item =
            if !self.is_defined(word) && conventions::is_empty(word) && (is_alone || word == "ε") {
                Item::Atom(Kind::EMPTY)
            } else if !self.has_bare_words
                || Builtin::named(word).is_some()
                || conventions::is_token(word)
            {
                Item::Atom(Kind::Name(word.into()))
            } else if self.style.is_angled {
                self.bare_terminal(word, span)
            } else if self.is_defined(word) {
                Item::Atom(Kind::Name(word.into()))
            } else if self.runs.spelled.contains(word)
                || self.is_stray_word(word) && self.runs.has_name(word)
            {
                return self.run(span, items);
            } else if is_misspelt() {
                Item::Atom(Kind::Name(word.into()))
            } else {
                self.bare_terminal(word, span)
            };
        items.push((item, span));
    }

    /// A word that is several symbols.
    fn run(&mut self, span: Span, items: &mut Vec<(Item, Span)>) {
        let (source, mut start) = (self.source, span.start());
        let doubt = |span, reading: &str, cure| {
            let message = format!("{} is read as {reading}", quote(source.slice(span)));
            source.error(span, message).help(cure).into_warning()
        };
        if self.runs.spelled.contains(source.slice(span)) {
            let cure = "if it is one terminal, put it in quotes";
            self.doubts[3]
                .get_or_insert_with(|| doubt(span, "a terminal for each character", cure));
        }
        for symbol in Vec::from_iter(self.runs.symbols(source.slice(span))) {
            let span = Span::new(start, start + symbol.len());
            if self.runs.has_two_readings(symbol) {
                let cure = "if a digit is a terminal, put a blank before it";
                self.doubts[5].get_or_insert_with(|| doubt(span, "one name", cure));
            }
            self.word(symbol, span, false, items);
            start = span.end();
        }
    }

    fn bare_terminal(&mut self, text: &str, span: Span) -> Item {
        self.bare.entry(text.into()).or_insert(span);
        Item::Atom(Kind::Literal(text.into()))
    }

    fn is_bare_sign(&self, body: &Body<'t>, at: usize, operators: &FxHashSet<usize>) -> bool {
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
    fn operative_brackets(&self, body: &Body<'t>) -> FxHashSet<usize> {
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

    fn operator(&mut self, sign: &str, body: &Body<'t>, at: usize) -> Fallible<Item> {
        let span = body[at].1;
        let doubt = |reading: &str| {
            let warning = self.source.error(span, format!("{} is read as {reading}", quote(sign)));
            warning.help("if it is a sign of the text, put it in quotes").into_warning()
        };
        if self.has_bare_signs && matches!(sign, "[" | "{") && !self.quoted.contains(sign) {
            let reading =
                if sign == "[" { "the start of an option" } else { "the start of a repetition" };
            self.doubts[0].get_or_insert_with(|| doubt(reading));
        }
        let is_between = follows_operand(body, at) && is_infix(body, at) && !is_attached(body, at);
        if matches!(sign, "*" | "+") && is_between {
            self.doubts[1].get_or_insert_with(|| doubt("a repetition of what stands before it"));
        } else if matches!(sign, "*" | "+" | "?")
            && (self.is_unquoted || self.has_bare_signs && !self.quoted.contains(sign))
        {
            let reading = if sign == "?" { "an option" } else { "a repetition" };
            self.doubts[4]
                .get_or_insert_with(|| doubt(&format!("{reading} of what stands before it")));
        }
        if sign == "-" && is_range(body, at) {
            let warning = self.source.error(span, "`-` is read as a range").into_warning();
            let cure = r#"in the standards it is an exception; `"a" .. "z"` leaves no doubt"#;
            self.doubts[2].get_or_insert(warning.help(cure));
        }
        Ok(match sign {
            "|" | "/" => Item::Bar,
            "!" if self.style.definer == "=" && follows_operand(body, at) && is_infix(body, at) => {
                Item::Bar
            }
            "," => Item::Comma,
            "-" => Item::Minus,
            ".." | "..." | "…" => Item::Ellipsis,
            "*" => Item::Postfix(Count::STAR),
            "+" => Item::Postfix(Count::PLUS),
            "?" => Item::Postfix(Count::OPTION),
            "." if !self.terminators.contains(&".") => {
                Item::Atom(Kind::Set(Characters::all().without(&Characters::of(['\n']))))
            }
            _ => return bracket(sign).ok_or_else(|| self.unexpected(sign, span)),
        })
    }

    fn unexpected(&self, sign: &str, span: Span) -> Diagnostic {
        if self.terminators.contains(&sign) {
            let error = self
                .source
                .error(span, format!("{} ends the rule, but no rule follows", quote(sign)));
            return error.help("start the next with `Name ::=`, or put this sign in quotes");
        }
        let found = first_token(&self.source.text()[span.start()..]);
        let first = sign.chars().next().expect("a sign is not empty");
        let code = if first.is_ascii_graphic() {
            String::new()
        } else {
            format!(" (U+{:04X})", first as u32)
        };
        let error = self.source.error(span, format!("did not expect {}{code} here", quote(found)));
        error.help("put a sign of the text in quotes, and start a rule with `Name ::=`")
    }

    /// Says which way the file was read, where there was another.
    pub fn confess(self, warnings: &mut Diagnostics) {
        if let Some((_, &span)) = self.bare.first() {
            let terminals = series(self.bare.keys().map(|it| quote(it)), "and");
            let verb = if self.bare.len() == 1 {
                "is read as a terminal"
            } else {
                "are read as terminals"
            };
            let warning = self.source.error(span, format!("{terminals} {verb}"));
            warnings
                .push(warning.help("quotes around each terminal leave no doubt").into_warning());
        }
        self.doubts.into_iter().flatten().for_each(|doubt| warnings.push(doubt));
    }
}

fn bracket(sign: &str) -> Option<Item> {
    BRACKETS.into_iter().find_map(|(open, close, kind)| {
        (sign == open).then_some(Item::Open(kind)).or((sign == close).then_some(Item::Close(kind)))
    })
}

fn is_attached(body: &Body<'_>, at: usize) -> bool {
    at > 0 && body[at - 1].1.end() == body[at].1.start()
}

/// Whether a minus has two different characters, and no more, for its operands.
fn is_range(body: &Body<'_>, at: usize) -> bool {
    let ([before @ .., (Token::Atom(first), _)], [_, (Token::Atom(last), _), after @ ..]) =
        body.split_at(at)
    else {
        return false;
    };
    first.only_character().zip(last.only_character()).is_some_and(|(first, last)| first != last)
        && !ends_in_count(before)
        && !matches!(before, [.., (Token::Sign("-"), _)])
        && !matches!(after, [(Token::Count(_) | Token::Sign("*" | "+" | "?"), _), ..])
}

fn follows_operand(body: &Body<'_>, at: usize) -> bool {
    !matches!(body[..at], [] | [.., (Token::Sign("|" | "(" | "[" | "{"), _)])
}

/// Whether a sign stands evenly between two operands, as in `E + E` and `E+E`, but not `E+ E`.
fn is_infix(body: &Body<'_>, at: usize) -> bool {
    let precedes_operand = match body.get(at + 1) {
        Some((Token::Sign(sign), _)) => *sign == "(",
        next => next.is_some(),
    };
    precedes_operand && is_attached(body, at) == is_attached(body, at + 1)
}

/// Whether a token is a whole alternative.
fn is_alone(body: &Body<'_>, at: usize) -> bool {
    matches!(body[..at], [] | [.., (Token::Sign("|"), _)])
        && matches!(body[at + 1..], [] | [(Token::Sign("|" | ")"), _), ..])
}
