//! A file in BNF or EBNF as statements, each a head and the tokens after it.
//!
//! The dialects give one sign several meanings: `[ab]` is a class or an option, `;` ends a rule or
//! starts a comment. Which is meant depends on the names that have rules and on the style of the
//! first rule, so no fixed grammar can do this job.

mod brackets;
mod comments;
mod tokens;

use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use rustc_hash::FxHashSet;

use super::cursor::{self, bare, definer, line, near, run};
use crate::characters::is_wordy;
use crate::pattern::Count;
use crate::syntax::Kind;

#[derive(Clone, Debug)]
pub enum Token<'t> {
    Word(&'t str),
    /// A name that was in angle brackets.
    Angled(&'t str),
    Atom(Kind),
    /// `{2,4}`
    Count(Count),
    Sign(&'t str),
}

impl<'t> Token<'t> {
    pub fn word(&self) -> Option<&'t str> {
        if let Self::Word(word) = *self { Some(word) } else { None }
    }
}

pub struct Statement<'t> {
    /// The name of a rule, or a directive such as `%skip`.
    pub head: &'t str,
    pub is_directive: bool,
    pub span: Span,
    pub body: Vec<(Token<'t>, Span)>,
}

/// How the first rule is written.
#[derive(Clone, Copy)]
pub struct Style {
    pub definer: &'static str,
    pub is_angled: bool,
}

impl Style {
    pub fn is_arrow(self) -> bool {
        self.definer.ends_with(['>', '→', '⟶'])
    }
}

pub struct Scanned<'t> {
    pub statements: Vec<Statement<'t>>,
    pub style: Style,
    pub warnings: Diagnostics,
}

/// The comments, up to any fault.
pub fn comments(source: &Source) -> Vec<Span> {
    settled(source, &likely_names(source.text())).0.comments
}

/// A scanner that has run with the right reading of backslashes and of `#`, and how that ended.
fn settled<'t, 'n>(
    source: &'t Source,
    names: &'n FxHashSet<&'t str>,
) -> (Scanner<'t, 'n>, Fallible<()>) {
    let (mut has_escapes, mut is_quoted) = (true, false);
    loop {
        let mut scanner = Scanner { is_quoted, ..Scanner::new(source, names, has_escapes) };
        let outcome = scanner.run();
        if has_escapes && scanner.met_plain_backslash {
            has_escapes = false;
        } else if scanner.has_doubted_sharp
            && !scanner.is_angled()
            && has_atoms(&scanner.statements)
        {
            is_quoted = true;
        } else {
            return (scanner, outcome);
        }
    }
}

/// Whether some rule has a literal, a class or the like.
pub fn has_atoms(statements: &[Statement<'_>]) -> bool {
    let mut tokens = statements.iter().filter(|it| !it.is_directive).flat_map(|it| &it.body);
    tokens.any(|it| matches!(&it.0, Token::Atom(kind) if !matches!(kind, Kind::Sequence(_))))
}

pub fn scan(source: &Source) -> Fallible<Scanned<'_>> {
    let names = likely_names(source.text());
    let (scanner, outcome) = settled(source, &names);
    outcome?;
    let style = scanner.style.ok_or_else(|| scanner.no_rule())?;
    Ok(Scanned { statements: scanner.statements, style, warnings: scanner.warnings })
}

/// Every name that stands before something like `::=`, in comments too.
fn likely_names(text: &str) -> FxHashSet<&str> {
    let (mut names, mut rest) = (FxHashSet::default(), text);
    while let Some(at) = rest.find(|it| is_wordy(it) || it == '<') {
        let name = cursor::angled(&rest[at..]).unwrap_or_else(|| cursor::primed(&rest[at..]));
        rest = &rest[rest.ceil_char_boundary(at + name.len().max(1))..];
        names.extend(definer(rest.trim_start()).filter(|_| !name.is_empty()).map(|_| bare(name)));
    }
    names
}

struct Scanner<'t, 'n> {
    source: &'t Source,
    rest: &'t str,
    names: &'n FxHashSet<&'t str>,
    statements: Vec<Statement<'t>>,
    style: Option<Style>,
    /// Whether no token stands before `rest` on its line.
    starts_line: bool,
    /// Whether a backslash hides the next character. In the standards it does not.
    has_escapes: bool,
    /// Whether there was a `"\"` or the like, which shows that it does not.
    met_plain_backslash: bool,
    has_semicolon_comments: bool,
    has_quotes: bool,
    /// Whether an earlier scan has shown that no terminal is bare.
    is_quoted: bool,
    /// Whether some `#` might have been a bare terminal.
    has_doubted_sharp: bool,
    comments: Vec<Span>,
    /// The doubts that a warning has voiced already.
    doubts: FxHashSet<&'static str>,
    warnings: Diagnostics,
}

impl<'t, 'n> Scanner<'t, 'n> {
    fn new(source: &'t Source, names: &'n FxHashSet<&'t str>, has_escapes: bool) -> Self {
        Self {
            source,
            rest: source.text(),
            names,
            statements: Vec::new(),
            style: None,
            starts_line: true,
            has_escapes,
            met_plain_backslash: false,
            has_semicolon_comments: false,
            has_quotes: false,
            is_quoted: false,
            has_doubted_sharp: false,
            comments: Vec::new(),
            doubts: FxHashSet::default(),
            warnings: Diagnostics::default(),
        }
    }

