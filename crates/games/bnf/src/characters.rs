//! Sets of characters.

use std::fmt;
use std::hash::{Hash, Hasher};

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

/// A set of characters. Displays as a class, such as `[a-z_]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Characters(pub ClassUnicode);

impl Characters {
    pub fn of_ranges(ranges: impl IntoIterator<Item = (char, char)>) -> Self {
        Self(ClassUnicode::new(ranges.into_iter().map(|(a, b)| ClassUnicodeRange::new(a, b))))
    }

    pub fn of(characters: impl IntoIterator<Item = char>) -> Self {
        Self::of_ranges(characters.into_iter().map(|it| (it, it)))
    }

    /// The characters among some code points. Surrogates are none.
    pub fn of_codes(first: u32, last: u32) -> Self {
        let parts = [(first, last.min(0xD7FF)), (first.max(0xE000), last.min(char::MAX as u32))];
        let range = |(a, b)| char::from_u32(a).zip(char::from_u32(b)).filter(|_| a <= b);
        Self::of_ranges(parts.into_iter().filter_map(range))
    }

    pub fn all() -> Self {
        Self::of_ranges([('\0', char::MAX)])
    }

    /// An ASCII letter in both cases, or any other character alone.
    pub fn caseless(character: char) -> Self {
        Self::of([character.to_ascii_lowercase(), character.to_ascii_uppercase()])
    }

    pub fn ranges(&self) -> impl Iterator<Item = (char, char)> {
        self.0.iter().map(|range| (range.start(), range.end()))
    }

    pub fn iter(&self) -> impl Iterator<Item = char> {
        self.ranges().flat_map(|(first, last)| first..=last)
    }

    pub fn contains(&self, character: char) -> bool {
        let ranges = self.0.ranges();
        let index = ranges.partition_point(|range| range.end() < character);
        ranges.get(index).is_some_and(|range| range.start() <= character)
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.0.difference(&other.0);
        self
    }

    /// Its member, if it has just one.
    pub fn only(&self) -> Option<char> {
        let mut members = self.iter();
        members.next().filter(|_| members.next().is_none())
    }

    /// The member that reads best in a repair.
    pub fn sample(&self) -> Option<char> {
        let preferred = ['x', '0'].into_iter().chain('a'..='z').chain(' '..='~').chain(['\n']);
        preferred.filter(|&it| self.contains(it)).chain(self.iter()).next()
    }
}

impl Hash for Characters {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ranges().for_each(|range| range.hash(state));
    }
}

impl fmt::Display for Characters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_RANGES: usize = 8;
        let complement = Self::all().without(self);
        let is_negated = self.contains(char::MAX) && complement.iter().next().is_some();
        let listed = if is_negated { &complement } else { self };
        let spelled = |it: char| match it {
            '!'..='~' if !"-]^".contains(it) => it.to_string(),
            _ => format!("#x{:X}", it as u32),
        };
        f.write_str(if is_negated { "[^" } else { "[" })?;
        for (first, last) in listed.ranges().take(MOST_RANGES) {
            match last as u32 - first as u32 {
                0 => write!(f, "{}", spelled(first))?,
                1 => write!(f, "{}{}", spelled(first), spelled(last))?,
                _ => write!(f, "{}-{}", spelled(first), spelled(last))?,
            }
        }
        f.write_str(if listed.ranges().count() > MOST_RANGES { "...]" } else { "]" })
    }
}

/// Whether a character can be part of a word.
pub fn is_wordy(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a byte of `text` lies inside a word.
pub fn splits_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_wordy) && text[at..].starts_with(is_wordy)
}

/// The character, if `text` is just one.
pub fn only_character(text: &str) -> Option<char> {
    text.parse().ok()
}

/// The text up to the first of `ends` that no backslash hides, on this line.
pub fn escaped_until<'t>(text: &'t str, ends: &[char]) -> Option<&'t str> {
    let mut is_hidden = false;
    let stop = text.find(|it| {
        let stops = it == '\n' || (!is_hidden && ends.contains(&it));
        is_hidden = it == '\\' && !is_hidden;
        stops
    })?;
    text[stop..].starts_with(ends).then(|| &text[..stop])
}
