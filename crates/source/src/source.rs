//! Source text: the one place that reads files and decodes them.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Diagnostic, Fallible};

/// The most bytes in one input.
pub const MAX_BYTES: usize = 64 << 20;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// From the byte `start` up to the byte `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Its first byte.
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The byte after its last.
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// Its bytes, as an index.
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The span of `pair`, which was parsed from the text at `offset`.
    pub fn of<R: pest::RuleType>(pair: &pest::iterators::Pair<'_, R>, offset: usize) -> Self {
        Self::new(offset + pair.as_span().start(), offset + pair.as_span().end())
    }
}

/// A named text, with `\n` for every line end and no byte order mark. Cloning shares it.
#[derive(Clone)]
pub struct Source(Arc<Text>);

struct Text {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    /// For text from a prompt, the number of its first line.
    typed_at: Option<usize>,
    /// The sources that it was joined from, if it was, each with its offset.
    layers: Vec<(usize, Source)>,
}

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
        mut text: String,
        typed_at: Option<usize>,
        layers: Vec<(usize, Self)>,
    ) -> Fallible<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large(name));
        }
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Ok(Self(Arc::new(Text {
            name: name.into(),
            text,
            line_starts: OnceLock::new(),
            typed_at,
            layers,
        })))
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

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// All of it.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// A part of it.
    pub fn slice(&self, span: Span) -> &str {
        &self.text()[span.range()]
    }

    /// The character at `offset`, or nothing at the end.
    pub fn char_at(&self, offset: usize) -> Span {
        let start = self.text().floor_char_boundary(offset);
        Span::new(start, self.text().ceil_char_boundary(start + 1))
    }

    /// The place of a span.
    pub fn at(&self, span: Span) -> Location {
        let layers = &self.0.layers;
        let before = &layers[..layers.partition_point(|(offset, _)| *offset <= span.start())];
        let Some((offset, layer)) = before.last() else {
            return Location { source: self.clone(), span };
        };
        let within = |at: usize| (at - offset).min(layer.text().len());
        layer.at(Span::new(within(span.start()), within(span.end())))
    }

    /// Whether the two share one text.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether it was made by [`Self::joined`].
    pub fn is_joined(&self) -> bool {
        !self.0.layers.is_empty()
    }

    /// Whether the text at `span` came from a prompt.
    pub fn is_typed(&self, span: Span) -> bool {
        self.at(span).source.0.typed_at.is_some()
    }

    /// An error that points at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.at(span))
    }

    /// The number, from 1, and the span of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> (usize, Span) {
        let starts = self.0.line_starts.get_or_init(|| {
            let after_breaks = self.text().match_indices('\n').map(|(at, _)| at as u32 + 1);
            [0].into_iter().chain(after_breaks).collect()
        });
        let number = starts.partition_point(|&start| start as usize <= offset);
        let end = starts.get(number).map_or(self.text().len(), |&next| next as usize - 1);
        (
            number + self.0.typed_at.map_or(0, |first| first - 1),
            Span::new(starts[number - 1] as usize, end),
        )
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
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
pub fn is_stdin(path: &Path) -> bool {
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

/// A place in a source. Displays as `file:line:column`.
#[derive(Clone, Debug)]
pub struct Location {
    /// The text.
    pub source: Source,
    /// The part of it.
    pub span: Span,
}

impl Location {
    /// Both count from 1, the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let (number, line) = self.source.line_at(self.span.start());
        (number, self.source.text()[line.start()..self.span.start()].chars().count() + 1)
    }

    /// An error that points here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span, message)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.name())
    }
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
