//! Reads the text of a definition, such as `if c then a else b` or `f(args, ...)`.

use std::ops::Range;

use crate::characters::{is_operator, lone_letter, word_length};
use crate::production::{Item, Literal, Part};

const DOTS: &str = "...";

/// What is wrong with a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplateError {
    /// It has no token and no slot.
    Empty,
    /// The slot with this index does not occur.
    Missing(usize),
    /// A slot occurs again at these bytes.
    Repeated(Range<usize>),
    /// The `...` at these bytes follows no slot.
    StrayDots(Range<usize>),
    /// The character at these bytes cannot be part of a token.
    Reserved(Range<usize>),
}

/// The length of the token or the slot that `text` starts with.
fn piece_length(text: &str, slots: &[&str]) -> usize {
    let word = &text[..word_length(text)];
    if !word.is_empty() {
        let letter = lone_letter(word).filter(|it| slots.contains(&&word[it.len()..]));
        return letter.filter(|_| !slots.contains(&word)).unwrap_or(word).len();
    } else if text.starts_with(DOTS) {
        return DOTS.len();
    }
    let goes_on = |&(at, c): &(usize, char)| is_operator(c) && !text[at..].starts_with(DOTS);
    text.char_indices().take_while(goes_on).count().max(text.ceil_char_boundary(1))
}

/// The bytes of each token and each slot of `text`, and whether a blank parts it from the last.
fn pieces(text: &str, slots: &[&str]) -> impl Iterator<Item = (Range<usize>, bool)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let blanks = text[end..].find(|c: char| !c.is_whitespace())?;
        let (start, spaced) = (end + blanks, blanks > 0 && end > 0);
        end = start + piece_length(&text[start..], slots);
        Some((start..end, spaced))
    })
}

/// Where the template `text` has one of `slots`, with the index of that.
pub fn slot_places(text: &str, slots: &[&str]) -> impl Iterator<Item = (usize, Range<usize>)> {
    pieces(text, slots).filter_map(move |(bytes, _)| {
        Some((slots.iter().position(|slot| *slot == &text[bytes.clone()])?, bytes))
    })
}

/// The items of `text`, in which these names are slots and all else is a token.
pub fn template(text: &str, slots: &[&str]) -> Result<Vec<Item>, TemplateError> {
    let (mut parts, mut seen) = (Vec::new(), vec![false; slots.len()]);
    for (Range { start, end }, spaced) in pieces(text, slots) {
        let piece = &text[start..end];
        if piece == DOTS {
            let list = list_slot(&mut parts).ok_or(TemplateError::StrayDots(start..end))?;
            parts.push(list);
        } else if piece.starts_with(|c: char| c == '"' || c == '`' || c.is_control()) {
            return Err(TemplateError::Reserved(start..end));
        } else if let Some(index) = slots.iter().position(|slot| *slot == piece) {
            if std::mem::replace(&mut seen[index], true) {
                return Err(TemplateError::Repeated(start..end));
            }
            parts.push(Part::Slot { index, spaced });
        } else {
            parts.push(Part::Token(Literal { text: piece.into(), spaced }));
        }
    }
    match seen.iter().position(|&seen| !seen) {
        Some(missing) => Err(TemplateError::Missing(missing)),
        None if parts.is_empty() => Err(TemplateError::Empty),
        None => Ok(parts.into_iter().map(Item).collect()),
    }
}

/// Takes the slot, and perhaps the separator, that come before `...`.
fn list_slot(parts: &mut Vec<Part>) -> Option<Part> {
    let (last, separator) = match parts.pop()? {
        Part::Token(separator) => (parts.pop()?, Some(separator)),
        last => (last, None),
    };
    let Part::Slot { index, spaced } = last else { return None };
    Some(Part::List { index, spaced, separator })
}
