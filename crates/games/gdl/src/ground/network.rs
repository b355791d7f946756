//! A propositional network that passes on only what changes, 64 gates at a time.
//!
//! Gates lie in groups of 64, one to a bit. A group has four words, and bit `i` of word `j` is the
//! value of input `j` of gate `i`, so that three ANDs evaluate them all. When a signal changes, it
//! flips the bits that it feeds, with one XOR for each word, and marks those groups as dirty. Dirty
//! groups are evaluated in topological order, so each is evaluated once. A wide gate has a group to
//! itself, and holds when all 256 bits do.
//!
//! The outputs are the gates of the last groups. They feed nothing, and are evaluated when read.

use std::ops::Range;

use lopper_play::Move;

use super::circuit::NARROW;
use crate::state::ones;

/// The bits of one word that a signal feeds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub word: u32,
    pub mask: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    /// The outputs of its gates, as they were last passed on.
    pub value: u64,
    /// The signal of its first gate. Those of the others follow.
    pub signal: u32,
    pub is_wide: bool,
    pub in_cycle: bool,
}

/// The groups of a recursive definition. Those that feed back come last.
#[derive(Clone, Debug)]
pub(super) struct Cycle {
    pub groups: Range<usize>,
    pub first_feedback: usize,
}

/// The signals are the bits of the state, then the moves of each role, then the gates.
#[derive(Clone, Debug, Default)]
pub(super) struct Network {
    /// The inputs of every group, [`NARROW`] words for each.
    pub words: Vec<u64>,
    /// The groups that are not outputs.
    pub groups: Vec<Group>,
    /// In order.
    pub cycles: Vec<Cycle>,
    /// One bit for each group.
    pub dirty: Vec<u64>,
    /// Where the edges of each signal start, and where those of the last one end.
    pub starts: Vec<u32>,
    pub edges: Vec<Edge>,
    /// The first group of outputs. It starts a word of `dirty`.
    pub first_output: usize,
    /// The outputs that are the negations of their gates.
    pub inverted: Vec<u64>,
    /// The signal of each role's first move.
    pub first_moves: Vec<usize>,
    /// The state that the network has been given.
    pub state: Vec<u64>,
    /// The joint move that it has been given.
    pub joint: Vec<Move>,
}

impl Network {
    /// Returns whether the state is another than the last.
    #[inline]
    pub fn set_state(&mut self, state: &[u64]) -> bool {
        let mut any = 0;
        for (index, &word) in state.iter().enumerate() {
            let changed = word ^ std::mem::replace(&mut self.state[index], word);
            ones(changed).for_each(|bit| self.flip(64 * index + bit));
            any |= changed;
        }
        any != 0
    }

    #[inline]
    pub fn set_moves(&mut self, joint: &[Move]) {
        for (role, &new) in joint.iter().enumerate() {
            let old = std::mem::replace(&mut self.joint[role], new);
            if old != new {
                self.flip(self.first_moves[role] + old.0 as usize);
                self.flip(self.first_moves[role] + new.0 as usize);
            }
        }
    }

    /// Brings the outputs up to date.
    #[inline]
    pub fn settle(&mut self) {
        for index in 0..self.first_output / 64 {
            while self.dirty[index] != 0 {
                let group = 64 * index + self.dirty[index].trailing_zeros() as usize;
                if self.groups[group].in_cycle {
                    self.settle_cycle(group)
                } else {
                    self.evaluate(group)
                }
            }
        }
    }

    /// A word of the outputs.
    #[inline]
    pub fn output(&self, index: usize) -> u64 {
        self.conjunction(self.first_output + index) ^ self.inverted[index]
    }

    /// Finds a least fixed point afresh, since atoms on a cycle could otherwise keep each other
    /// true. Feedback waits for the gates before it, so it only ever rises.
    #[inline(never)]
    fn settle_cycle(&mut self, member: usize) {
        let place = self.cycles.partition_point(|cycle| cycle.groups.end <= member);
        let Cycle { groups, first_feedback } = self.cycles[place].clone();
        for group in first_feedback..groups.end {
            self.publish(group, 0);
            self.dirty[group / 64] |= 1 << (group % 64);
        }
        let first_dirty = |dirty: &[u64]| {
            let mut words = groups.start / 64..groups.end.div_ceil(64);
            let group = words.find_map(|index| Some(64 * index + ones(dirty[index]).next()?));
            group.filter(|group| groups.contains(group))
        };
        while let Some(group) = first_dirty(&self.dirty) {
            self.evaluate(group);
        }
    }

    #[inline]
    fn conjunction(&self, group: usize) -> u64 {
        self.words[NARROW * group..][..NARROW].iter().fold(!0, |all, word| all & word)
    }

    #[inline(always)]
    fn evaluate(&mut self, group: usize) {
        self.dirty[group / 64] &= !(1 << (group % 64));
        let all = self.conjunction(group);
        self.publish(group, if self.groups[group].is_wide { u64::from(all == !0) } else { all });
    }

    #[inline(always)]
    fn publish(&mut self, group: usize, value: u64) {
        let Group { value: old, signal, .. } = self.groups[group];
        self.groups[group].value = value;
        ones(old ^ value).for_each(|bit| self.flip(signal as usize + bit));
    }

    #[inline(always)]
    pub fn flip(&mut self, signal: usize) {
        let edges = &self.edges[self.starts[signal] as usize..self.starts[signal + 1] as usize];
        let (words, dirty) = (&mut self.words[..], &mut self.dirty[..]);
        for &Edge { word, mask } in edges {
            let group = word as usize / NARROW;
            words[word as usize] ^= mask;
            dirty[group / 64] |= 1 << (group % 64);
        }
    }
}
