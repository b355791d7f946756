//! Breaks a printed term into lines, at its outermost brackets first.
//!
//! As in Oppen's "Prettyprinting", one pass measures how far each possible break is from the next
//! that is no deeper, and a second takes the breaks whose text would not fit.

use lopper_syntax::string_length;
use unicode_width::UnicodeWidthStr;

/// These stand on each side of the mark until the text is wrapped. No term prints with them.
pub(crate) const MARKS: [&str; 2] = ["\u{1}", "\u{2}"];
const INDENT: usize = 2;

/// Text in which there is no place to break.
struct Word<'a> {
    text: &'a str,
    /// Whether a space comes before it on the same line.
    spaced: bool,
    /// How many brackets are open before it.
    depth: usize,
    /// The columns of all the text before it.
    offset: usize,
}

fn columns(text: &str) -> usize {
    text.split(|c| MARKS.iter().any(|mark| mark.starts_with(c)))
        .map(|it| it.width() + 1)
        .sum::<usize>()
        - 1
}

/// A word ends at a space, or after its opening brackets. The last one is empty.
fn words(text: &str) -> Vec<Word<'_>> {
    let (bytes, mut words) = (text.as_bytes(), Vec::new());
    let (mut end, mut depth, mut offset) = (0, 0_usize, 0);
    while end < bytes.len() {
        let spaced = bytes[end] == b' ';
        end += usize::from(spaced);
        let (start, before) = (end, depth);
        while let [first, rest @ ..] = &bytes[end..]
            && *first != b' '
        {
            end += if *first == b'"' { string_length(&bytes[end..]) } else { 1 };
            match (first, rest.first()) {
                (b'(' | b'[', Some(b'[' | b']' | b')')) => depth += 1,
                (b'(' | b'[', _) => {
                    depth += 1;
                    break;
                }
                (b')' | b']', _) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        words.push(Word { text: &text[start..end], spaced, depth: before, offset });
        offset += usize::from(spaced) + columns(&text[start..end]);
    }
    words.push(Word { text: "", spaced: false, depth: 0, offset });
    words
}

/// `text` in lines of at most `width` columns, unless one word is longer than the room for it.
pub fn wrap(text: &str, width: usize) -> String {
    let words = words(text);
    let last = words.len() - 1;
    // For each word, the next that is no deeper.
    let (mut next, mut waiting) = (vec![last; last], Vec::<usize>::new());
    for (index, word) in words[..last].iter().enumerate() {
        while let Some(earlier) = waiting.pop_if(|it| words[*it].depth >= word.depth) {
            next[earlier] = index;
        }
        waiting.push(index);
    }
    let (mut lines, mut column, mut indent, mut line) = (String::new(), 0, 0, 0);
    // For each open bracket, the indentation within it and the line on which its last item began.
    let mut open = vec![(0, 0)];
    for (index, word) in words[..last].iter().enumerate() {
        let is_first = open.len() <= word.depth;
        open.resize(word.depth + 1, ((indent + INDENT).min(width / 2), line));
        let (within, began) = open[word.depth];
        // An only argument stays by its bracket for as long as it can.
        let is_only = is_first && (next[index] == last || words[next[index]].depth < word.depth);
        let end = if is_only { index + 1 } else { next[index] };
        let fits = column + words[end].offset - word.offset <= width;
        if column > within && (!fits || began < line) {
            lines += &format!("\n{:within$}", "");
            (column, indent, line) = (within, within, line + 1);
        } else if word.spaced {
            lines.push(' ');
            column += 1;
        }
        open[word.depth].1 = line;
        // A run of closing brackets can be longer than any line.
        let (name, brackets) =
            word.text.split_at(word.text.trim_end_matches([')', ']', ',']).len());
        lines += name;
        column += columns(name);
        for bracket in brackets.chars() {
            if column >= width {
                lines += &format!("\n{:indent$}", "");
                (column, line) = (indent, line + 1);
            }
            lines.push(bracket);
            column += 1;
        }
    }
    lines
}
