//! Backslashes, as C and regular expressions have them.

/// The character that an escape stands for, and the text after it. `text` follows the backslash.
pub fn escape(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let (letter, rest) = (characters.next()?, characters.as_str());
    let character = match letter {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'f' => '\x0c',
        'v' => '\x0b',
        'x' => return code(rest, 16, 2..=2),
        'u' | 'U' => {
            let Some(braced) = rest.strip_prefix('{') else {
                return code(rest, 16, if letter == 'u' { 4..=4 } else { 8..=8 });
            };
            let (character, rest) = code(braced, 16, 1..=6)?;
            return Some((character, rest.strip_prefix('}')?));
        }
        '0'..='7' => return code(text, 8, 1..=3),
        _ if letter.is_ascii_punctuation() => letter,
        _ => return None,
    };
    Some((character, rest))
}

/// The character whose code `text` starts with, in so many digits, and the text after it.
pub fn code(
    text: &str,
    radix: u32,
    digits: std::ops::RangeInclusive<usize>,
) -> Option<(char, &str)> {
    let length = text.chars().take(*digits.end()).take_while(|it| it.is_digit(radix)).count();
    let code = u32::from_str_radix(&text[..length], radix).ok()?;
    Some((char::from_u32(code).filter(|_| digits.contains(&length))?, &text[length..]))
}

/// `text` with the escapes replaced that `decode` knows.
pub fn unescape(mut text: &str, decode: impl Fn(&str) -> Option<(char, &str)>) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        let (character, rest) = decode(after).unwrap_or(('\\', after));
        plain += before;
        plain.push(character);
        text = rest;
    }
    plain + text
}
