//! What the spelling of a name says.

use lopper_source::{Source, Span};
use pest::Parser;
use rustc_hash::FxHashSet;

use crate::grammar::{Grammar, Rule};

/// Whether `text` is an unqualified name.
pub fn is_identifier(text: &str) -> bool {
    Grammar::parse(Rule::identifier, text).is_ok_and(|pairs| pairs.as_str() == text)
}

/// Whether a name, perhaps qualified, is that of a type or a constructor.
pub fn is_capitalised(name: &str) -> bool {
    split(name).1.starts_with(char::is_uppercase)
}

/// The qualifier of a name, and the rest.
pub fn split(name: &str) -> (Option<&str>, &str) {
    name.split_once('.').map_or((None, name), |(qualifier, bare)| (Some(qualifier), bare))
}

/// The first name that occurs twice, at its second occurrence.
pub fn repeated(source: &Source, names: impl IntoIterator<Item = Span>) -> Option<Span> {
    let mut seen = FxHashSet::default();
    names.into_iter().find(|&name| !seen.insert(source.slice(name)))
}

/// A variable's name without its primes, and then without its subscript.
pub fn stems(name: &str) -> [&str; 3] {
    let unprimed = name.trim_end_matches('\'');
    [name, unprimed, unprimed.trim_end_matches(|c| matches!(c, '0'..='9' | '₀'..='₉'))]
}
