//! What can go wrong in play.

use std::fmt;

use lopper_limits::Limit;
use lopper_source::Diagnostic;

/// Why play cannot go on.
#[derive(Clone, Debug)]
pub enum Fault {
    /// A limit was reached.
    Limit(Limit),
    /// The rules fail in some state.
    Rules(Box<Flaw>),
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Something that is wrong with one state of a game.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub(crate) sheet: String,
    pub(crate) cause: String,
    pub(crate) state: String,
    pub(crate) cure: Option<&'static str>,
}

impl Flaw {
    /// The flaw as an error.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(format!("in {}, {}", self.sheet, self.cause))
            .note(self.place())
            .maybe_help(self.cure)
    }

    fn place(&self) -> String {
        format!("the state is {}", if self.state.is_empty() { "empty" } else { &self.state })
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.place())
    }
}
