//! Text that is typed at a prompt, and the terms that are read from it.

use lopper_program::Query;
use lopper_signature::Typing;
use lopper_source::{Diagnostics, Location, Source, Span};

/// Some lines from a prompt, or a part of them. Messages show the whole line.
#[derive(Clone, Debug)]
pub struct Input {
    /// Where it is.
    pub location: Location,
}

/// Terms that were read together.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The terms.
    pub queries: Vec<Query>,
    /// The name of each variable of their `let`s, by its number.
    pub variables: Vec<Box<str>>,
    /// Their one type, and those of their unknowns.
    pub typing: Typing,
}

impl Input {
    /// Lines of the stream `name`, the first of which has the number `line`.
    pub fn new(name: &str, line: usize, text: &str) -> Result<Self, Diagnostics> {
        let source = Source::typed(name, line, text)?;
        Ok(Self { location: source.at(Span::new(0, source.text().len())) })
    }

    /// Its text.
    pub fn text(&self) -> &str {
        self.location.source.slice(self.location.span)
    }

    /// The part in a range of the bytes of its text.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        let (Location { source, span }, mut part) = (&self.location, self.clone());
        part.location.span = Span::new(span.start() + range.start, span.start() + range.end);
        debug_assert!(source.text().get(part.location.span.range()).is_some());
        part
    }

    /// The lines of `earlier`, and then these, which keep their numbers.
    pub fn after(&self, earlier: &Self) -> Result<Self, Diagnostics> {
        let (first, _) = self.location.line_and_column();
        let line = first.saturating_sub(earlier.text().lines().count()).max(1);
        Self::new(
            self.location.source.name(),
            line,
            &format!("{}\n{}", earlier.text(), self.text()),
        )
    }

    /// An error that points at it.
    pub fn error(&self, cause: &str, cure: Option<&str>) -> Diagnostics {
        self.location.error(cause).maybe_help(cure).into()
    }

    /// Whether one of `errors` points into its lines.
    pub fn is_blamed_by(&self, errors: &Diagnostics) -> bool {
        errors.points_into(&self.location.source)
    }
}
