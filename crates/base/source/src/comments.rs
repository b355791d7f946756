//! How a reader says what its comments are.

use crate::source::{Source, Span};

/// Finds the comments of a text, in order. It is asked only about a text that has a bad byte.
pub type Comments = fn(&Source) -> Vec<Span>;

/// The comments that run from one of `openers` to the end of the line. `quoted` is given the rest of
/// the text, and tells the length of the quotation that starts there, if one does.
pub fn line_comments(
    source: &Source,
    openers: &[&str],
    quoted: impl Fn(&str) -> Option<usize>,
) -> Vec<Span> {
    let (text, mut at, mut comments) = (source.text(), 0, Vec::new());
    while let Some(first) = text[at..].chars().next() {
        let (start, rest) = (at, &text[at..]);
        if openers.iter().any(|opener| rest.starts_with(opener)) {
            at += rest.find('\n').unwrap_or(rest.len());
            comments.push(Span::new(start, at));
        } else {
            at += quoted(rest).unwrap_or(first.len_utf8());
        }
    }
    comments
}

/// The length of the quotation that `text` starts with, if its first character is one of `marks`.
/// It runs to the same mark, or to the end. Whatever follows an `escape` is part of it.
pub fn quotation(text: &str, marks: &[char], escape: Option<char>) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, mark) = characters.next().filter(|(_, first)| marks.contains(first))?;
    while let Some((at, character)) = characters.next() {
        if character == mark {
            return Some(at + mark.len_utf8());
        } else if Some(character) == escape {
            characters.next();
        }
    }
    Some(text.len())
}
