//! What a search finds, what it costs, and how it can fail.

use std::fmt;
use std::ops::AddAssign;

use crate::Arena;

/// The value of a position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<V> {
    /// The value.
    pub value: V,
    /// The depth limit, if the value rests on the heuristic there. `None` if it is exact.
    pub horizon: Option<usize>,
}

/// The work that a [`Searcher`](crate::Searcher) has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Visits to positions of any kind.
    pub positions: u64,
    /// Payoffs read.
    pub leaves: u64,
    /// Positions valued by the heuristic, at the depth limit.
    pub estimates: u64,
    /// Visits that the table answered.
    pub hits: u64,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.leaves += other.leaves;
        self.estimates += other.estimates;
        self.hits += other.hits;
    }
}

/// Why a search gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error<P, E> {
    /// The arena or the algebra failed.
    Game(E),
    /// This position can be reached from itself, so the game need not end.
    Cycle(P),
}

/// The [`Error`] of a search in the arena `A`.
pub type ErrorIn<A> = Error<<A as Arena>::Position, <A as Arena>::Error>;

impl<P, E> From<E> for Error<P, E> {
    fn from(error: E) -> Self {
        Self::Game(error)
    }
}

impl<P: fmt::Debug, E: fmt::Display> fmt::Display for Error<P, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Game(error) => error.fmt(f),
            Self::Cycle(position) => write!(f, "{position:?} can be reached from itself"),
        }
    }
}

impl<P: fmt::Debug, E: std::error::Error> std::error::Error for Error<P, E> {}

/// Why a visit was left unfinished. It is one word, so that results come back in registers.
pub(crate) struct Halt<P, E>(
    /// `None` if another thread has made the visit needless.
    pub Option<Box<Error<P, E>>>,
);

impl<P, E> From<E> for Halt<P, E> {
    #[cold]
    fn from(error: E) -> Self {
        Self(Some(Box::new(Error::Game(error))))
    }
}
