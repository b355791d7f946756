//! A quick pass over the brackets of a text, which needs no stack.

use lopper_source::parsing::{MAX_NESTING, too_deep};
use lopper_source::{Fallible, Source, Span};

use crate::strings::{closed_length, string_length};

/// How many quotes in notation a line may leave unclosed. Each costs a search to the line's end.
const MAX_STRAY_QUOTES: usize = 100;

#[inline]
fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_'".contains(byte) || *byte > 127
}

/// The words and signs of `text` outside its strings and comments, with their offsets.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (next, bytes.get(next..).filter(|rest| !rest.is_empty())?);
            next += match rest {
                [b'/', b'/', ..] => rest.iter().take_while(|&&byte| byte != b'\n').count(),
                [b'"', ..] => string_length(rest),
                [b'`', ..] => quoted_length(rest, |_| ()),
                [b'<', b'|', ..] | [b'|' | b'-', b'>', ..] => 2,
                _ => rest.iter().take_while(|byte| is_in_word(byte)).count().max(1),
            };
            if !rest.starts_with(b"//") && !rest[0].is_ascii_whitespace() {
                return Some((start, &bytes[start..next]));
            }
        }
    })
}

/// The tokens of `span`, for a text that may be broken. `||` is one. A backtick is a token of its
/// own if it has lost its partner, and would take that of a later member.
pub(crate) fn words(source: &Source, span: Span) -> impl Iterator<Item = Span> {
    let (text, mut next) = (&source.text()[..span.end()], span.start());
    std::iter::from_fn(move || {
        let mut rest = text[next..].trim_start();
        while rest.starts_with("//") {
            rest = rest[rest.find('\n')?..].trim_start();
        }
        // Unlike `tokens`, this knows the blanks outside ASCII.
        let in_word =
            |it: char| !it.is_whitespace() && is_in_word(&u8::try_from(it).unwrap_or(u8::MAX));
        let length = match rest.len() - rest.trim_start_matches(in_word).len() {
            0 if rest.starts_with("||") => 2,
            0 => match rest.split_at(tokens(rest).next()?.1.len()) {
                (quoted, after) if runs_away(quoted, after) => 1,
                (token, _) => token.len(),
            },
            word => word,
        };
        let start = text.len() - rest.len();
        next = start + length;
        Some(Span::new(start, next))
    })
}

/// Whether `quoted` runs into a later member, where its last backtick seems to open another text.
fn runs_away(quoted: &str, after: &str) -> bool {
    quoted.lines().skip(1).any(|line| line.trim_start().starts_with('|'))
        && after.chars().take_while(|&it| it != '\n').filter(|&it| it == '`').count() % 2 == 1
}

/// The length of the notation that `bytes` starts with, or 1 if its backtick is never closed.
/// `on_stray` gets each quote in it that is never closed, with the rest of its line.
fn quoted_length(bytes: &[u8], mut on_stray: impl FnMut(Span)) -> usize {
    let mut length = 1;
    loop {
        match bytes[length..] {
            [] => return 1,
            [b'`', ..] => return length + 1,
            [b'"', ..] => {
                // After a quote that is never closed, no string starts on the same line.
                let rest = &bytes[length..];
                length += closed_length(rest).unwrap_or_else(|line| {
                    on_stray(Span::new(length, length + line));
                    rest[..line].iter().take_while(|&&byte| byte != b'`').count()
                });
            }
            _ => length += 1,
        }
    }
}

/// 1 for a token that opens a bracket, -1 for one that closes it, and 0 for any other.
pub(crate) fn bracket(token: &[u8]) -> isize {
    match token {
        b"(" | b"[" | b"{" | b"<|" => 1,
        b")" | b"]" | b"}" | b"|>" => -1,
        _ => 0,
    }
}

/// What lies between the tokens of a file: its comments, with the blanks around them.
pub fn comments(source: &Source) -> Vec<Span> {
    let (text, mut end) = (source.text(), 0);
    let tokens = tokens(text).map(|(start, token)| (start, token.len())).chain([(text.len(), 0)]);
    let gap = |(start, length)| Span::new(std::mem::replace(&mut end, start + length), start);
    tokens.map(gap).filter(|gap| gap.start() < gap.end()).collect()
}

/// Whether `text` holds only blanks and comments.
pub(crate) fn is_blank(text: &str) -> bool {
    tokens(text).next().is_none()
}

/// A bound on how deep the parser will recurse in `span`. Refuses what it could not parse quickly.
pub(crate) fn nesting(source: &Source, span: Span) -> Fallible<usize> {
    let (mut brackets, mut keywords, mut deepest) = (0_usize, 0_usize, 0);
    let mut strays = StrayQuotes::default();
    for (offset, token) in tokens(source.slice(span)) {
        match token {
            [b'`', ..] => strays.count(source, Span::new(span.start() + offset, span.end()))?,
            b"(" | b"[" | b"<|" => brackets += 1,
            // It takes over from its `match`.
            b"{" => (brackets, keywords) = (brackets + 1, keywords.saturating_sub(1)),
            b")" | b"]" | b"}" | b"|>" => brackets = brackets.saturating_sub(1),
            b"if" | b"let" | b"->" | b"match" => keywords += 1,
            b"else" | b"in" => keywords = keywords.saturating_sub(1),
            // Nothing closes an arrow or a guard's `let`, but neither outlasts its declaration.
            b"fun" | b"system" if brackets == 0 => keywords = 0,
            _ => {}
        }
        let depth = brackets + keywords;
        if depth > MAX_NESTING {
            return Err(too_deep(source, source.char_at(span.start() + offset)));
        }
        deepest = deepest.max(depth);
    }
    Ok(deepest)
}

/// The unclosed quotes in notation, on the latest line that has any.
#[derive(Default)]
struct StrayQuotes {
    line_end: usize,
    count: usize,
}

impl StrayQuotes {
    /// Adds those of the notation that `rest` starts with.
    fn count(&mut self, source: &Source, rest: Span) -> Fallible<()> {
        let mut excess = None;
        quoted_length(source.slice(rest).as_bytes(), |stray| {
            let line_end = rest.start() + stray.end();
            let count = if line_end == self.line_end { self.count + 1 } else { 1 };
            *self = Self { line_end, count };
            if count > MAX_STRAY_QUOTES {
                excess = Some(source.char_at(rest.start() + stray.start()));
            }
        });
        let Some(quote) = excess else { return Ok(()) };
        let cause = format!("this line has more than {MAX_STRAY_QUOTES} quotes that close nothing");
        Err(source.error(quote, cause).help("close them, or break the line"))
    }
}

/// The innermost bracket that is still open at the end of `span`.
pub(crate) fn open_bracket(source: &Source, span: Span) -> Option<Span> {
    let mut open = Vec::new();
    for (offset, token) in tokens(source.slice(span)) {
        let start = span.start() + offset;
        match token {
            b"(" | b"[" | b"{" | b"<|" => open.push(Span::new(start, start + token.len())),
            b")" | b"]" | b"}" | b"|>" => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

/// Whether `text` has a backtick outside its strings and comments.
pub fn has_backticks(text: &str) -> bool {
    tokens(text).any(|(_, token)| token.starts_with(b"`"))
}
