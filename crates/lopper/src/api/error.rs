//! What can go wrong in a call of the library.

use std::fmt;

/// Why a call gave no result. It displays as the command line would put it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a term or a name is wrong.
    Input,
    /// A game has no value, for want of an equation or a rule, or equations cannot be oriented.
    Stuck,
    /// One of the [`Limits`](crate::Limits) was reached, or the call was interrupted.
    Limit,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(super) fn of(error: impl Into<lopper_driver::Error>) -> Self {
        use lopper_driver::Error::{Input, Limit, Refusal, Refuted};
        match error.into() {
            Input(diagnostics) => Self::new(ErrorKind::Input, diagnostics.to_string()),
            Refusal(refusal) => Self::new(ErrorKind::Input, refusal.message()),
            Refuted(refutation) => Self::new(ErrorKind::Stuck, refutation.diagnostic.message()),
            Limit(reached) => Self::new(ErrorKind::Limit, reached.to_string()),
        }
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
