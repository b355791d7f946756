//! What the words and signs of a right side mean, in the dialect of its file.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use lopper_source::parsing::first_token;
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};

use super::dialect::{
    Body, Dialect, bracket, follows_operand, is_alone, is_attached, is_conventional, is_infix,
};
use super::scanner::{Token, ends_in_count, is_number};
use crate::characters::Characters;
use crate::conventions;
use crate::notation::expression::{self, Item};
use crate::pattern::Count;
use crate::syntax::{Builtin, Kind};

/// The most words in one of ISO's names or counts.
const MAX_WORDS: usize = 12;

/// A kind of place that could be read in another way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    /// A bracket that is an operator among bare signs.
    Bracket,
    /// `E + E`, where signs are not bare.
    Infix,
    /// `"a" - "z"`
    Range,
    /// `ab` beside `aSb`.
    Spelled,
    /// `R*` among bare signs.
    Postfix,
    /// `aS1`, where `S` is a name too.
    Index,
    /// `LT`, where `L` and `T` are names.
    Names,
}

pub struct Reader<'t> {
    source: &'t Source,
    dialect: Dialect<'t>,
    /// The bare terminals that were met, each with its first place.
    bare: IndexMap<String, Span>,
    /// A warning for the first place of each kind.
    doubts: BTreeMap<Doubt, Diagnostic>,
}

impl<'t> Reader<'t> {
    pub fn new(source: &'t Source, dialect: Dialect<'t>) -> Self {
        Self { source, dialect, bare: IndexMap::new(), doubts: BTreeMap::new() }
    }

    fn doubt(&mut self, doubt: Doubt, span: Span, reading: &str) {
        let cure = match doubt {
            Doubt::Bracket | Doubt::Infix | Doubt::Postfix => {
                "if it is a sign of the text, put it in quotes"
            }
            Doubt::Range => r#"in the standards it is an exception; `"a" .. "z"` leaves no doubt"#,
            Doubt::Spelled => "if it is one terminal, put it in quotes",
            Doubt::Names => "if it is a token, declare it with `%token`",
            Doubt::Index => "if a digit is a terminal, put a blank before it",
        };
        self.doubts.entry(doubt).or_insert_with(|| {
            let message = format!("{} is read as {reading}", quote(self.source.slice(span)));
            self.source.error(span, message).help(cure).into_warning()
        });
    }

