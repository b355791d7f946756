//! The classes of characters, and the words that they make.

pub(crate) fn is_letter(c: char) -> bool {
    unicode_ident::is_xid_continue(c) || matches!(c, '\'' | '₀'..='₉')
}

/// A run of these is one sign in a template.
pub(crate) fn is_operator(c: char) -> bool {
    c.is_ascii_punctuation() && !"()[]{},;\"`'_".contains(c)
}

pub(crate) fn is_closer(c: char) -> bool {
    ")]}⟩⟧⌋⌉»".contains(c)
}

/// The length of the name or the number that `text` starts with, or 0.
pub(crate) fn word_length(text: &str) -> usize {
    let starts = |c: char| unicode_ident::is_xid_start(c) || c == '_' || c.is_ascii_digit();
    if text.starts_with(starts) { text.find(|c| !is_letter(c)).unwrap_or(text.len()) } else { 0 }
}

/// Whether `text` has the form of an unqualified name.
pub fn is_word(text: &str) -> bool {
    word_length(text) == text.len() && text.starts_with(|c: char| !c.is_ascii_digit())
}

/// The first letter of `word`, if it is one that can be a token on its own, as in `λx`.
pub(crate) fn lone_letter(word: &str) -> Option<&str> {
    Some(&word[..word.ceil_char_boundary(1)]).filter(|first| !first.is_ascii())
}
