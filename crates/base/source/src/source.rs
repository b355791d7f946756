//! Source text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

    /// Whether it has no bytes.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether `inner` lies within it.
    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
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
    /// The text with its own line ends, if it had others.
    verbatim: Option<String>,
    /// The byte order marks that it started with.
    marks: String,
    line_starts: OnceLock<Vec<u32>>,
    /// For text from a prompt, the number of its first line.
    typed_at: Option<usize>,
    /// The sources that it was joined from, if it was, each with its offset.
    layers: Vec<(usize, Source)>,
}

impl Source {
    pub(crate) fn normalised(
        name: &str,
        mut text: String,
        typed_at: Option<usize>,
        layers: Vec<(usize, Self)>,
    ) -> Self {
        let marks = text.drain(..text.len() - text.trim_start_matches('\u{feff}').len()).collect();
        let plain = text.contains('\r').then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
        let verbatim = plain.map(|plain| std::mem::replace(&mut text, plain));
        Self(Arc::new(Text {
            name: name.into(),
            text,
            verbatim,
            marks,
            line_starts: OnceLock::new(),
            typed_at,
            layers,
        }))
    }

    /// The same source with its line ends as they were written.
    pub fn verbatim(&self) -> Self {
        let Some(text) = self.0.verbatim.clone() else { return self.clone() };
        self.with_text(text, self.0.marks.clone())
    }

    /// The same source with its byte order mark, if it had one.
    pub fn marked(&self) -> Option<Self> {
        let Text { marks, text, .. } = &*self.0;
        (!marks.is_empty()).then(|| self.with_text(format!("{marks}{text}"), String::new()))
    }

    fn with_text(&self, text: String, marks: String) -> Self {
        let (name, line_starts, layers) = (self.name().into(), OnceLock::new(), Vec::new());
        Self(Arc::new(Text {
            name,
            text,
            verbatim: None,
            marks,
            line_starts,
            typed_at: None,
            layers,
        }))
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
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.name())
    }
}
