//! A damaged file gets a result or a message, and never a crash.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make this a longer search, or another one.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::SAMPLES;

#[derive(Clone, Debug)]
enum Edit {
    Delete(Index),
    Swap(Index, Index),
    /// Puts a copy of the first token in place of the second.
    Replace(Index, Index),
    /// Puts a copy of the first token before the second.
    Repeat(Index, Index),
    Insert(char, Index),
    CutShort(Index),
}

fn edit() -> impl Strategy<Value = Edit> {
    let (one, two) = (any::<Index>, any::<(Index, Index)>);
    prop_oneof![
        2 => one().prop_map(Edit::Delete),
        2 => two().prop_map(|(a, b)| Edit::Swap(a, b)),
        6 => two().prop_map(|(a, b)| Edit::Replace(a, b)),
        2 => two().prop_map(|(a, b)| Edit::Repeat(a, b)),
        1 => (any::<char>(), one()).prop_map(|(new, at)| Edit::Insert(new, at)),
        1 => one().prop_map(Edit::CutShort),
    ]
}

/// Words and single signs, each with the blanks after it.
fn tokens(text: &str) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || "?_".contains(c);
    let mut tokens = vec![String::new()];
    for c in text.chars() {
        let last = tokens.last_mut().unwrap();
        match c.is_whitespace() || (is_word(c) && last.ends_with(is_word)) {
            true => last.push(c),
            false => tokens.push(c.into()),
        }
    }
    tokens
}

fn damaged(text: &str, edits: &[Edit]) -> String {
    let mut tokens = tokens(text);
    for edit in edits {
        let count = tokens.len();
        match edit {
            Edit::Delete(at) => tokens[at.index(count)].clear(),
            Edit::Swap(a, b) => tokens.swap(a.index(count), b.index(count)),
            Edit::Replace(a, b) => tokens[b.index(count)] = a.get(&tokens).clone(),
            Edit::Repeat(a, b) => tokens.insert(b.index(count), a.get(&tokens).clone()),
            Edit::Insert(new, at) => tokens[at.index(count)].push(*new),
            Edit::CutShort(at) => tokens.truncate(at.index(count) + 1),
        }
    }
    tokens.concat()
}

fn config() -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed =
        if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(0) } else { usual.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..usual }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_damage_crashes_a_command(which: Index, edits in prop::collection::vec(edit(), 1..4)) {
        let sample = which.get(&SAMPLES);
        let text = damaged(&sample.text(), &edits);
        let ran = sample.run_on("", text.as_bytes(), &["--timeout", "2", "--max-memory", "256"]);
        let message = String::from_utf8_lossy(&ran.stderr);
        let is_explained = match ran.status.code() {
            Some(0) => !message.contains("panicked"),
            Some(1..=3) => message.contains("error: "),
            _ => false,
        };
        prop_assert!(is_explained, "{}: {}\n{text}\n{message}", sample.name, ran.status);
    }
}
