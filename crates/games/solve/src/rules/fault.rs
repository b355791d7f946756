//! Why a game's functions gave no answer.

use lopper_heap::Term;
use lopper_rewrite::{Engine, Stopped, stuck_call};

/// A [`FaultKind`] in one word, which keeps the results of a search's calls small.
#[derive(Debug)]
pub struct Fault(Box<FaultKind>);

/// Why a game's functions gave no answer.
#[derive(Debug)]
pub enum FaultKind {
    /// A limit was reached.
    Stopped(Stopped),
    /// This call is stuck.
    Stuck(Term),
    /// The algebra's `valid` rejects a payoff, or a value of the heuristic.
    Invalid {
        /// The position.
        position: Term,
        /// What it was said to be worth.
        value: Term,
        /// Whether the heuristic said so.
        is_estimate: bool,
    },
}

impl Fault {
    /// Whether a limit is the cause, and not the game.
    pub fn is_limit(&self) -> bool {
        matches!(*self.0, FaultKind::Stopped(_))
    }

    /// What went wrong.
    pub fn into_kind(self) -> FaultKind {
        *self.0
    }

    /// The fault of a result that is not the constructor that it should be.
    #[cold]
    pub(crate) fn stuck(engine: &Engine<'_>, term: &Term) -> Self {
        let call = stuck_call(engine.program().signature(), term);
        FaultKind::Stuck(call.unwrap_or_else(|| term.clone())).into()
    }

    /// `value`, unless it is stuck at its root. A function's name is opaque too, but is a value.
    #[inline(always)]
    pub(crate) fn unless_stuck(engine: &Engine<'_>, value: Term) -> Result<Term, Self> {
        if value.is_opaque() && engine.program().signature().as_callee(&value).is_none() {
            return Err(Self::stuck(engine, &value));
        }
        Ok(value)
    }
}

impl From<FaultKind> for Fault {
    #[cold]
    fn from(kind: FaultKind) -> Self {
        Self(Box::new(kind))
    }
}

impl From<Stopped> for Fault {
    #[cold]
    fn from(stopped: Stopped) -> Self {
        FaultKind::Stopped(stopped).into()
    }
}
