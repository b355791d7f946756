//! What can go wrong in a call of the library.

use std::fmt;

use lopper_source::Diagnostics;

use crate::failure::{Failure, describe};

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
    /// A game has no value, for want of an equation or a rule.
    Stuck,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(super) fn input(diagnostics: Diagnostics) -> Self {
        Self::new(ErrorKind::Input, diagnostics.to_string())
    }

    pub(super) fn of(failure: Failure) -> Self {
        match failure {
            Failure::Input(diagnostics) => Self::input(diagnostics),
            Failure::Usage(message, _) | Failure::NoValue(message, _) => {
                Self::new(ErrorKind::Input, message)
            }
            Failure::Limit(limit, place) => {
                Self::new(ErrorKind::Limit, describe(limit, place.as_deref()))
            }
            Failure::Output(error) => Self::new(ErrorKind::Input, error.to_string()),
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
