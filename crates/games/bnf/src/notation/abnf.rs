//! ABNF, by RFC 5234 and RFC 7405.

use indexmap::IndexMap;
use lopper_source::parsing::Stop;
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use pest::Parser;
use pest::iterators::Pair;

use self::peg::{Abnf, Rule as Part};
use super::expression::{self, Bracket, Item};
use crate::regex;
use crate::syntax::{Kind, Notation, Rule, Syntax};

mod peg {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/abnf.pest"]
    pub struct Abnf;
}

/// The rules that every grammar may use, as regular expressions.
const CORE_RULES: [(&str, &str); 16] = [
    ("ALPHA", "[A-Za-z]"),
    ("BIT", "[01]"),
    ("CHAR", r"[\x01-\x7F]"),
    ("CR", r"\r"),
    ("CRLF", r"\r\n"),
    ("CTL", r"[\x00-\x1F\x7F]"),
    ("DIGIT", "[0-9]"),
    ("DQUOTE", "\""),
    ("HEXDIG", "[0-9A-Fa-f]"),
    ("HTAB", r"\t"),
    ("LF", r"\n"),
    ("LWSP", r"((\r\n)?[ \t])*"),
    ("OCTET", r"[\x00-\xFF]"),
    ("SP", " "),
    ("VCHAR", "[!-~]"),
    ("WSP", r"[ \t]"),
];

/// Whether a text is ABNF, with some mark that no EBNF has.
pub fn is_likely(text: &str) -> bool {
    let is_mark = |it: Pair<'_, Part>| match it.as_rule() {
        Part::number => true,
        Part::repeat => {
            text[it.as_span().end()..].starts_with(|it: char| !it.is_whitespace())
                && !text[..it.as_span().start()]
                    .ends_with(|it: char| it.is_alphanumeric() || ")]\">".contains(it))
        }
        Part::sign | Part::defines => it.as_str().ends_with('/'),
        _ => false,
    };
    let is_iso = text.lines().any(|line| line.trim_end().ends_with(';') && line.contains('='));
    // A file with a fault is best explained by the reader that it was meant for.
    let has_codes = || !text.contains("::=") && (text.contains(" %x") || text.contains(" %d"));
    !is_iso
        && Abnf::parse(Part::file, text)
            .map_or_else(|_| has_codes(), |it| it.flatten().any(is_mark))
}

pub fn read(source: &Source, diagnostics: &mut Diagnostics) -> Fallible<Syntax> {
    let pairs = Abnf::parse(Part::file, source.text()).map_err(|it| syntax_error(source, it))?;
    let rules = pairs.filter(|it| it.as_rule() == Part::rule);
    let rules = Vec::from_iter(rules.map(|it| Vec::from_iter(it.into_inner())));
    let mut reader = Reader { source, spellings: IndexMap::new() };
    for parts in &rules {
        let (name, defines) = (parts[0].as_str(), parts[1].as_str());
        let count = reader.spellings.len();
        reader.spellings.entry(name.to_ascii_uppercase()).or_insert(name);
        if reader.spellings.len() == count && defines == "=" {
            let message =
                format!("{} has a rule already, and this one is added to it", quote(name));
            let warning = source.error(Span::of(&parts[0], 0), message).into_warning();
            diagnostics.push(
                warning
                    .help("write `=/` to add alternatives; letter case does not tell names apart"),
            );
        }
    }
    let mut syntax = Syntax { notation: Notation::Abnf, ..Syntax::default() };
    syntax
        .rules
        .extend(rules.iter().filter_map(|parts| diagnostics.attempt(|| reader.rule(parts))));
    for (core, text) in CORE_RULES {
        let defines = |parts: &Vec<Pair<'_, Part>>| {
            parts[1].as_str() == "=" && parts[0].as_str().eq_ignore_ascii_case(core)
        };
        // With `=/` alone, a file adds to a core rule.
        if !rules.iter().any(defines) {
            let name = reader.spelling(core).expect("it is a core rule");
            syntax.rules.push(Rule::alias(name, regex::known(text, Span::default())));
        }
    }
    Ok(syntax)
}

struct Reader<'t> {
    source: &'t Source,
    /// The names that have rules, as they are first written, by their capitals.
    spellings: IndexMap<String, &'t str>,
}

