//! Errors and warnings, and how they are shown.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Location, Source, Span};

/// A result, or one message.
pub type Fallible<T> = Result<T, Diagnostic>;

/// Readers stop at this many errors, and keep no more warnings than this.
const MAX_SHOWN: usize = 20;
/// The same for [`Diagnostics::thorough`]. Some messages cost a search of all the names.
const MAX_THOROUGH: usize = 1000;
/// How many bytes of a long line are shown before a fault, and from it on.
const CONTEXT: (usize, usize) = (50, 70);

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// It is valid, but looks like a mistake.
    Warning,
}

/// One message. It is boxed, so that a `Result` stays small in deep recursions.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Message>);

#[derive(Clone, Debug)]
struct Message {
    severity: Severity,
    cause: String,
    location: Option<Location>,
    notes: Vec<String>,
    cures: Vec<String>,
}

impl Diagnostic {
    /// An error that has no place yet.
    pub fn error(cause: impl Into<String>) -> Self {
        let (severity, cause) = (Severity::Error, cause.into());
        Self(Box::new(Message { severity, cause, location: None, notes: vec![], cures: vec![] }))
    }

    /// The same message, as a warning.
    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    /// Gives it a location.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    /// Gives it a location if it has none.
    pub fn or_at(mut self, location: Option<&Location>) -> Self {
        self.0.location = self.0.location.take().or_else(|| location.cloned());
        self
    }

    /// Adds a fact.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Adds a cure.
    pub fn help(self, cure: impl Into<String>) -> Self {
        self.maybe_help(Some(cure))
    }

    /// Adds a cure, if there is one.
    pub fn maybe_help(mut self, cure: Option<impl Into<String>>) -> Self {
        self.0.cures.extend(cure.map(Into::into));
        self
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.cause
    }

    /// Where, unless the fault is in no text.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The facts that bear on it.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// What could be done about it.
    pub fn cures(&self) -> &[String] {
        &self.0.cures
    }

    fn place(&self) -> Option<(&str, usize)> {
        self.0.location.as_ref().map(|at| (at.source.name(), at.span.start()))
    }

    fn render(&self, renderer: &Renderer) -> String {
        let Message { severity, cause, location, notes, cures } = &*self.0;
        let level = if *severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let render = |snippet: Option<Snippet<Annotation>>| {
            let group = Group::with_title(level.primary_title(visible(cause)))
                .elements(snippet)
                .elements(notes.iter().map(|note| Level::NOTE.message(visible(note))))
                .elements(cures.iter().map(|cure| Level::HELP.message(visible(cure))));
            renderer.render(&[group]) + "\n"
        };
        let Some(location) = location else { return render(None) };
        let (name, (line, _)) = (location.source.name(), location.line_and_column());
        let (text, marked) = excerpt(location);
        // The renderer counts columns in the excerpt, which may have lost its start.
        let counted = format!("{name}:{line}:{}\n", text[..marked.start].chars().count() + 1);
        let snippet = Snippet::source(text).path(name).line_start(line);
        let rendered = render(Some(snippet.annotation(AnnotationKind::Primary.span(marked))));
        rendered.replacen(&counted, &format!("{location}\n"), 1)
    }
}

/// The line of a location, cut down if it is long, and the part of that to mark.
fn excerpt(Location { source, span }: &Location) -> (String, std::ops::Range<usize>) {
    let (text, (_, line)) = (source.text(), source.line_at(span.start()));
    let (mut from, mut to) = (line.start(), line.end());
    if to - from > CONTEXT.0 + CONTEXT.1 {
        from = from.max(text.floor_char_boundary(span.start().saturating_sub(CONTEXT.0)));
        to = to.min(text.ceil_char_boundary(span.start() + CONTEXT.1));
    }
    let dots = |cut: bool| if cut { "..." } else { "" };
    let (before, after) = (dots(from > line.start()), dots(to < line.end()));
    let up_to = |offset: usize| format!("{before}{}", visible(&text[from..offset.min(to)]));
    (up_to(to) + after, up_to(span.start()).len()..up_to(span.end()).len())
}

