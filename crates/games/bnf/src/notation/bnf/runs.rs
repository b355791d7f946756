//! Words that run symbols together, as a textbook's `aSb` and `bS'c` do.

use lopper_source::Span;
use rustc_hash::FxHashSet;

use super::scanner::{Statement, Token};

/// The names of a file that may be run into other symbols.
#[derive(Default)]
pub struct Runs<'t> {
    names: FxHashSet<&'t str>,
    /// The bytes of the longest.
    longest: usize,
    /// The words that hold no name but stand for their letters, as `ab` beside `aSb`.
    pub spelled: FxHashSet<&'t str>,
}

/// Whether a name is as short as a textbook's: two letters, or one with an index or primes.
fn is_short(name: &str) -> bool {
    let is_mark = |it: char| it.is_numeric() || "_'’′".contains(it);
    let letter = name.trim_end_matches(is_mark);
    name.len() <= 2 || letter.chars().count() == 1 || letter.find('_') == Some(1)
}

impl<'t> Runs<'t> {
    /// There are none unless all `names` are short. A stray word is no name or token as a whole.
    pub fn new(
        names: Vec<&'t str>,
        rules: &[&Statement<'t>],
        is_stray: impl Fn(&str) -> bool,
    ) -> Self {
        if !names.iter().all(|it| is_short(it)) {
            return Self::default();
        }
        let names =
            FxHashSet::from_iter(names.into_iter().filter(|it| it.starts_with(char::is_uppercase)));
        let longest = names.iter().map(|it| it.len()).max().unwrap_or(0);
        let mut runs = Self { names, longest, spelled: FxHashSet::default() };
        runs.spelled = runs.spelled_words(rules, is_stray);
        runs
    }

    /// The longest names in a word, and its other characters one by one.
    pub fn symbols<'w>(&self, mut word: &'w str) -> impl Iterator<Item = &'w str> {
        std::iter::from_fn(move || {
            let first = word.chars().next()?.len_utf8();
            let is_name = |&end: &usize| word.get(..end).is_some_and(|it| self.names.contains(it));
            let symbol;
            (symbol, word) = word.split_at((1..=self.longest).rfind(is_name).unwrap_or(first));
            Some(symbol)
        })
    }

    pub fn has_name(&self, word: &str) -> bool {
        self.symbols(word).any(|it| self.names.contains(it))
    }

    pub fn is_all_names(&self, word: &str) -> bool {
        self.symbols(word).all(|it| self.names.contains(it))
    }

    /// Whether a name could be another and some digits, as `S1` could.
    pub fn has_two_readings(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        (stem.len()..name.len()).any(|end| self.names.contains(&name[..end]))
    }

    /// A file that runs symbols together does so in its other words too: in those whose letters are
    /// terminals elsewhere, and in all if it runs terminals into names and parts no two words.
    fn spelled_words(
        &self,
        rules: &[&Statement<'t>],
        is_stray: impl Fn(&str) -> bool,
    ) -> FxHashSet<&'t str> {
        let word = |it: &(Token<'t>, Span)| it.0.word();
        let words = rules.iter().flat_map(|it| &it.body).filter_map(word);
        let (runs, others): (Vec<_>, Vec<_>) =
            words.filter(|it| is_stray(it)).partition(|it| self.has_name(it));
        if runs.is_empty() {
            return FxHashSet::default();
        }
        let (singles, longer): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|it| it.chars().count() == 1);
        let terminals =
            || runs.iter().flat_map(|it| self.symbols(it)).filter(|it| !self.names.contains(it));
        let letters = FxHashSet::from_iter(terminals().chain(singles));
        let is_parted = |pair: &[(Token<'t>, Span)]| {
            pair.iter().all(|it| word(it).is_some()) && pair[0].1.end() < pair[1].1.start()
        };
        let spells_all = terminals().any(|it| !it.starts_with(char::is_uppercase))
            && !rules.iter().flat_map(|it| it.body.windows(2)).any(is_parted);
        let is_spelled =
            |word: &&str| spells_all || self.symbols(word).all(|it| letters.contains(it));
        longer.into_iter().filter(is_spelled).collect()
    }
}
