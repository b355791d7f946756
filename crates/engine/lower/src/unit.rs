//! The pieces in which a program is compiled.

use lopper_heap::{Mark, Symbol};
use lopper_program::RuleId;

/// What is compiled as one piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// A function.
    Function(Symbol),
    /// A function for calls that pass these symbols by name, as in `map(Pos, ts)`.
    Specialised(Symbol, Vec<Option<Symbol>>),
    /// Tries rules, in order, at the root of its one argument, which it borrows.
    ///
    /// A rule with a mark skips the tails of a list that have it, and sets it on those that it has
    /// searched in vain.
    Matcher(Vec<(RuleId, Option<Mark>)>, Matches),
    /// Several calls on its one argument, which it borrows.
    Fork(Fork),
}

/// Which matches a matcher is to find.
///
/// It returns [`crate::Signal::Unsure`] if it meets an opaque term or a stuck guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Matches {
    /// It returns what the first match rewrites to, or [`crate::Signal::Nothing`].
    First,
    /// It makes a [`crate::Request::Emit`] for each, and returns [`crate::Signal::Nothing`].
    All,
}

impl Unit {
    /// The function whose equations it runs.
    pub fn function(&self) -> Option<Symbol> {
        match self {
            Self::Function(function) | Self::Specialised(function, _) => Some(*function),
            Self::Matcher(..) | Self::Fork(_) => None,
        }
    }
}

/// A unit, by the order in which it was first named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnitId(pub(crate) usize);

/// Tells a [`crate::Lowerer`] from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowererId(pub(crate) u64);

/// `if list(x) == [] then if_empty(x) else list(x)`, and in the second case what `tag(x)` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fork {
    /// The function that gives a list.
    pub list: Symbol,
    /// The function that gives the result where that list is empty.
    pub if_empty: Symbol,
    /// The function that is called where it is not.
    pub tag: Symbol,
    /// The two constants that it is expected to give.
    pub tags: [Symbol; 2],
}

/// Which way a [`Fork`] has gone. Its code says so by [`crate::Step::Outcome`], with the
/// number of the prong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prong {
    /// The list is empty.
    Empty,
    /// The tag is the first of the two.
    First,
    /// It is the second.
    Second,
    /// It is neither.
    Neither,
}

impl Prong {
    /// The one with this number.
    #[inline(always)]
    pub fn of(number: usize) -> Self {
        match number {
            0 => Self::Empty,
            1 => Self::First,
            2 => Self::Second,
            _ => Self::Neither,
        }
    }
}
