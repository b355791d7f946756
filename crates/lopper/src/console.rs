//! All that a command prints: results on standard output, messages and progress on standard error.

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar};
use lopper_limits::{Budget, resident_bytes};
use lopper_rewrite::Stats;
use lopper_syntax::Diagnostics;

use crate::failure::{Failure, Status, cure, describe};

/// While work goes on, results wait in the buffer no longer than this.
const REFRESH: Duration = Duration::from_millis(100);
/// Progress shows once there has been nothing else to show for this long.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Console {
    budget: Budget,
    out: RefCell<BufWriter<Destination>>,
    /// Whether messages and progress are shown.
    is_heard: bool,
    /// The bytes written since the limits were last checked.
    unchecked: Cell<usize>,
    next_refresh: Cell<Duration>,
    quiet_since: Cell<Duration>,
    progress: RefCell<Option<ProgressBar>>,
}

enum Destination {
    Stdout(Stdout),
    Memory(Vec<u8>),
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout(out) => out.write(bytes),
            Self::Memory(out) => out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stdout(out) = self { out.flush() } else { Ok(()) }
    }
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

impl Console {
    pub fn new(budget: Budget) -> Self {
        Self::writing_to(Destination::Stdout(io::stdout()), budget)
    }

    /// A console that prints nothing, and keeps the results for [`Self::into_output`].
    pub fn capturing(budget: Budget) -> Self {
        Self::writing_to(Destination::Memory(Vec::new()), budget)
    }

    pub fn into_output(self) -> Vec<u8> {
        match self.out.into_inner().into_inner() {
            Ok(Destination::Memory(output)) => output,
            _ => Vec::new(),
        }
    }

    fn writing_to(destination: Destination, budget: Budget) -> Self {
        Self {
            is_heard: matches!(destination, Destination::Stdout(_)),
            next_refresh: Cell::new(budget.elapsed() + REFRESH),
            quiet_since: Cell::new(budget.elapsed()),
            budget,
            out: RefCell::new(BufWriter::with_capacity(1 << 16, destination)),
            unchecked: Cell::new(0),
            progress: RefCell::default(),
        }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Writes to standard error, after the results so far.
    pub fn message(&self, text: &str) {
        // A failure to flush shows again at the end, and one of standard error has nowhere to go.
        let _ = self.out.borrow_mut().flush();
        self.hide_progress();
        if self.is_heard {
            let _ = io::stderr().write_all(text.as_bytes());
        }
    }

    pub fn diagnose(&self, diagnostics: &Diagnostics) {
        if !diagnostics.is_empty() {
            self.message(&diagnostics.render(has_colour()));
        }
    }

    /// Called often during a long run.
    pub fn refresh(&self, stats: &Stats) {
        let now = self.budget.elapsed();
        if now < self.next_refresh.get() {
            return;
        }
        self.next_refresh.set(now + REFRESH);
        if !self.out.borrow().buffer().is_empty() {
            let _ = self.out.borrow_mut().flush();
            self.quiet_since.set(now);
        }
        if self.is_heard && now >= self.quiet_since.get() + PATIENCE && io::stderr().is_terminal() {
            let steps = if stats.steps > 0 {
                format!("{} steps, ", HumanCount(stats.steps))
            } else {
                String::new()
            };
            let (rewrites, memory) =
                (HumanCount(stats.rewrites), HumanBytes(resident_bytes() as u64));
            let mut progress = self.progress.borrow_mut();
            let bar = progress.get_or_insert_with(ProgressBar::new_spinner);
            bar.set_message(format!("{} s, {steps}{rewrites} rewrites, {memory}", now.as_secs()));
            bar.tick();
        }
    }

    fn hide_progress(&self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
    }

    /// Reports how a command ended.
    pub fn conclude(&self, outcome: Result<Status, Failure>) -> Status {
        self.hide_progress();
        let flushed = self.out.borrow_mut().flush();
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
            Err(Failure::Limit(limit, place)) => {
                (error_text(&describe(limit, place.as_deref()), cure(limit)), Status::Limited)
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
        self.quiet_since.set(self.budget.elapsed());
        self.budget.check().map_err(io::Error::other)
    }
}

/// Standard output.
impl Write for &Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hide_progress();
        self.account_for(bytes.len())?;
        self.out.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.borrow_mut().flush()
    }
}
