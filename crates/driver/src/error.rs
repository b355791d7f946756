//! The ways in which a command can fall short.

use std::fmt;

use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_source::{Diagnostic, Diagnostics};

/// Why a command gave no result.
#[derive(Debug)]
pub enum Error {
    /// A file or a term is wrong.
    Input(Diagnostics),
    /// The request does not fit the program.
    Refusal(Diagnostic),
    /// What the request takes for granted is false: that a game has a value, say.
    Refuted(Box<Disproof>),
    /// A limit was reached.
    Limit(LimitReached),
}

/// A limit, and what was at work. It displays as one line.
#[derive(Clone, Debug)]
pub struct LimitReached {
    /// The limit.
    pub limit: Limit,
    /// As in "in function `f`".
    pub place: Option<String>,
}

/// What is false, in words, and what shows it.
#[derive(Debug)]
pub struct Disproof {
    /// The words.
    pub diagnostic: Diagnostic,
    /// What shows it.
    pub witness: Witness,
}

/// What shows that a game has no value, or not by the method that was asked for.
#[derive(Debug)]
pub enum Witness {
    /// A call or a term that is stuck.
    Stuck(Term),
    /// A position that can be reached from itself.
    Cycle(Term),
    /// The facts of such a state, in a rule sheet.
    SheetCycle(String),
    /// A false instance of a law, or a game that is pruned wrongly.
    Counterexample(String),
}

/// What a command has found by the time that it ended, well or not.
#[derive(Debug)]
pub struct Partial<T> {
    /// All that it found.
    pub found: T,
    /// What cut it short, if anything did.
    pub ending: Result<(), Error>,
}

impl<T> Partial<T> {
    /// What was found, if that is whole.
    pub fn whole(self) -> Result<T, Error> {
        self.ending.map(|()| self.found)
    }
}

impl fmt::Display for LimitReached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limit.fmt(f)?;
        self.place.iter().try_for_each(|place| write!(f, " {place}"))
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<Diagnostic> for Error {
    fn from(refusal: Diagnostic) -> Self {
        Self::Refusal(refusal)
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::Limit(LimitReached { limit, place: None })
    }
}
