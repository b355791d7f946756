//! What stands between tokens: blanks, and the comments of each dialect.

use lopper_source::Fallible;

use super::{Scanner, head};
use crate::characters::is_wordy;
use crate::notation::bnf::cursor::{self, line, near, run};

impl Scanner<'_, '_> {
    pub(super) fn skip_gap(&mut self) -> Fallible<()> {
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
}