    /// The items of a right side.
    pub fn items(&mut self, body: &Body<'t>) -> Fallible<Vec<(Item, Span)>> {
        let body = self.dialect.unterminated(body);
        let operators = self.dialect.operative_brackets(body);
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
                Token::Sign(sign) if self.dialect.is_bare_sign(body, at, &operators) => {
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
        for at in 0..items.len() {
            if is_range(&items, at) {
                self.doubt(Doubt::Range, items[at].1, "a range");
                items[at].0 = Item::Ellipsis;
            }
        }
        Ok(items)
    }

    fn named(&self, name: &str) -> Kind {
        if conventions::is_empty(name) && !self.dialect.is_defined(name) {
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
        let is_count =
            !self.dialect.has_bare_words && body.get(..=words.len()).is_some_and(ends_in_count);
        is_count.then(|| (words.concat(), words.len()))
    }

    /// The longest of ISO's names that `body` starts with, and its number of words.
    fn spaced_name(&self, body: &Body<'t>) -> Option<(&'t str, usize)> {
        let is_part = |word| {
            self.dialect.style.definer == "="
                && !self.dialect.has_bare_words
                && self.dialect.is_stray_word(word)
        };
        let is_spaced = self.dialect.has_spaced_names || body[0].0.word().is_some_and(is_part);
        let most = if is_spaced { MAX_WORDS } else { 0 };
        let words = Vec::from_iter(body.iter().take(most).map_while(|it| it.0.word()));
        (1..=words.len())
            .rev()
            .find_map(|count| Some((*self.dialect.names.get(&words[..count].concat())?, count)))
    }

    fn word(&mut self, word: &str, span: Span, is_alone: bool, items: &mut Vec<(Item, Span)>) {
        if self.dialect.has_bare_words && self.dialect.is_run_of_names(word) {
            if is_conventional(word) {
                self.doubt(Doubt::Names, span, "several names");
            }
            return self.run(span, items);
        }
        let is_misspelt =
            || word.len() > 3 && did_you_mean(word, self.dialect.names.values().copied()).is_some();
        let item = if !self.dialect.is_defined(word)
            && conventions::is_empty(word)
            && (is_alone || word == "ε")
        {
            Item::Atom(Kind::EMPTY)
        } else if !self.dialect.has_bare_words
            || Builtin::named(word).is_some()
            || conventions::is_token(word)
        {
            Item::Atom(Kind::Name(word.into()))
        } else if self.dialect.style.is_angled {
            self.bare_terminal(word, span)
        } else if self.dialect.is_defined(word) {
            Item::Atom(Kind::Name(word.into()))
        } else if self.dialect.runs.spelled.contains(word)
            || self.dialect.is_stray_word(word) && self.dialect.runs.has_name(word)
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
        if self.dialect.runs.spelled.contains(source.slice(span)) {
            self.doubt(Doubt::Spelled, span, "a terminal for each character");
        }
        for symbol in Vec::from_iter(self.dialect.runs.symbols(source.slice(span))) {
            let span = Span::new(start, start + symbol.len());
            if self.dialect.runs.has_two_readings(symbol) {
                self.doubt(Doubt::Index, span, "one name");
            }
            self.word(symbol, span, false, items);
            start = span.end();
        }
    }

    fn bare_terminal(&mut self, text: &str, span: Span) -> Item {
        self.bare.entry(text.into()).or_insert(span);
        Item::Atom(Kind::Literal(text.into()))
    }

    fn operator(&mut self, sign: &str, body: &Body<'t>, at: usize) -> Fallible<Item> {
        let span = body[at].1;
        let Dialect { has_bare_signs, is_unquoted, ref quoted, .. } = self.dialect;
        let could_be_bare = has_bare_signs && !quoted.contains(sign);
        let is_between = follows_operand(body, at) && is_infix(body, at) && !is_attached(body, at);
        let repetition = "a repetition of what stands before it";
        match sign {
            "[" if could_be_bare => self.doubt(Doubt::Bracket, span, "the start of an option"),
            "{" if could_be_bare => self.doubt(Doubt::Bracket, span, "the start of a repetition"),
            "*" | "+" if is_between => self.doubt(Doubt::Infix, span, repetition),
            "*" | "+" if is_unquoted || could_be_bare => {
                self.doubt(Doubt::Postfix, span, repetition)
            }
            "?" if is_unquoted || could_be_bare => {
                self.doubt(Doubt::Postfix, span, "an option of what stands before it");
            }
            _ => {}
        }
        Ok(match sign {
            "|" | "/" => Item::Bar,
            "!" if self.dialect.style.definer == "="
                && follows_operand(body, at)
                && is_infix(body, at) =>
            {
                Item::Bar
            }
            "," => Item::Comma,
            "-" => Item::Minus,
            ".." | "..." | "…" => Item::Ellipsis,
            "*" => Item::Postfix(Count::STAR),
            "+" => Item::Postfix(Count::PLUS),
            "?" => Item::Postfix(Count::OPTION),
            "." if !self.dialect.terminators.contains(&".") => {
                Item::Atom(Kind::Set(Characters::all().without(&Characters::of(['\n']))))
            }
            _ => return bracket(sign).ok_or_else(|| self.unexpected(sign, span)),
        })
    }

    fn unexpected(&self, sign: &str, span: Span) -> Diagnostic {
        if self.dialect.terminators.contains(&sign) {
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
        self.doubts.into_values().for_each(|doubt| warnings.push(doubt));
    }
}

/// Whether it is a minus with two different characters, and no more, for its operands. To take one
/// from the other would be idle.
fn is_range(items: &[(Item, Span)], at: usize) -> bool {
    let (
        [before @ .., (Item::Atom(first), _)],
        [(Item::Minus, _), (Item::Atom(last), _), after @ ..],
    ) = items.split_at(at)
    else {
        return false;
    };
    first.only_character().zip(last.only_character()).is_some_and(|(first, last)| first != last)
        && !matches!(before, [.., (Item::Prefix(_) | Item::Minus | Item::Ellipsis, _)])
        && !matches!(after, [(Item::Postfix(_), _), ..])
}
