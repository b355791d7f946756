//! Hashing positions in the time that their new parts take.
//!
//! A position often holds something large that its neighbours hold too: the problem's input, or the
//! moves so far. Reading it again for each would make a search quadratic, or worse.

use std::hash::{BuildHasher, Hasher};

use lopper_heap::Term;
use lopper_limits::deep;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A cell's hash is remembered if it took this many cells to find.
const COSTLY: usize = 64;
/// They are all forgotten at this many, or at the most that a single term has needed.
const CAPACITY: usize = 1 << 12;
/// The stack is checked once in this many levels.
const STACK_PERIOD: usize = 64;

#[derive(Default)]
pub(crate) struct Fingerprints {
    /// By word: a cell, held so that its word stays its own, and its hash.
    known: FxHashMap<u64, (Term, u64)>,
    largest: usize,
}

impl Fingerprints {
    /// The same for equal terms.
    pub fn of(&mut self, term: &Term) -> u64 {
        if self.known.len() > CAPACITY.max(2 * self.largest) {
            self.known.clear();
        }
        let before = self.known.len();
        let hash = self.walk(term, 1, &mut 0);
        self.largest = self.largest.max(self.known.len() - before);
        hash
    }

    /// Adds to `cost` the cells that the same walk would read next time.
    fn walk(&mut self, term: &Term, level: usize, cost: &mut usize) -> u64 {
        *cost += 1;
        let Some(head) = term.head().filter(|_| !term.is_immediate()) else {
            return FxBuildHasher.hash_one(term);
        };
        if !self.known.is_empty()
            && let Some(&(_, hash)) = self.known.get(&term.word())
        {
            return hash;
        }
        let (mut hasher, mut below) = (FxBuildHasher.build_hasher(), 0);
        hasher.write_u32(head.bits());
        for arg in term.args() {
            hasher.write_u64(match arg.is_immediate() {
                true => arg.word(),
                false if level.is_multiple_of(STACK_PERIOD) => {
                    deep(|| self.walk(&arg, level + 1, &mut below))
                }
                false => self.walk(&arg, level + 1, &mut below),
            });
        }
        let hash = hasher.finish();
        if below >= COSTLY {
            self.known.insert(term.word(), (term.clone(), hash));
        } else {
            *cost += below;
        }
        hash
    }
}
