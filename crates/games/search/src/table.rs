//! The transposition table.
//!
//! A pruned result depends on its window, so an entry keeps both. Where the algebra allows, it keeps
//! a lower and an upper bound too, as in the "alpha-beta duo" of Li, Zanuttini, Cazenave and Ventos.

use hashbrown::HashTable;

use crate::window::Window;

/// What is known of a position.
#[derive(Clone)]
pub(crate) struct Entry<V> {
    /// The last result, and the window that it is for.
    pub value: V,
    pub window: Window<V>,
    pub bounds: Window<V>,
    /// The plies that were left to the depth limit.
    pub draft: usize,
    /// Whether the heuristic had a part in it.
    pub is_estimate: bool,
    /// The last move that changed the result.
    pub best: u32,
    /// How often the position has been searched at this draft.
    pub searches: u8,
    /// The logarithm of the number of positions that this took.
    pub effort: u8,
}

impl<V> Entry<V> {
    /// A deeper result is not taken for a shallower one, since the value would then depend on what
    /// the table happens to hold.
    pub fn holds_at(&self, draft: usize) -> bool {
        self.draft == draft || (self.draft < draft && !self.is_estimate)
    }
}

pub(crate) struct Table<P, V> {
    entries: HashTable<(u64, P, Entry<V>)>,
    capacity: usize,
}

impl<P: Clone + Eq, V> Table<P, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: HashTable::new(), capacity }
    }

    pub fn get(&self, hash: u64, position: &P) -> Option<&Entry<V>> {
        let found = self.entries.find(hash, |held| held.0 == hash && held.1 == *position);
        found.map(|(.., entry)| entry)
    }

    pub fn insert(&mut self, hash: u64, position: &P, entry: Entry<V>) {
        if let Some(held) = self.entries.find_mut(hash, |it| it.0 == hash && it.1 == *position) {
            held.2 = entry;
            return;
        }
        if self.entries.len() >= self.capacity {
            self.evict();
        }
        self.entries.insert_unique(hash, (hash, position.clone(), entry), |held| held.0);
    }

    /// Drops the half of the entries that took the least effort.
    fn evict(&mut self) {
        let mut efforts: Vec<u8> = self.entries.iter().map(|(.., entry)| entry.effort).collect();
        let half = efforts.len().div_ceil(2);
        let (below, &mut median, _) = efforts.select_nth_unstable(half - 1);
        let mut ties = 1 + below.iter().filter(|&&effort| effort == median).count();
        self.entries.retain(|(.., entry)| {
            let is_tie = entry.effort == median && ties > 0;
            ties -= usize::from(is_tie);
            entry.effort >= median && !is_tie
        });
    }
}