    fn run(&mut self) -> Fallible<()> {
        loop {
            self.skip_gap()?;
            if self.rest.is_empty() || self.met_plain_backslash {
                return Ok(());
            }
            if !self.directive() && !self.head() {
                if self.statements.is_empty() {
                    return Err(self.no_rule());
                }
                let (token, length) = self.token()?;
                let span = self.take(length);
                self.statements.last_mut().expect("there is one").body.push((token, span));
            }
            self.starts_line = false;
        }
    }

    fn span(&self, length: usize) -> Span {
        let start = self.source.text().len() - self.rest.len();
        Span::new(start, start + length)
    }

    fn take(&mut self, length: usize) -> Span {
        let span = self.span(length);
        self.rest = &self.rest[length..];
        span
    }

    fn no_rule(&self) -> Diagnostic {
        let found = near(self.rest).trim_end();
        let message = match found.is_empty() {
            true => "this grammar has no rules".into(),
            false => format!("expected a rule, but found {}", quote(found)),
        };
        let cure = r#"a rule reads `Sum ::= NUMBER | Sum "+" NUMBER`, and `//` starts a comment"#;
        self.source.error(self.span(found.len()), message).help(cure)
    }

    /// Says how the next `length` bytes are read, unless `cure` has been offered before.
    fn doubt(&mut self, length: usize, reading: &str, cure: &'static str) {
        if self.doubts.insert(cure) {
            let message = format!("{} is read as {reading}", quote(&self.rest[..length]));
            self.warnings
                .push(self.source.error(self.span(length), message).help(cure).into_warning());
        }
    }

    fn is_angled(&self) -> bool {
        self.style.is_some_and(|it| it.is_angled)
    }

    /// Whether signs may be terminals, for all that is known so far.
    fn may_be_bare(&self) -> bool {
        !self.has_quotes && self.style.is_some_and(|it| it.is_angled || it.is_arrow())
    }

    fn is_iso(&self) -> bool {
        self.style.is_some_and(|it| it.definer == "=" && !it.is_angled)
    }

    fn body(&self) -> &[(Token<'t>, Span)] {
        self.statements.last().map_or(&[], |it| &it.body)
    }

    fn follows(&self, signs: &[&str]) -> bool {
        matches!(self.body(), [.., (Token::Sign(sign), _)] if signs.contains(sign))
    }

    /// Whether nothing parts the last token from the next.
    fn is_attached(&self) -> bool {
        self.body().last().is_some_and(|(_, span)| span.end() == self.span(0).start())
    }

    fn directive(&mut self) -> bool {
        let length = match self.rest.strip_prefix(['%', '@']).map(cursor::word) {
            _ if self.rest.starts_with("<?TOKENS?>") => "<?TOKENS?>".len(),
            None | Some("" | "empty") => return false,
            Some(word) if self.starts_line || matches!(word, "skip" | "token") => 1 + word.len(),
            Some(_) => return false,
        };
        let (head, span) = (&self.rest[..length], self.take(length));
        self.statements.push(Statement { head, is_directive: true, span, body: Vec::new() });
        true
    }

    fn head(&mut self) -> bool {
        let is_fresh = self.statements.is_empty() || self.follows(&[";", "."]);
        let phrase = || spaced_head(self.rest).filter(|_| is_fresh);
        let Some((name, sign, length)) = head(self.rest).or_else(phrase) else { return false };
        let is_angled = cursor::angled(name).is_some();
        let style = *self.style.get_or_insert(Style { definer: sign, is_angled });
        // Where signs need no quotes, `<name> := <value>` may be part of a right side.
        let is_head = match (sign == style.definer, style.is_angled) {
            _ if sign == "::="
                || self.statements.iter().rev().take(1).all(|it| it.is_directive) =>
            {
                true
            }
            (true, false) => true,
            (true, true) => is_angled && (self.starts_line || is_fresh),
            (false, false) => self.starts_line,
            (false, true) => {
                is_angled && self.source.text()[..self.span(0).start()].ends_with('\n')
            }
        };
        if is_head {
            let (head, span) = (bare(name), self.span(name.len()));
            self.take(length);
            self.statements.push(Statement { head, is_directive: false, span, body: Vec::new() });
        }
        is_head
    }
}

/// Whether some tokens end in the count of ISO's `3 * digit`.
pub fn ends_in_count(tokens: &[(Token<'_>, Span)]) -> bool {
    matches!(tokens, [.., (Token::Word(digits), _), (Token::Sign("*"), _)] if is_number(digits))
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|it| it.is_ascii_digit())
}

/// The name and the `::=` that `text` starts with, and their length.
fn head(text: &str) -> Option<(&str, &'static str, usize)> {
    let start = text.trim_start();
    let name = cursor::angled(start).unwrap_or_else(|| cursor::primed(start));
    let mut rest = start[name.len()..].trim_start();
    while !name.is_empty() && (rest.starts_with("//") || rest.starts_with("# ")) {
        rest = rest[line(rest).len()..].trim_start();
    }
    let sign = definer(rest).filter(|_| !name.is_empty())?;
    Some((name, sign, text.len() - rest.len() + sign.len()))
}

/// The same for one of ISO's names, which may have blanks inside.
fn spaced_head(text: &str) -> Option<(&str, &'static str, usize)> {
    let name = run(text, |it| is_wordy(it) || it == ' ' || it == '-').trim_end();
    let rest = text[name.len()..].trim_start();
    let is_head = name.starts_with(is_wordy) && definer(rest) == Some("=");
    is_head.then(|| (name, "=", text.len() - rest.len() + 1))
}
