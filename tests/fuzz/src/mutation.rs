//! Mutation by whole phrases. That of bytes alone seldom gets past the grammar to the checks.

use std::ops::Range;

use fastrand::Rng;

/// Replaces, repeats or deletes a phrase of `data[..size]`, or leaves the change to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|it| !it.is_empty() && random.bool());
    match text.map(|text| edited(text, &mut random)) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn edited(text: &str, random: &mut Rng) -> String {
    let kind = random.choice([word, word, call, call, line]).unwrap();
    let [from, to] =
        [(); 2].map(|()| kind(text, text.floor_char_boundary(random.usize(..text.len()))));
    let (before, old, after) = (&text[..to.start], &text[to.clone()], &text[to.end..]);
    match random.u8(..8) {
        0 => [before, after].concat(),
        1 => [before, &text[from], random.choice([" ", ", "]).unwrap(), old, after].concat(),
        2 => [before, &old.repeat(random.usize(2..40)), after].concat(),
        _ => [before, &text[from], after].concat(),
    }
}

/// The word at `at`, or the next one.
fn word(text: &str, at: usize) -> Range<usize> {
    let is_letter = |c: char| c.is_alphanumeric() || "?_".contains(c);
    let at = text[at..].find(is_letter).map_or(at, |skipped| at + skipped);
    let rest = text[at..].trim_start_matches(is_letter);
    text[..at].trim_end_matches(is_letter).len()..text.len() - rest.len()
}

/// A word with its arguments, or a text in brackets.
fn call(text: &str, at: usize) -> Range<usize> {
    let head = if text[at..].starts_with(['(', '[', '{']) { at..at } else { word(text, at) };
    let mut depth = 0;
    for (offset, character) in text[head.end..].char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => return head.start..head.end + offset + 1,
            _ if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    head
}

fn line(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    start..text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}
