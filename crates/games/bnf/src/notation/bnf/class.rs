//! Square brackets, which hold a class of characters for the W3C and an option for ISO.

use super::cursor::{angled, closers, code_point, run, until, word};
use crate::characters::{Characters, escaped_until, is_wordy};
use crate::notation::escapes::escape;

/// What the inside of a pair of brackets looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Looks {
    Class,
    Option,
    /// As `[abc]` or `[;]` does.
    Either,
}

/// `line` follows the `[`, and starts with `inside`.
pub fn looks(inside: &str, line: &str, is_name: impl Fn(&str) -> bool) -> Looks {
    let trimmed = inside.trim();
    let words = || trimmed.split(|it| !is_wordy(it) && it != '-').map(word);
    let has_name = trimmed.match_indices('<').any(|(at, _)| angled(&trimmed[at..]).is_some());
    let has_range = ranges(trimmed) > 0;
    if inside.starts_with('^') {
        Looks::Class
    } else if trimmed.is_empty() && inside.len() != 1
        || has_name
        || starts_with_literal(line.trim_start())
        || starts_with_count(line.trim_start())
        || trimmed.starts_with('[')
        || words().any(|it| is_name(it) && !(it.len() == 1 && inside.contains('\\')))
    {
        Looks::Option
    } else if has_range || inside.contains("#x") || inside.contains('\\') {
        Looks::Class
    } else if trimmed.contains(' ') && words().any(|it| it.len() > 1)
        || inside.starts_with(' ') && inside.ends_with(' ') && !trimmed.is_empty()
    {
        Looks::Option
    } else {
        Looks::Either
    }
}

/// The inside of a class that starts with a square bracket, as `[]]`, `[^]a]` and `[[(]` do in a
/// regular expression. `line` follows the `[`.
pub fn of_brackets(line: &str, has_escapes: bool) -> Option<&str> {
    let rest = ["^]", "]", "["].into_iter().find_map(|it| line.strip_prefix(it))?;
    let others = escaped_until(rest, &[']']).filter(|_| has_escapes).or(until(rest, &[']']))?;
    let is_nested = line.starts_with('[')
        && (others.contains(is_wordy)
            || starts_with_literal(rest)
            || closes(&rest[others.len() + 1..]));
    let inside = &line[..line.len() - rest.len() + others.len()];
    (!is_nested && !others.contains(char::is_whitespace)).then_some(inside)
}

/// Whether a line closes a square bracket that it does not open.
fn closes(mut line: &str) -> bool {
    let mut depth = 0;
    while let Some(first) = line.chars().next().filter(|_| depth >= 0) {
        depth += i32::from(first == '[') - i32::from(first == ']');
        let rest = &line[first.len_utf8()..];
        let after_literal = closers(first).and_then(|it| Some(rest.split_once(it)?.1));
        let after_member =
            || rest.trim_start_matches('^').strip_prefix(']').filter(|_| first == '[');
        line = after_literal.or_else(after_member).unwrap_or(rest);
    }
    depth < 0
}

/// Whether the inside of an option would do for a class too, as in `[e]` where `e` has a rule.
pub fn could_list(inside: &str) -> bool {
    inside.contains(is_wordy)
        && inside.split(|it| !is_wordy(it)).all(|word| word.len() <= 1)
        && !inside.contains(|it: char| it.is_whitespace() || it == '<' || closers(it).is_some())
}

/// Whether it starts as ISO's `3 * "a"` does.
fn starts_with_count(line: &str) -> bool {
    let digits = run(line, |it| it.is_ascii_digit() || it == ' ');
    let repeated = line[digits.len()..].strip_prefix('*').map(str::trim_start);
    !digits.is_empty() && repeated.is_some_and(starts_with_literal)
}

/// How many ranges like `a-z` it has. The hyphen of `else-part` makes none.
fn ranges(text: &str) -> usize {
    let characters = Vec::from_iter(text.chars());
    let is_letter = |at: usize| characters.get(at).is_some_and(|it| it.is_lowercase());
    let is_range = |(at, three): &(usize, &[char])| {
        let in_word =
            is_letter(at + 2) && is_letter(at + 3) && characters.get(at + 4) != Some(&'-');
        let after_word = *at > 1 && is_letter(at - 1) && characters[at - 2] != '-';
        three[1] == '-' && three[0] < three[2] && three[0] != ' ' && !(in_word && after_word)
    };
    characters.windows(3).enumerate().filter(is_range).count()
}

/// Whether a quote here opens a literal, as in `["]"]`, and is no member, as in `["']`.
fn starts_with_literal(line: &str) -> bool {
    let mut characters = line.trim_start_matches(['(', '{', ' ']).chars();
    let Some(ends) = characters.next().and_then(closers) else { return false };
    let Some((literal, after)) = characters.as_str().split_once(ends) else { return false };
    // After a class, that second quote would stand in another class, or open a literal.
    literal.rsplit_once(']').is_none_or(|(_, between)| {
        let is_apart = between.contains('[') || between.ends_with([' ', '(', '|', ',']);
        literal == "]" || !is_apart && after.starts_with(|it| "],|)}*+? ".contains(it))
    })
}

/// The class that `inside` lists, or else a range in it that runs backwards or lies past all codes.
pub fn read(inside: &str, has_escapes: bool) -> Result<Characters, (u32, u32)> {
    let negated = inside.strip_prefix('^').filter(|it| !it.is_empty());
    let (mut rest, mut ranges) = (negated.unwrap_or(inside), Vec::new());
    while !rest.is_empty() {
        if let Some(named) = rest.get(..2).and_then(shorthand).filter(|_| has_escapes) {
            ranges.extend(named);
            rest = &rest[2..];
            continue;
        }
        let (first, after) = member(rest, has_escapes);
        let end = after.strip_prefix('-').filter(|it| !it.is_empty());
        let (last, after) = end.map_or((first, after), |it| member(it, has_escapes));
        if first > last || first > char::MAX as u32 {
            return Err((first, last));
        }
        ranges.extend(Characters::of_codes(first, last).ranges());
        rest = after;
    }
    let listed = Characters::of_ranges(ranges);
    Ok(if negated.is_some() { Characters::all().without(&listed) } else { listed })
}

fn member(text: &str, has_escapes: bool) -> (u32, &str) {
    let escaped = || text.strip_prefix('\\').filter(|_| has_escapes).and_then(escape);
    code_point(text).unwrap_or_else(|| {
        let mut characters = text.chars();
        let plain = || (characters.next().expect("it is not empty"), characters.as_str());
        let (character, rest) = escaped().unwrap_or_else(plain);
        (character as u32, rest)
    })
}

fn shorthand(escape: &str) -> Option<&'static [(char, char)]> {
    match escape {
        r"\d" => Some(&[('0', '9')]),
        r"\s" => Some(&[('\t', '\r'), (' ', ' ')]),
        r"\w" => Some(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
        _ => None,
    }
}
