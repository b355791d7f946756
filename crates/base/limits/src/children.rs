//! The children of a tree node, for trees of any depth.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use crate::deep;

/// A boxed slice whose recursive traits, `Drop` among them, grow the stack as they go.
///
/// A tree that holds its subtrees only through `Children` can derive those traits.
pub struct Children<T>(Box<[T]>);

impl<T> Children<T> {
    /// The children, by value.
    pub fn into_vec(mut self) -> Vec<T> {
        std::mem::take(&mut self.0).into_vec()
    }
}

impl<T> Default for Children<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

impl<T> Drop for Children<T> {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            deep(|| drop(std::mem::take(&mut self.0)));
        }
    }
}

impl<T: Clone> Clone for Children<T> {
    fn clone(&self) -> Self {
        deep(|| Self(self.0.clone()))
    }
}

impl<T: PartialEq> PartialEq for Children<T> {
    fn eq(&self, other: &Self) -> bool {
        deep(|| self.0 == other.0)
    }
}

impl<T: Eq> Eq for Children<T> {}

impl<T: Hash> Hash for Children<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        deep(|| self.0.hash(state));
    }
}

impl<T: fmt::Debug> fmt::Debug for Children<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        deep(|| self.0.fmt(f))
    }
}

impl<T> Deref for Children<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Children<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<'a, T> IntoIterator for &'a Children<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<T> From<Vec<T>> for Children<T> {
    fn from(children: Vec<T>) -> Self {
        Self(children.into())
    }
}

impl<T, const N: usize> From<[T; N]> for Children<T> {
    fn from(children: [T; N]) -> Self {
        Self(children.into())
    }
}

impl<T> FromIterator<T> for Children<T> {
    fn from_iter<I: IntoIterator<Item = T>>(children: I) -> Self {
        Self(children.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, PartialEq)]
    struct Tree(Children<Tree>);

    #[test]
    fn a_deep_tree_clones_compares_and_drops() {
        let tree = (0..200_000).fold(Tree([].into()), |tree, _| Tree([tree].into()));
        assert!(tree.clone() == tree);
    }
}
