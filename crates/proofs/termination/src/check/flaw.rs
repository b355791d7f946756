//! Why the checker does not accept a proof.

use std::fmt;

use lopper_limits::Halt;

/// Why a proof was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It is wrong in this way.
    Wrong(String),
    /// The check was not finished.
    Halted(Halt),
}

impl From<Halt> for Flaw {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(fault) => f.write_str(fault),
            Self::Halted(halt) => halt.fmt(f),
        }
    }
}

pub(super) fn wrong(fault: &str) -> Flaw {
    Flaw::Wrong(fault.into())
}

pub(super) fn ensure(holds: bool, fault: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(wrong(fault)) }
}
