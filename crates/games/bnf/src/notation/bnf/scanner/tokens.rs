//! The tokens of a right side: names, literals, counts and signs.

use lopper_source::Fallible;

use super::{Scanner, Token, ends_in_count};
use crate::characters::{escaped_until, is_wordy};
use crate::notation::bnf::cursor::{self, bare, closers, near, run};
use crate::notation::escapes::{escape, unescape};
use crate::notation::expression;
use crate::regex;
use crate::syntax::Kind;

impl<'t> Scanner<'t, '_> {
    /// The token that starts here, and its length.
    pub(super) fn token(&mut self) -> Fallible<(Token<'t>, usize)> {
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

    pub(super) fn doubt_backslash(&mut self, length: usize) {
        let cure = "the standards have no escapes: for a plain backslash, write #x5C";
        self.doubt(length, "holding an escape", cure);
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
