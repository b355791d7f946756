//! The small pieces of a BNF file that read alike in every dialect. Each function takes the text
//! from some place on.

use crate::characters::is_wordy;

/// The spellings of `::=`, each before its prefixes.
const DEFINERS: [&str; 14] =
    ["::==", "::=", ":==", ":=", "::", ":", "-->", "->", "=>", "=", "→", "⟶", "⩴", "≔"];
/// No name in angle brackets, literal without an end, or class is looked for beyond this.
pub const LOOKAHEAD: usize = 1000;

pub fn definer(text: &str) -> Option<&'static str> {
    DEFINERS.into_iter().find(|it| text.starts_with(it))
}

/// The rest of the line, or as much of it as a guess may depend on.
pub fn near(text: &str) -> &str {
    line(&text[..text.floor_char_boundary(LOOKAHEAD)])
}

pub fn line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}

pub fn run(text: &str, class: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(class).len()]
}

/// A name without brackets, which may be empty. It has hyphens only inside.
pub fn word(text: &str) -> &str {
    let is_part = |it| unicode_ident::is_xid_continue(it) || matches!(it, '-' | '₀'..='₉');
    let word = run(text, is_part).trim_end_matches('-');
    if text.starts_with(is_wordy) { word } else { "" }
}

/// A word and the primes after it.
pub fn primed(text: &str) -> &str {
    let stem = word(text).len();
    &text[..stem + run(&text[stem..], |it| stem > 0 && "'’′".contains(it)).len()]
}

/// A name with its angle brackets.
pub fn angled(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(['<', '⟨', '〈'])?;
    let is_part = |it| unicode_ident::is_xid_continue(it) || " -'’′./#:+,".contains(it);
    let name = run(inside, is_part);
    let rest = inside[name.len()..].strip_prefix(['>', '⟩', '〉'])?;
    name.trim_start().starts_with(is_wordy).then(|| &text[..text.len() - rest.len()])
}

/// A name as rules are known by it.
pub fn bare(name: &str) -> &str {
    name.trim_matches(['<', '>', '⟨', '⟩', '〈', '〉']).trim()
}

/// The quotes that close a literal which opens so.
pub fn closers(opening: char) -> Option<&'static [char]> {
    Some(match opening {
        '"' => &['"'],
        '\'' => &['\''],
        '`' => &['`', '\''],
        '“' | '”' | '„' => &['”', '“'],
        '‘' | '’' => &['’', '‘'],
        '«' => &['»'],
        _ => return None,
    })
}

/// The text up to the first of `ends`, on this line.
pub fn until<'t>(text: &'t str, ends: &[char]) -> Option<&'t str> {
    let stop = text.find(|it| it == '\n' || ends.contains(&it))?;
    text[stop..].starts_with(ends).then(|| &text[..stop])
}

/// One of ISO's comments, which nest, if it is closed.
pub fn iso_comment(text: &str) -> Option<&str> {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"(*" => depth += 1,
            b"*)" if depth == 1 => return Some(&text[..at + 2]),
            b"*)" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
    None
}

/// The code in the W3C's `#x20`, which may be no character's, and the text after it.
pub fn code_point(text: &str) -> Option<(u32, &str)> {
    let after = text.strip_prefix("#x")?;
    let digits = run(after, |it| it.is_ascii_hexdigit());
    Some((u32::from_str_radix(digits, 16).ok()?, &after[digits.len()..]))
}
