//! A file in BNF or EBNF as statements, each a head and the tokens after it.
//!
//! The dialects give one sign several meanings: `[ab]` is a class or an option, `;` ends a rule or
//! starts a comment. Which is meant depends on the names that have rules and on the style of the
//! first rule, so no fixed grammar can do this job.

use lopper_source::wording::{did_you_mean, quote};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use rustc_hash::FxHashSet;

use super::class::{self, Fault, Looks};
use super::cursor::{self, bare, closers, definer, line, near, run};
use crate::characters::{Characters, escaped_until, is_wordy};
use crate::notation::escapes::{escape, unescape};
use crate::notation::expression;
use crate::pattern::Count;
use crate::regex;
use crate::syntax::{Builtin, Kind};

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

    fn skip_gap(&mut self) -> Fallible<()> {
        loop {
            let blanks = run(self.rest, |it| it.is_whitespace() || it == '\u{200b}');
            self.starts_line |= blanks.contains('\n');
            self.take(blanks.len());
            let Some(length) = self.comment()? else { return Ok(()) };
            let comment = self.take(length);
            self.comments.push(comment);
        }
    }

    /// The length of the comment that starts here, if one does.
    fn comment(&mut self) -> Fallible<Option<usize>> {
        let rest = self.rest;
        let unclosed = |closer| {
            let error = self.source.error(self.span(2), "this comment is never closed");
            error.help(format!("end it with `{closer}`"))
        };
        if let Some(inside) = rest.strip_prefix("/*") {
            return Ok(Some(inside.find("*/").ok_or_else(|| unclosed("*/"))? + "/**/".len()));
        }
        if rest.starts_with("(*") && !(self.is_angled() && rest[2..].trim_start().starts_with('|'))
        {
            return Ok(Some(cursor::iso_comment(rest).ok_or_else(|| unclosed("*)"))?.len()));
        }
        if let Some(inside) = rest.strip_prefix('[').and_then(|it| cursor::until(near(it), &[']']))
        {
            // The W3C numbers its rules, and names constraints after them.
            let label = inside.trim_start().to_ascii_lowercase();
            let is_number = inside.starts_with(|it: char| it.is_ascii_digit())
                && inside.chars().all(|it| it.is_ascii_alphanumeric())
                && self.starts_line
                && head(&rest[inside.len() + 2..]).is_some();
            let is_remark = label.starts_with("wfc:") || label.starts_with("vc:") || is_number;
            return Ok(is_remark.then_some(inside.len() + 2));
        }
        let is_comment = match rest.split_at_checked(1) {
            Some(("#", after)) => {
                let code = cursor::code_point(rest).filter(|it| !it.1.starts_with(is_wordy));
                code.is_none() && self.is_sharp_comment(near(after))
            }
            Some((";", after)) => self.is_semicolon_comment(near(after)),
            _ => rest.starts_with("//") || self.starts_line && rest.starts_with("-- "),
        };
        Ok(is_comment.then(|| line(rest).len()))
    }

    /// Whether a `#` starts a comment, and is no terminal as in `S -> a#b | #`.
    fn is_sharp_comment(&mut self, after: &str) -> bool {
        let text = after.trim();
        if !self.starts_line && self.follows(&["|"]) && text.starts_with('|') {
            return false;
        }
        let is_in_rule = self.statements.last().is_some_and(|it| !it.is_directive);
        let is_first = self.body().is_empty() || self.follows(&["|"]);
        if !is_in_rule || self.is_quoted || self.starts_line && !(is_first && text.is_empty()) {
            return true;
        }
        let near = after.trim_start_matches('#').split(['|', '#', '<']).next().unwrap_or_default();
        let is_prose = near
            .split(|it: char| !it.is_lowercase() && it != '\'')
            .any(|it| it.chars().count() > 2);
        let is_joined = after.starts_with(|it: char| !it.is_whitespace());
        let is_sign = match () {
            () if self.starts_line => false,
            () if is_first || self.is_attached() => is_joined || !is_prose,
            () => !self.has_quotes && !is_prose && (is_joined || text.is_empty()),
        };
        let is_apart = !is_first && !is_joined && !self.is_attached();
        let is_doubtful = !is_apart || !is_prose || after.contains(['|', '<']);
        if !is_sign && is_doubtful && (!self.has_quotes || is_first || is_joined && !is_prose) {
            let cure = "if `#` is a sign of the text, put it in quotes";
            self.doubt(1 + after.len(), "a comment", cure);
        }
        self.has_doubted_sharp |= is_sign || is_doubtful;
        !is_sign
    }

    fn is_semicolon_comment(&mut self, after: &str) -> bool {
        let text = after.trim();
        let is_open = !self.statements.is_empty() && !self.follows(&[";"]);
        let is_code = ["//", "/*", "(*", "#"].iter().any(|it| text.starts_with(it));
        let may_end_rule = is_open && (text.is_empty() || is_code || head(text).is_some());
        if self.starts_line {
            self.has_semicolon_comments |= !may_end_rule;
            return self.has_semicolon_comments;
        }
        let is_words = text.starts_with(|it| is_wordy(it) || it == ';');
        if may_end_rule || !is_words || self.is_angled() && !self.has_quotes {
            return false;
        }
        if !self.has_semicolon_comments && self.is_angled() {
            let cure = "if `;` is a sign of the text, put it in quotes";
            self.doubt(1 + after.len(), "a comment", cure);
        }
        self.has_semicolon_comments || self.is_angled()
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

    /// The token that starts here, and its length.
    fn token(&mut self) -> Fallible<(Token<'t>, usize)> {
        let rest = self.rest;
        let first = rest.chars().next().expect("the text has not ended");
        let atom = match first {
            '[' => self.class()?,
            '#' => self.coded()?,
            '?' => self.special_sequence(),
            '/' => self.regex()?,
            '%' if rest.starts_with("%empty") => Some((Kind::EMPTY, "%empty".len())),
            _ => self.literal(first)?,
        };
        if let Some((kind, length)) = atom {
            return Ok((Token::Atom(kind), length));
        }
        if let Some(count) = self.count()? {
            return Ok(count);
        }
        let is_name = |it: &&str| !it[1..].starts_with(' ') || self.names.contains(bare(it));
        if let Some(name) = cursor::angled(rest).filter(|it| first != '<' || is_name(it)) {
            return Ok((Token::Angled(bare(name)), name.len()));
        }
        let word = self.word();
        if !word.is_empty() {
            return Ok((Token::Word(word), word.len()));
        }
        let iso_brackets = ["(/", "/)", "(:", ":)"].into_iter().filter(|_| self.is_iso());
        let mut longer = ["...", ".."].into_iter().chain(iso_brackets);
        let sign = longer.find(|it| rest.starts_with(it)).unwrap_or(&rest[..first.len_utf8()]);
        Ok((Token::Sign(sign), sign.len()))
    }

    /// The W3C's `#x20`. A surrogate is in no text.
    fn coded(&self) -> Fallible<Option<(Kind, usize)>> {
        let Some((code, after)) = cursor::code_point(self.rest) else { return Ok(None) };
        let length = self.rest.len() - after.len();
        let character = expression::range(self.source, self.span(length), code, code)?.only();
        let kind = character.map_or(Kind::Choice(Vec::new()), |it| Kind::Literal(it.into()));
        Ok(Some((kind, length)))
    }

    fn word(&self) -> &'t str {
        let (word, primed) = (cursor::word(self.rest), cursor::primed(self.rest));
        let is_name = |it: &str| self.names.contains(it);
        // In ISO's `letter-vowel`, the hyphen is a minus.
        let minuend =
            word.split_once('-').filter(|&(a, b)| is_name(a) && is_name(b) && self.is_iso());
        // A textbook runs other symbols into its names, as in `aS'`.
        let last = word.rfind(char::is_uppercase).map(|at| &primed[at..]);
        match minuend {
            _ if is_name(primed) || last.is_some_and(is_name) => primed,
            Some((minuend, _)) if !is_name(word) => minuend,
            _ => word,
        }
    }

    fn literal(&mut self, opening: char) -> Fallible<Option<(Kind, usize)>> {
        let Some(ends) = closers(opening) else { return Ok(None) };
        let after = &self.rest[opening.len_utf8()..];
        let plain = cursor::until(after, ends);
        let inside = if self.has_escapes { escaped_until(after, ends) } else { plain };
        let runs_on = inside.is_none_or(|it| it.contains(' '));
        self.met_plain_backslash |= plain == Some("\\") && plain != inside && runs_on;
        let line_end = after.strip_prefix('\n').filter(|it| it.starts_with(ends)).map(|_| "\n");
        let Some(inside) = inside.or(line_end) else {
            let error =
                self.source.error(self.span(near(self.rest).len()), "this literal is never closed");
            return Err(error.help(r#"close it on this line; a quote is written '"' or "'""#));
        };
        let length = self.rest.len() - after.len() + after.ceil_char_boundary(inside.len() + 1);
        self.has_quotes = true;
        let text = if self.has_escapes { self.unescaped(inside, length) } else { inside.into() };
        Ok(Some((if text.is_empty() { Kind::EMPTY } else { Kind::Literal(text) }, length)))
    }

    /// `\n` and its kin are escapes only where they stand apart from letters, as `"\times"` is a
    /// word.
    fn unescaped(&mut self, inside: &str, length: usize) -> String {
        let quoting =
            unescape(inside, |it| escape(it).filter(|_| it.starts_with(['"', '\'', '\\'])));
        let coding = unescape(inside, |it| escape(it).filter(|_| it.starts_with(is_wordy)));
        let is_coded = coding != inside
            && !coding.contains(|it: char| it.is_ascii_alphanumeric() || it == '\\');
        let text = if is_coded { coding } else { quoting };
        if text != inside && (is_coded || self.source.name().ends_with(".ebnf")) {
            self.doubt_backslash(length);
        }
        text
    }

    fn doubt_backslash(&mut self, length: usize) {
        let cure = "the standards have no escapes: for a plain backslash, write #x5C";
        self.doubt(length, "holding an escape", cure);
    }

    fn class(&mut self) -> Fallible<Option<(Kind, usize)>> {
        let line = near(&self.rest[1..]);
        let Some(plain) = cursor::until(line, &[']']) else { return Ok(None) };
        if let Some(inside) = class::of_posix(line, self.has_escapes) {
            return self.set(inside);
        }
        if class::posix(self.rest).is_some() {
            let cure = "a class of POSIX stands inside another, as in [[:alpha:]]";
            self.doubt(plain.len() + 2, "one of these characters", cure);
        }
        // To ISO, `[]` is an empty option.
        let is_empty = self.is_iso() && (line.starts_with(']') || line.starts_with("[]"));
        if let Some(inside) =
            class::of_brackets(line, self.has_escapes).filter(|_| !self.may_be_bare() && !is_empty)
        {
            if inside.starts_with(']') && inside.contains('[') {
                let cure = "for an empty option, put blanks inside the brackets";
                self.doubt(inside.len() + 2, "one of these characters", cure);
            }
            return self.set(inside);
        }
        let is_name = |it: &str| self.names.contains(it) || Builtin::named(it).is_some();
        // To ISO, `[a-b]` is an optional exception.
        let is_exception = self.is_iso()
            && plain.split_once('-').is_some_and(|(kept, lost)| is_name(kept) && is_name(lost));
        let looks = if is_exception { Looks::Option } else { class::looks(plain, line, is_name) };
        if looks == Looks::Option
            && (is_exception || self.style.is_some_and(|it| it.definer == "::=" && !it.is_angled))
            && class::could_list(plain)
        {
            let cure = "for an option, put blanks inside the brackets; for a class, write codes as in #x61";
            self.doubt(plain.len() + 2, "an option", cure);
        }
        if looks == Looks::Option || looks == Looks::Either && !self.settles_on_class(plain) {
            return Ok(None);
        }
        let escaped =
            class::escaped(line, plain, || self.open_options()).filter(|_| self.has_escapes);
        self.met_plain_backslash |= self.has_escapes && escaped.is_none();
        self.set(escaped.unwrap_or(plain))
    }

    /// How many options are open, of those that start near here.
    fn open_options(&self) -> i32 {
        let near = &self.body()[self.body().len().saturating_sub(cursor::LOOKAHEAD)..];
        near.iter().fold(0, |open, (token, _)| match token {
            Token::Sign("[") => open + 1,
            Token::Sign("]") => 0.max(open - 1),
            _ => open,
        })
    }

    fn set(&mut self, inside: &str) -> Fallible<Option<(Kind, usize)>> {
        let length = inside.len() + "[]".len();
        let set = match class::read(inside, self.has_escapes) {
            Ok(set) => set,
            Err(Fault::Range(first, last)) => {
                expression::range(self.source, self.span(length), first, last)?
            }
            // The scan goes on, since it may yet show that no backslash escapes.
            Err(Fault::Unknown(name)) => {
                let message = format!("{} has no meaning in a class", quote(name));
                let cure =
                    r"there are `\d`, `\p{L}`, `[:alpha:]` and their kin; a backslash is #x5C";
                self.warnings.push(self.source.error(self.span(length), message).help(cure));
                return Ok(Some((Kind::Set(Characters::all()), length)));
            }
        };
        if self.has_escapes && inside.contains('\\') {
            self.doubt_backslash(length);
        }
        Ok(Some((Kind::Set(set), length)))
    }

    /// For brackets whose inside could be either.
    fn settles_on_class(&mut self, inside: &str) -> bool {
        let is_word = inside.len() > 2 && cursor::word(inside) == inside;
        let is_misspelt = || did_you_mean(inside, self.names.iter().copied()).is_some();
        if self.is_angled() && !self.has_quotes || is_word && (self.is_iso() || is_misspelt()) {
            return false;
        }
        if is_word || self.is_angled() {
            let cure = "for an option, put blanks inside the brackets";
            self.doubt(inside.len() + 2, "one of these characters", cure);
        }
        true
    }

    /// ISO's `? words ?`, where a `?` cannot be an option.
    fn special_sequence(&self) -> Option<(Kind, usize)> {
        let follows_count = ends_in_count(self.body());
        let is_operand = self.body().is_empty() || self.follows(&["|", ",", "(", "[", "{", "-"]);
        let (inside, _) = self.rest[1..].split_once('?').filter(|_| !self.is_angled())?;
        (is_operand || follows_count).then(|| (Kind::Prose(inside.trim().into()), inside.len() + 2))
    }

    fn regex(&self) -> Fallible<Option<(Kind, usize)>> {
        let after = &self.rest[1..];
        let is_sign = self.is_attached() && !self.follows(&["(", "|"])
            || after.starts_with([' ', '<', '|', ')']);
        let Some(inside) = escaped_until(after, &['/']).filter(|_| !is_sign) else {
            return Ok(None);
        };
        let span = self.span(inside.len() + 2);
        Ok(Some((regex::read(self.source, inside, span)?.kind, inside.len() + 2)))
    }

    fn count(&self) -> Fallible<Option<(Token<'t>, usize)>> {
        let Some(after) = self.rest.strip_prefix('{').filter(|_| self.is_attached()) else {
            return Ok(None);
        };
        let inside = run(after, |it| it.is_ascii_digit() || it == ',');
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        if least.is_empty() || most.contains(',') || !after[inside.len()..].starts_with('}') {
            return Ok(None);
        }
        let count = expression::count(self.source, self.span(inside.len() + 2), least, most)?;
        Ok(Some((Token::Count(count), inside.len() + 2)))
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