/// `text` with a picture for each control character, which a terminal would hide or obey.
fn visible(text: &str) -> String {
    let picture = |character: char| match character {
        '\t' | '\n' => character,
        '\0'..' ' => char::from_u32('␀' as u32 + character as u32).expect("each has a picture"),
        '\x7f' => '␡',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(picture).collect()
}

/// Errors or warnings about some input, each with its place, its cause and perhaps its cure.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    is_thorough: bool,
}

impl Diagnostics {
    /// A log for an editor. It takes many more messages, and has a reader go on after a phase that
    /// failed, so the later ones may follow from the earlier.
    pub fn thorough() -> Self {
        Self { is_thorough: true, ..Self::default() }
    }

    /// Whether it was made by [`Self::thorough`].
    pub fn is_thorough(&self) -> bool {
        self.is_thorough
    }

    fn capacity(&self) -> usize {
        if self.is_thorough { MAX_THOROUGH } else { MAX_SHOWN }
    }

    /// The messages, file by file and line by line.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        let mut all: Vec<_> = self.errors.iter().chain(&self.warnings).collect();
        all.sort_by_key(|diagnostic| diagnostic.place());
        all.into_iter()
    }

    /// How many of them are errors.
    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty() && self.warnings.is_empty()
    }

    /// The messages, file by file and line by line, each ending in a line break.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // Long lines have been cut already.
        let renderer = renderer.term_width(8 * (CONTEXT.0 + CONTEXT.1));
        let mut texts: Vec<_> =
            self.iter().map(|diagnostic| diagnostic.render(&renderer)).collect();
        for (list, what) in [(&self.errors, "errors"), (&self.warnings, "warnings")] {
            if list.len() == self.capacity() {
                let title = Level::NOTE
                    .primary_title(format!("only the first {} {what} are shown", list.len()));
                texts.push(renderer.render(&[Group::with_title(title)]) + "\n");
            }
        }
        texts.join("\n")
    }

    /// These, less the warnings that `earlier` has too.
    pub fn since(&self, earlier: &Self) -> Self {
        let key =
            |it: &Diagnostic| (it.0.cause.clone(), it.0.location.as_ref().map(Location::to_string));
        let mut new = self.clone();
        new.warnings.retain(|warning| earlier.warnings.iter().all(|old| key(old) != key(warning)));
        new
    }

    /// The same messages, with each error as a warning.
    pub fn into_warnings(mut self) -> Self {
        std::mem::take(&mut self.errors).into_iter().for_each(|it| self.push(it.into_warning()));
        self
    }

    /// Whether one of the errors lies in `source`.
    pub fn points_into(&self, source: &Source) -> bool {
        self.errors.iter().flat_map(|error| &error.0.location).any(|it| it.source.is(source))
    }

    /// Keeps a message, unless there are enough of its kind.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let capacity = self.capacity();
        let list = match diagnostic.0.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if list.len() < capacity {
            list.push(diagnostic);
        }
    }

    /// Runs `step` and keeps its error. With enough errors already, it does not run it.
    pub fn attempt<T>(&mut self, step: impl FnOnce() -> Fallible<T>) -> Option<T> {
        self.attempt_warning(|_| step())
    }

    /// As [`Self::attempt`], for a step that may add warnings.
    pub fn attempt_warning<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Option<T> {
        if self.is_full() { None } else { step(self).map_err(|error| self.push(error)).ok() }
    }

    /// Whether one of them is an error.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether a reader should stop looking for errors.
    pub fn is_full(&self) -> bool {
        self.errors.len() == self.capacity()
    }

    /// Ends a phase: fails with all the messages if one is an error, unless it is thorough.
    pub fn checkpoint(&mut self) -> Result<(), Self> {
        if self.errors.is_empty() || self.is_thorough { Ok(()) } else { Err(std::mem::take(self)) }
    }

    /// Passes on an error that ends the reading, unless it is thorough: then it keeps it.
    pub fn fatal<T>(&mut self, outcome: Fallible<T>) -> Fallible<Option<T>> {
        if self.is_thorough {
            Ok(outcome.map_err(|error| self.push(error)).ok())
        } else {
            outcome.map(Some)
        }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut all = Self::default();
        all.push(diagnostic);
        all
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Diagnostics {}

impl Source {
    /// An error that points at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.at(span))
    }
}

impl Location {
    /// An error that points here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span, message)
    }
}
