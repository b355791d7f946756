//! Users' text, measured, cut to size and escaped.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `text`, with an escape for each character that XML forbids, or that would break or turn a line.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let disrupts = matches!(
            character,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        );
        if disrupts || character.is_control() {
            let _ = write!(shown, "{}", character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `text` as the content of an element of XML or HTML.
pub fn markup(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// How many columns `text` takes in a monospaced font.
pub fn columns(text: &str) -> usize {
    visible(text).width()
}

/// How many bytes of `text` fit in `room` columns.
fn fitting(text: &str, room: usize) -> usize {
    let mut used = 0;
    let overflows = |&(_, character): &(usize, char)| {
        used += character.width().unwrap_or(0);
        used > room
    };
    text.char_indices().find(overflows).map_or(text.len(), |(at, _)| at)
}

/// As much of `text` as fits in `room` columns, with `…` for the rest.
pub fn clip(text: &str, room: usize) -> String {
    let text = visible(text);
    match fitting(&text, room) == text.len() {
        true => text,
        false => format!("{}…", &text[..fitting(&text, room - 1)]),
    }
}

/// `text` in at most `most` lines of `room` columns, broken after spaces where it can be.
pub fn wrap(text: &str, room: usize, most: usize) -> Vec<String> {
    let text = visible(text);
    let (mut lines, mut rest) = (Vec::new(), text.as_str());
    while lines.len() + 1 < most && fitting(rest, room) < rest.len() {
        let full = fitting(rest, room);
        let space = rest[..full].rfind(' ').filter(|&at| at > full / 3);
        let (line, after) = rest.split_at(space.map_or(full, |at| at + 1));
        lines.push(line.to_owned());
        rest = after;
    }
    lines.push(clip(rest, room));
    lines
}

/// As in "1 leaf" and "1,024 leaves".
pub fn count(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// As in "1,024".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_take_two_columns() {
        assert_eq!(clip("木木木木", 8), "木木木木");
        assert_eq!(clip("木木木木", 6), "木木…");
    }

    #[test]
    fn lines_break_after_spaces_and_the_last_is_cut() {
        assert_eq!(wrap("[one, two, three, four, five]", 12, 2), ["[one, two, ", "three, four…"]);
        assert_eq!(wrap("abcdefg", 3, 9), ["abc", "def", "g"]);
    }

    #[test]
    fn markup_and_control_characters_become_text() {
        assert_eq!(markup("<é>&\0\u{ffff}"), r"&lt;é&gt;&amp;\u{0}\u{ffff}");
    }
}
