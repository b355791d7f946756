//! Positions in terms.

use std::fmt;

use smallvec::SmallVec;

use crate::term::Term;

/// A path from the root: indices of arguments, from 0. It is displayed as in the literature, from
/// 1. Positions are ordered as a preorder walk meets them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(SmallVec<[u32; 4]>);

impl Position {
    /// The empty path.
    pub fn root() -> Self {
        Self::default()
    }

    /// Whether it is the empty path.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The indices along it.
    pub fn indices(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        self.0.iter().map(|&index| index as usize)
    }

    /// The position of an argument of the term here.
    pub fn child(&self, index: usize) -> Self {
        self.indices().chain([index]).collect()
    }

    /// This path, and then `below`.
    pub fn join(&self, below: &Self) -> Self {
        self.indices().chain(below.indices()).collect()
    }

    /// Whether `other` is here or below.
    pub fn is_prefix_of(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    /// Whether neither lies above the other.
    pub fn is_parallel_to(&self, other: &Self) -> bool {
        !self.is_prefix_of(other) && !other.is_prefix_of(self)
    }
}

impl FromIterator<usize> for Position {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        Self(indices.into_iter().map(|index| index as u32).collect())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut indices = self.indices();
        let Some(first) = indices.next() else { return f.write_str("the root") };
        write!(f, "{}", first + 1)?;
        indices.try_for_each(|index| write!(f, ".{}", index + 1))
    }
}

impl Term {
    /// The subterm at a position, if it has that position.
    pub fn at(&self, position: &Position) -> Option<&Self> {
        position.indices().try_fold(self, |term, index| term.args().get(index))
    }

    /// This term with another at a position.
    ///
    /// # Panics
    ///
    /// If it has no such position.
    pub fn replace(&self, position: &Position, new: Self) -> Self {
        self.replace_along(&position.0, new)
    }

    fn replace_along(&self, path: &[u32], new: Self) -> Self {
        let Some((&first, rest)) = path.split_first() else { return new };
        let inner = self.descend(|| self.args()[first as usize].replace_along(rest, new));
        self.with_arg(first as usize, inner)
    }

    /// This term with another as one of its arguments.
    ///
    /// # Panics
    ///
    /// If it has no such argument.
    pub fn with_arg(&self, index: usize, new: Self) -> Self {
        let (before, after) = (&self.args()[..index], &self.args()[index + 1..]);
        let args = before.iter().cloned().chain([new]).chain(after.iter().cloned());
        Self::app(self.root().expect("it has an argument"), args)
    }

    /// Each position with its subterm, in preorder.
    pub fn positions(&self) -> impl Iterator<Item = (Position, &Self)> {
        let mut pending = vec![(Position::root(), self)];
        std::iter::from_fn(move || {
            let (position, term) = pending.pop()?;
            let args = term.args().iter().enumerate().rev();
            pending.extend(args.map(|(index, arg)| (position.child(index), arg)));
            Some((position, term))
        })
    }
}
