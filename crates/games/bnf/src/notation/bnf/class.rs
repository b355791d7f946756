//! Square brackets, which hold a class of characters for the W3C and an option for ISO.

use regex_syntax::ast::ClassAsciiKind;

use super::cursor::{angled, closers, code_point, run, until, word};
use crate::characters::{Characters, escaped_until, is_wordy};
use crate::notation::escapes::escape;
use crate::regex;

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
    let has_property = inside.contains(r"\p{") || inside.contains(r"\P{");
    if inside.starts_with('^') || has_property && !inside.contains(['[', '"', '\'']) {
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
    let is_other = match line.starts_with('[') {
        true => {
            others.contains(is_wordy)
                || starts_with_literal(rest)
                || closes(&rest[others.len() + 1..], 0)
        }
        // An empty option, and then one that is not.
        false => {
            line.starts_with(']')
                && others
                    .split_once('[')
                    .is_some_and(|(_, it)| it.contains(is_wordy) || starts_with_literal(it))
        }
    };
    let is_spaced = others.contains(char::is_whitespace) && !others.starts_with(r"\]");
    let inside = &line[..line.len() - rest.len() + others.len()];
    (!is_other && !is_spaced).then_some(inside)
}

/// The inside of a class that holds one of POSIX's, as `[_[:alpha:]]` does.
pub fn of_posix(line: &str, has_escapes: bool) -> Option<&str> {
    let (mut rest, mut has_posix) = (line, false);
    while !rest.starts_with(']') {
        // In an option, it may be the inside of a literal.
        let quote = line[..line.len() - rest.len()].chars().next_back().and_then(closers);
        let named =
            posix(rest).filter(|it| quote.is_none_or(|ends| !rest[it.len()..].starts_with(ends)));
        has_posix |= named.is_some();
        rest = match named {
            Some(named) => &rest[named.len()..],
            None if rest.is_empty() || rest.starts_with('[') && !has_posix => return None,
            None => member(rest, has_escapes).map_or_else(|_| &rest[1..], |it| it.1),
        };
    }
    (has_posix && !starts_with_literal(line)).then(|| &line[..line.len() - rest.len()])
}

/// The `[:name:]` that `text` starts with.
pub fn posix(text: &str) -> Option<&str> {
    let after = text.strip_prefix("[:")?;
    let name = run(after, |it| it.is_ascii_alphabetic() || it == '^');
    let is_closed = !name.is_empty() && after[name.len()..].starts_with(":]");
    is_closed.then(|| &text[..name.len() + "[::]".len()])
}

/// The inside of a class in which a backslash hides a `]`, unless the line shows that the class
/// ends there, after `plain`. `open` counts the options around it.
pub fn escaped<'t>(line: &'t str, plain: &str, open: impl Fn() -> i32) -> Option<&'t str> {
    let inside = escaped_until(line, &[']'])?;
    let more = &inside[plain.len()..];
    let is_whole = !more.contains([' ', '['])
        || more == "][" && !line[inside.len()..].starts_with("]]")
        || closes(&line[plain.len() + 1..].replace(r"\[", ""), open());
    is_whole.then_some(inside)
}

/// Whether a line closes a square bracket that it does not open, and `depth` more.
fn closes(mut line: &str, mut depth: i32) -> bool {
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

/// Why a class cannot be read.
pub enum Fault<'t> {
    /// A range that runs backwards, or lies past all codes.
    Range(u32, u32),
    /// An escape, or a name of POSIX's form, that means nothing.
    Unknown(&'t str),
}

/// The class that `inside` lists.
pub fn read(inside: &str, has_escapes: bool) -> Result<Characters, Fault<'_>> {
    let negated = inside.strip_prefix('^').filter(|it| !it.is_empty());
    let (mut rest, mut ranges) = (negated.unwrap_or(inside), Vec::new());
    while !rest.is_empty() {
        if let Some(name) = posix(rest).or_else(|| shorthand(rest).filter(|_| has_escapes)) {
            ranges.extend(named(name).ok_or(Fault::Unknown(name))?.ranges());
            rest = &rest[name.len()..];
            continue;
        }
        let (first, after) = member(rest, has_escapes)?;
        let end = after.strip_prefix('-').filter(|it| !it.is_empty());
        let (last, after) = end.map_or(Ok((first, after)), |it| member(it, has_escapes))?;
        if first > last || first > char::MAX as u32 {
            return Err(Fault::Range(first, last));
        }
        ranges.extend(Characters::of_codes(first, last).ranges());
        rest = after;
    }
    let listed = Characters::of_ranges(ranges);
    Ok(if negated.is_some() { Characters::all().without(&listed) } else { listed })
}

fn member(text: &str, has_escapes: bool) -> Result<(u32, &str), Fault<'_>> {
    let mut characters = text.chars();
    let (first, rest) = (characters.next().expect("it is not empty"), characters.as_str());
    let (character, rest) = match escape(rest) {
        _ if first != '\\' || !has_escapes => (first, rest),
        Some(escaped) => escaped,
        None if rest.starts_with(|it: char| it.is_ascii_alphabetic()) => {
            return Err(Fault::Unknown(&text[..2]));
        }
        None => (first, rest),
    };
    Ok(code_point(text).unwrap_or((character as u32, rest)))
}

/// The escape for a class that `text` starts with.
fn shorthand(text: &str) -> Option<&str> {
    let length = match text.as_bytes() {
        [b'\\', b'p' | b'P', b'{', ..] => text.find('}')? + 1,
        [b'\\', b'p' | b'P', ..] => 3,
        [b'\\', letter, ..] if b"dswDSW".contains(letter) => 2,
        _ => return None,
    };
    text.get(..length)
}

/// The characters of a shorthand, or of a class of POSIX. Only a property goes beyond ASCII.
fn named(name: &str) -> Option<Characters> {
    let posix = match &*name.to_ascii_lowercase() {
        r"\d" => "digit",
        r"\s" => "space",
        r"\w" => "word",
        _ if name.starts_with('\\') => return regex::class(name),
        _ => name.trim_matches(['[', ':', '^', ']']),
    };
    ClassAsciiKind::from_name(posix)?;
    let is_negated = name.starts_with("[:^") || name.ends_with(char::is_uppercase);
    regex::class(&format!("[[:{}{posix}:]]", if is_negated { "^" } else { "" }))
}
