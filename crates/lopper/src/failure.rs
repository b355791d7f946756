//! The ways in which a command can fall short, and their exit statuses.

use std::process::ExitCode;
use std::{fmt, io};

use lopper_check::Verdict;
use lopper_formats::Document;
use lopper_limits::{Ceiling, Limit};
use lopper_rewrite::Stopped;
use lopper_source::Diagnostics;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// An assertion failed, or what should be a value is stuck.
    Refuted = 1,
    BadInput = 2,
    Limited = 3,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Refuted => Self::Refuted,
            Verdict::Unknown => Self::Limited,
            Verdict::Tested | Verdict::Proved => Self::Done,
        }
    }
}

pub type Outcome = Result<Status, Failure>;

#[derive(Debug)]
pub enum Failure {
    Input(Diagnostics),
    /// A message, and its notes.
    Usage(String, Vec<String>),
    /// Why a game has no value, and notes on it.
    NoValue(String, Vec<String>),
    /// A limit, and what was at work, as in "in function `f`".
    Limit(Limit, Option<String>),
    Output(io::Error),
}

impl Failure {
    /// A limit, with the function or rule at work.
    pub fn stopped(document: &Document, Stopped { limit, function, rule }: Stopped) -> Self {
        let function = function.map(|it| format!("in function `{}`", document.printer().name(it)));
        let rule = rule.map(|rule| format!("at rule `{}`", document.program()[rule].name));
        Self::Limit(limit, function.or(rule))
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<io::Error> for Failure {
    /// A limit that is hit while printing comes back as a failed write.
    fn from(error: io::Error) -> Self {
        match error.downcast::<Limit>() {
            Ok(limit) => Self::Limit(limit, Some("while printing".into())),
            Err(error) => Self::Output(error),
        }
    }
}

/// What stopped a run, in one line.
pub fn describe(limit: Limit, place: Option<&str>) -> String {
    place.map_or_else(|| limit.to_string(), |place| format!("{limit} {place}"))
}

/// How to move a limit.
pub fn cure(limit: Limit) -> Option<impl fmt::Display> {
    let setting = match limit {
        Limit::Time(_) => "--timeout",
        Limit::Steps(_) => "--max-steps",
        Limit::Memory(_) => "--max-memory",
        Limit::System(Ceiling::AddressSpace(_)) => "`ulimit -v`",
        Limit::System(Ceiling::Data(_)) => "`ulimit -d`",
        Limit::Interrupt => return None,
    };
    Some(fmt::from_fn(move |f| write!(f, "help: if the run should end, raise {setting}")))
}
