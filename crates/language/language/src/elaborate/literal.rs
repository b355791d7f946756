//! The values of numbers and strings.

use dashu_int::IBig;
use lopper_source::wording::quote;
use lopper_source::{Fallible, Source, Span};

/// The number that is written at `span`.
pub fn integer(source: &Source, span: Span) -> Fallible<IBig> {
    let text = source.slice(span);
    if let Ok(small) = text.parse::<i64>() {
        return Ok(small.into());
    }
    IBig::from_str_with_radix_prefix(text).map(|(value, _)| value).map_err(|_| {
        let error = source.error(span, format!("{} is not an integer", quote(text)));
        error.help("write it like `1000`, `1_000`, `0xff` or `0b101`")
    })
}

/// The text between the quotes at the ends of `span`, with its escapes undone.
pub(super) fn string(source: &Source, span: Span) -> Fallible<String> {
    let end = span.end() - 1;
    let (mut value, mut rest) = (String::new(), &source.text()[span.start() + 1..end]);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (character, after) = escape(escaped).ok_or_else(|| {
            let start = end - escaped.len();
            source
                .error(source.char_at(start - 1).to(source.char_at(start)), "this is not an escape")
                .help(r#"the escapes are \\ \" \n \r \t \0 and \u{3a3}"#)
        })?;
        value.push_str(plain);
        value.push(character);
        rest = after;
    }
    Ok(value + rest)
}

/// The character that the text after a backslash stands for, and what follows.
fn escape(text: &str) -> Option<(char, &str)> {
    if let Some(braced) = text.strip_prefix("u{") {
        let (digits, after) = braced.split_once('}')?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after));
    }
    let character = match text.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        itself @ ('\\' | '"' | '\'') => itself,
        _ => return None,
    };
    Some((character, &text[1..]))
}
