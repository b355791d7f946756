//! The one place that reads files, decodes them and bounds their size.

use std::fs::File;
use std::io;
use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Fallible};
use crate::source::Source;

/// The most bytes in one input.
pub const MAX_BYTES: usize = 64 << 20;

impl Source {
    /// Text that is at hand. Messages call it `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Fallible<Self> {
        Self::build(name, text.into(), None, Vec::new())
    }

    /// Text from a prompt, which starts at a line of the stream `name`.
    pub fn typed(name: &str, line: usize, text: &str) -> Fallible<Self> {
        Self::build(name, text.into(), Some(line), Vec::new())
    }

    /// Several texts, one after the other. A location in it is one in the text that it came from.
    pub fn joined(name: &str, sources: Vec<Self>) -> Fallible<Self> {
        let (mut text, mut layers) = (String::new(), Vec::new());
        for source in sources {
            let offset = text.len();
            text.extend([source.text(), "\n"]);
            layers.push((offset, source));
        }
        Self::build(name, text, None, layers)
    }

    fn build(
        name: &str,
        text: String,
        typed_at: Option<usize>,
        layers: Vec<(usize, Self)>,
    ) -> Fallible<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large(name));
        }
        Ok(Self::normalised(name, text, typed_at, layers))
    }

    /// Reads a file in UTF-8 or UTF-16. The path `-` is standard input.
    pub fn read(path: &Path) -> Fallible<Self> {
        let name = if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_bounded(path).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file".into(),
                io::ErrorKind::IsADirectory => "it is a directory".into(),
                kind => kind.to_string(),
            };
            Diagnostic::error(format!("cannot read {name}: {cause}"))
        })?;
        Self::decode(&name, bytes)
    }

    /// Text from bytes in UTF-8 or UTF-16.
    pub fn decode(name: &str, bytes: Vec<u8>) -> Fallible<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(too_large(name));
        }
        let decoded = match bytes[..] {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => from_utf16(&bytes, u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => from_utf16(&bytes, u16::from_be_bytes),
            _ => String::from_utf8(bytes).or_else(|error| {
                if may_be_latin_1(name) {
                    return Ok(error.as_bytes().iter().copied().map(char::from).collect());
                }
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                Err(String::from_utf8_lossy(valid).into_owned())
            }),
        };
        let before = match decoded {
            Ok(text) => match text.find('\0') {
                None => return Self::new(name, text),
                Some(at) => text[..at].into(),
            },
            Err(before) => before,
        };
        let source = Self::new(name, before + "\u{fffd}")?;
        let at = source.char_at(source.text().len() - '\u{fffd}'.len_utf8());
        Err(source.error(at, "this is not UTF-8 or UTF-16 text").help("save the file as UTF-8"))
    }
}

/// Old rule sheets and problems name their authors in Latin-1. These formats have no strings, and
/// different bytes stay different names, so a wrong guess changes no answer.
fn may_be_latin_1(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    ["kif", "gdl", "ari", "trs"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error(format!("{name} is larger than the limit of {} MiB", MAX_BYTES >> 20))
}

/// Whether `path` stands for standard input.
fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Stops just past the limit, since a device or a pipe may never end.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let (limit, mut bytes) = (MAX_BYTES as u64 + 1, Vec::new());
    if is_stdin(path) {
        return io::stdin().take(limit).read_to_end(&mut bytes).map(|_| bytes);
    }
    let file = File::open(path)?;
    bytes.reserve(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text, or else the part before the first fault.
fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(character) => text.push(character),
            Err(_) => return Err(text),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        for text in ["a\né𝄞\n", "\u{feff}a\r\né𝄞\r\n", "a\ré𝄞\r"] {
            let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
            for bytes in [text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                assert_eq!(Source::decode("f", bytes).unwrap().text(), "a\né𝄞\n");
            }
        }
    }

    #[test]
    fn an_old_rule_sheet_may_be_in_latin_1() {
        assert_eq!(Source::decode("f.KIF", b"; caf\xe9".into()).unwrap().text(), "; café");
    }

    #[test]
    fn a_bad_byte_is_located() {
        for bytes in [&b"ok\r\ncaf\xe9"[..], b"ok\ncaf\0"] {
            let error = crate::Diagnostics::from(Source::decode("f", bytes.into()).unwrap_err());
            assert!(error.to_string().contains("f:2:4"), "{error}");
        }
    }
}
