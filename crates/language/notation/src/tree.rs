//! The readings of a text and of its parts. Equal ones are the same, however they were derived.

use std::ops::{Index, Range};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::production::Meaning;

/// A tree among some [`Trees`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TreeId(u32);

/// One reading of some tokens, with no trace of brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    /// What it stands for.
    pub meaning: Meaning,
    /// The indices of its tokens. Those of an empty list are not known, and are left empty.
    pub tokens: Range<usize>,
    /// One for each slot, or for each element of a list.
    pub children: Vec<TreeId>,
}

/// The trees of one parse. Index it by [`TreeId`].
#[derive(Debug, Default)]
pub struct Trees(IndexSet<Tree, FxBuildHasher>);

impl Index<TreeId> for Trees {
    type Output = Tree;

    fn index(&self, id: TreeId) -> &Tree {
        &self.0[id.0 as usize]
    }
}

impl Trees {
    pub(crate) fn add(&mut self, tree: Tree) -> TreeId {
        TreeId(self.0.insert_full(tree).0 as u32)
    }

    /// A tree with no token of its own.
    pub(crate) fn around(&mut self, meaning: Meaning, children: Vec<TreeId>) -> TreeId {
        let ends = children.first().zip(children.last());
        let tokens =
            ends.map_or(0..0, |(&first, &last)| self[first].tokens.start..self[last].tokens.end);
        self.add(Tree { meaning, tokens, children })
    }

    /// The readings of a smallest part that the `readings` of one text, two or more, disagree on.
    pub fn disagreement(&self, readings: &[TreeId]) -> Vec<TreeId> {
        let pairs = readings[1..].iter().map(|&other| self.first_difference([readings[0], other]));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_by_key(|&[first, _]| self[first].tokens.len());
        let first = pairs[0][0];
        let rivals = pairs.iter().filter(|pair| pair[0] == first).map(|pair| pair[1]);
        IndexSet::<_, FxBuildHasher>::from_iter([first].into_iter().chain(rivals))
            .into_iter()
            .collect()
    }

    fn first_difference(&self, mut pair: [TreeId; 2]) -> [TreeId; 2] {
        loop {
            let [one, other] = pair.map(|id| &self[id]);
            let children = || one.children.iter().zip(&other.children);
            let agree = (one.meaning, one.children.len()) == (other.meaning, other.children.len())
                && children().all(|(&one, &other)| self[one].tokens == self[other].tokens);
            match children().find(|(one, other)| one != other) {
                Some((&one, &other)) if agree && !self[one].tokens.is_empty() => {
                    pair = [one, other]
                }
                _ => return pair,
            }
        }
    }
}
