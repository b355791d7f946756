//! From bytes to text. A bad byte is harmless in a comment of UTF-8, and an error anywhere else.

use encoding_rs::{DecoderResult, Encoding, UTF_8};

use crate::comments::Comments;
use crate::diagnostic::Fallible;
use crate::read::{MAX_BYTES, too_large};
use crate::source::Source;

/// Marks a bad byte while a text is decoded. No text holds one, whereas U+FFFD may be meant.
const BAD: char = '\0';

impl Source {
    /// Text from bytes in UTF-8, or in the encoding that their byte order mark names. In UTF-8, a
    /// bad byte in one of its `comments` becomes U+FFFD.
    pub fn decode(name: &str, bytes: &[u8], comments: Comments) -> Fallible<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(too_large(name));
        }
        let is_wide = Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
        let marked = Self::new(name, marked_text(bytes))?;
        if !marked.text().contains(BAD) {
            return Ok(marked);
        }
        let source = Self::new(name, marked.text().replace(BAD, "\u{fffd}"))?;
        // In UTF-16 a stray byte hides the line ends after it, and so the end of its comment.
        let comments = if is_wide { Vec::new() } else { comments(&source) };
        let is_exposed = |&at: &usize| {
            let next = comments.get(comments.partition_point(|comment| comment.end() <= at));
            next.is_none_or(|comment| at < comment.start())
        };
        let characters = marked.text().chars().zip(source.text().char_indices());
        let mut bad = characters.filter(|&(mark, _)| mark == BAD).map(|(_, (at, _))| at);
        match bad.find(is_exposed).map(|at| source.char_at(at)) {
            None => Ok(source),
            Some(at) if is_wide => Err(source
                .error(at, "this is not UTF-16 text, though the file starts as such")
                .help("remove the stray bytes from this line, and save the file as UTF-8")),
            Some(at) => Err(source.error(at, "this is not UTF-8 text").help(cure(bytes))),
        }
    }
}

/// For bytes that are not UTF-8. A guess at what they are is fit only for advice.
fn cure(bytes: &[u8]) -> String {
    let wide = "UTF-16 without a byte order mark";
    let (guess, code) = match bytes.iter().position(|&byte| byte == 0) {
        None => ("Latin-1", "LATIN1"),
        Some(at) => (wide, if at.is_multiple_of(2) { "UTF-16BE" } else { "UTF-16LE" }),
    };
    format!("save the file as UTF-8: if it is {guess}, `iconv -f {code} -t UTF-8` converts it")
}

fn marked_text(mut bytes: &[u8]) -> String {
    let (mut decoder, mut text) = (UTF_8.new_decoder(), String::with_capacity(bytes.len()));
    text.extend(Encoding::for_bom(bytes).map(|_| '\u{feff}'));
    let mut piece = "\0".repeat(4 << 10);
    loop {
        let (result, read, written) =
            decoder.decode_to_str_without_replacement(bytes, &mut piece, true);
        bytes = &bytes[read..];
        text.push_str(&piece[..written]);
        match result {
            DecoderResult::InputEmpty => return text,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => text.push(BAD),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::comments::{line_comments, quotation};

    fn decode(bytes: &[u8]) -> Result<String, String> {
        let comments = |it: &_| line_comments(it, &[";"], |it| quotation(it, &['"'], Some('\\')));
        let decoded = Source::decode("f", bytes, comments).map(|it| it.text().into());
        decoded.map_err(|error| crate::Diagnostics::from(error).to_string())
    }

    fn wide(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        for line in ["a\né𝄞\u{fffd}\n", "a\r\né𝄞\u{fffd}\r\n", "a\ré𝄞\u{fffd}\r"] {
            let text = line.repeat(2000);
            let marked = format!("\u{feff}{text}");
            let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|it| wide(&marked, it));
            for bytes in [text.into(), marked.into(), little, big] {
                assert_eq!(decode(&bytes).unwrap(), "a\né𝄞\u{fffd}\n".repeat(2000));
            }
        }
    }

    #[test]
    fn a_bad_byte_in_a_comment_changes_nothing_else() {
        let decoded = decode(b"; \xe9\r\xc3\xa9 \xef\xbf\xbd ;\0\xf0\x9d");
        assert_eq!(decoded.unwrap(), "; \u{fffd}\né \u{fffd} ;\u{fffd}\u{fffd}");
    }

    #[test]
    fn any_other_is_located() {
        let lone_surrogate = [wide("\u{feff}\ncaf", u16::to_le_bytes), vec![0, 0xd8]].concat();
        for bytes in
            [&b"; \xe9\xe9\r\ncaf\xe9"[..], b"\ncaf\0", b"\"\\\"\n;  \xe9\"", &lone_surrogate]
        {
            let error = decode(bytes).unwrap_err();
            assert!(error.contains("f:2:4"), "{error}");
        }
    }

    #[test]
    fn no_comment_of_utf_16_swallows_the_lines_after_it() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let [start, rest] = ["\u{feff}a\n; caf", "\nb\n; c"].map(|it| wide(it, order));
            let error = decode(&[&start[..], b"\xe9", &rest].concat()).unwrap_err();
            assert!(error.contains("not UTF-16") && error.contains("f:2:"), "{error}");
        }
    }

    #[test]
    fn utf_16_is_not_guessed() {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert!(decode(&wide("; a\nb", bytes)).unwrap_err().contains("byte order mark"));
        }
    }
}