impl Reader<'_> {
    fn spelling(&self, name: &str) -> Option<&str> {
        let capitals = name.to_ascii_uppercase();
        let core = || CORE_RULES.iter().map(|(it, _)| it).find(|it| **it == capitals);
        self.spellings.get(&capitals).or_else(core).copied()
    }

    fn rule(&self, parts: &[Pair<'_, Part>]) -> Fallible<Rule> {
        let (name, span) =
            (self.spelling(parts[0].as_str()).expect("it has a rule"), Span::of(&parts[0], 0));
        let items = parts[2..].iter().map(|it| Ok((self.item(it, name)?, Span::of(it, 0))));
        let items = items.collect::<Fallible<Vec<_>>>()?;
        if items.is_empty() {
            let error = self.source.error(span, format!("the rule for {} is empty", quote(name)));
            return Err(error.help(r#"the empty text is written """#));
        }
        Ok(Rule::new(name, span, expression::alternatives(self.source, &items, span)?))
    }

    fn item(&self, pair: &Pair<'_, Part>, left: &str) -> Fallible<Item> {
        let (text, span) = (pair.as_str(), Span::of(pair, 0));
        Ok(match (pair.as_rule(), text) {
            (Part::name, _) => Item::Atom(Kind::Name(self.spelling(text).unwrap_or(text).into())),
            (Part::repeat, _) => {
                let (least, most) = text.split_once('*').unwrap_or((text, text));
                Item::Prefix(expression::count(self.source, span, least, most)?)
            }
            (Part::string, _) => {
                let (mode, quoted) = text.split_at(if text.starts_with('%') { 2 } else { 0 });
                Item::Atom(match inside(quoted) {
                    "" => Kind::EMPTY,
                    text if mode.eq_ignore_ascii_case("%s") => Kind::Literal(text.into()),
                    text => Kind::Caseless(text.into()),
                })
            }
            (Part::number, _) => Item::Atom(self.number(text, span)?),
            // A name may stand in angle brackets too.
            (Part::prose, _) => Item::Atom(match self.spelling(inside(text)) {
                Some(name) if name != left => Kind::Name(name.into()),
                _ => Kind::Prose(inside(text).into()),
            }),
            (_, "(") => Item::Open(Bracket::Group),
            (_, ")") => Item::Close(Bracket::Group),
            (_, "[") => Item::Open(Bracket::Option),
            (_, "]") => Item::Close(Bracket::Option),
            _ => Item::Bar,
        })
    }

    /// `%x30-39` or `%d13.10`
    fn number(&self, text: &str, span: Span) -> Fallible<Kind> {
        let radix = match text.as_bytes()[1].to_ascii_lowercase() {
            b'x' => 16,
            b'd' => 10,
            _ => 2,
        };
        let code = |digits: &str| {
            u32::from_str_radix(digits, radix).map_err(|_| {
                let error = self
                    .source
                    .error(span, format!("{} is no code in base {radix}", quote(digits)));
                error.help("`%x` is hexadecimal, `%d` decimal and `%b` binary")
            })
        };
        if let Some((first, last)) = text[2..].split_once('-') {
            return Ok(Kind::Set(expression::range(self.source, span, code(first)?, code(last)?)?));
        }
        let set = |digits| expression::range(self.source, span, code(digits)?, code(digits)?);
        let sets = text[2..].split('.').map(set).collect::<Fallible<Vec<_>>>()?;
        let literal: Option<String> = sets.iter().map(|it| it.only()).collect();
        // A surrogate is in no text.
        Ok(literal.map_or(Kind::Choice(Vec::new()), Kind::Literal))
    }
}

/// A text without its first and last characters.
fn inside(text: &str) -> &str {
    &text[text.ceil_char_boundary(1)..text.floor_char_boundary(text.len() - 1)]
}

fn syntax_error(source: &Source, error: pest::error::Error<Part>) -> Diagnostic {
    let stop = Stop::new(error, 0);
    let cure = match source.text()[stop.offset..].chars().next() {
        _ if stop.expects(Part::defines) || !stop.expects(Part::sign) => {
            r#"a rule of ABNF reads `sum = 1*DIGIT *( "+" 1*DIGIT )`"#
        }
        Some('|') => "ABNF parts alternatives with `/`",
        Some('#') => r#"HTTP's lists are not ABNF: write `1#x` as `x *( OWS "," OWS x )`"#,
        Some('"') => "close the string on this line; a quote is written DQUOTE",
        Some('%') => "a code is written `%x41`, a range `%x41-5A`, and a string `%x0D.0A`",
        _ => "put a sign of the text in double quotes; `;` starts a comment",
    };
    let describe = |expected| match expected {
        Part::rule | Part::file => Some("a rule"),
        Part::name => Some("a name"),
        Part::string => Some("a string"),
        Part::number => Some("a code"),
        Part::defines => Some("`=`"),
        _ => None,
    };
    stop.error(source, source.text().len(), describe).help(cure)
}
