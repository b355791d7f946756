//! Square brackets, which hold a class of characters or an option.

use lopper_source::Fallible;
use lopper_source::wording::{did_you_mean, quote};

use super::{Scanner, Token};
use crate::characters::Characters;
use crate::notation::bnf::class::{self, Fault, Looks};
use crate::notation::bnf::cursor::{self, near};
use crate::notation::expression;
use crate::syntax::{Builtin, Kind};

impl Scanner<'_, '_> {
    pub(super) fn class(&mut self) -> Fallible<Option<(Kind, usize)>> {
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
}
