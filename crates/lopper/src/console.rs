//! All that a command prints: results on standard output, messages and progress on standard error.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use lopper_limits::{Budget, Limit};
use lopper_rewrite::Stats;
use lopper_source::Diagnostics;
use serde_json::{Map, Value};

use crate::failure::{Failure, Outcome, Status, cure, describe};
use crate::streams::{Counts, Streams};

pub struct Console {
    budget: Budget,
    audience: Audience,
    /// The bytes written since the limits were last checked.
    unchecked: Cell<usize>,
}

enum Audience {
    User(Streams),
    /// A caller of the library, who is shown nothing and takes the JSON object.
    Library(Cell<Map<String, Value>>),
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

fn has_colour() -> bool {
    wants_colour(&io::stderr())
}

/// An error with no place in a file, laid out like those that have one.
pub fn error_text(message: &str, notes: impl IntoIterator<Item = String>) -> String {
    let label = if has_colour() { "\x1b[1;91merror\x1b[0m" } else { "error" };
    notes
        .into_iter()
        .fold(format!("{label}: {message}\n"), |text, note| format!("{text}  = {note}\n"))
}

/// The error of a run that a limit has stopped at some place.
pub fn limit_text(limit: Limit, place: Option<&str>) -> String {
    error_text(&describe(limit, place), cure(limit).map(|cure| cure.to_string()))
}

impl Console {
    pub fn new(budget: Budget, streams: Streams) -> Self {
        Self { budget, audience: Audience::User(streams), unchecked: Cell::new(0) }
    }

    /// A console that prints nothing, and keeps the JSON object for [`Self::into_published`].
    pub fn silent(budget: Budget) -> Self {
        Self { budget, audience: Audience::Library(Cell::default()), unchecked: Cell::new(0) }
    }

    fn streams(&self) -> Option<&Streams> {
        if let Audience::User(streams) = &self.audience { Some(streams) } else { None }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Prints a command's JSON object.
    pub fn publish(&self, object: Map<String, Value>) -> io::Result<()> {
        if let Audience::Library(kept) = &self.audience {
            kept.set(object);
            return Ok(());
        }
        let mut out = self;
        serde_json::to_writer(&mut out, &object)?;
        out.write_all(b"\n")
    }

    /// Adds to the list that the JSON object will have under `key`. It is given even if a limit
    /// ends the process.
    pub fn gather(&self, key: &str, list: &mut Vec<Value>, item: Value) {
        self.streams().inspect(|streams| streams.keep(key, &item));
        list.push(item);
    }

    pub fn into_published(self) -> Map<String, Value> {
        if let Audience::Library(kept) = self.audience { kept.into_inner() } else { Map::new() }
    }

    /// Writes to standard error, after the results so far.
    pub fn message(&self, text: &str) {
        if let Some(streams) = self.streams() {
            streams.message(text);
        }
    }

    pub fn diagnose(&self, diagnostics: &Diagnostics) {
        if !diagnostics.is_empty() {
            self.message(&diagnostics.render(has_colour()));
        }
    }

    /// Adds an engine's totals to the progress that is shown.
    pub fn count(&self, stats: &Stats) {
        if let Some(streams) = self.streams() {
            streams.count(Counts { steps: stats.steps, rewrites: stats.rewrites });
        }
    }

    /// Reports how a command ended.
    pub fn conclude(&self, outcome: Outcome) -> Status {
        self.streams().into_iter().for_each(Streams::end_progress);
        let flushed = { self }.flush();
        let reached = *outcome.as_ref().unwrap_or(&Status::Done);
        let (text, status) = match outcome.and_then(|status| Ok(flushed.map(|()| status)?)) {
            Ok(status) => return status,
            // The reader has seen enough, as `head` does.
            Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                return reached;
            }
            Err(Failure::Output(error)) => {
                (error_text(&format!("cannot write the output: {error}"), []), Status::BadInput)
            }
            Err(Failure::Input(diagnostics)) => {
                (diagnostics.render(has_colour()), Status::BadInput)
            }
            Err(Failure::Usage(message, notes)) => (error_text(&message, notes), Status::BadInput),
            Err(Failure::NoValue(cause, notes)) => (error_text(&cause, notes), Status::Refuted),
            Err(Failure::Limit(limit, place)) => {
                (limit_text(limit, place.as_deref()), Status::Limited)
            }
        };
        self.message(&text);
        status
    }

    /// Checks the limits now and then, since a small term with sharing can print for ever.
    pub fn account_for(&self, bytes: usize) -> io::Result<()> {
        self.unchecked.set(self.unchecked.get() + bytes);
        if self.unchecked.get() < 1 << 18 || self.budget.is_heeded() {
            return Ok(());
        }
        self.unchecked.set(0);
        self.budget.check().map_err(io::Error::other)
    }
}

/// Standard output.
impl Write for &Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.account_for(bytes.len())?;
        self.streams().map_or(Ok(()), |streams| streams.write(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.streams().map_or(Ok(()), Streams::flush)
    }
}
