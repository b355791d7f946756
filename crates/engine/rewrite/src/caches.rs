//! The tables of cached calls, with their credits and their bound on memory.
//!
//! The caches start with 24 MiB between them. At that bound they evict the entries that were never
//! hit or, if most were, double the bound, up to a quarter of the memory limit. They belong to the
//! engine, which belongs to one unchanging program, so no result can outlive the rules that made it.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use lopper_heap::{Interner, Symbol, Term};
use lopper_limits::Budget;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::options::Options;

// Costs and credits are in the meter's unit of effort.
/// A visit to a cache, and one cell of its arguments or its result. They are priced against the
/// quickest calls, so that a cache which seems to pay does.
pub(crate) const VISIT: i64 = 200;
const CELL: i64 = 150;
const FIRST_TRIAL: u64 = 1 << 20;
/// A loop of tail calls needs a frame for each visit, so a cache with no hits may not nest deeper.
const MOST_NESTING: usize = 2048;
/// Hits raise a credit no further. It bounds what a cache wastes once it has stopped paying.
pub(crate) const MOST_CREDIT: i64 = 20_000 * VISIT;
/// Under `auto`, the caches hold this much until they are seen to need more.
const FIRST_BOUND: usize = 24 << 20;

pub(crate) type Key = SmallVec<[Term; 2]>;

pub(crate) struct Entry {
    /// Canonical, and so compared by their words.
    pub args: Key,
    pub result: Term,
    /// What the call would cost with no caches at all.
    pub cost: u64,
    /// Its calls of the watched function.
    pub watched: u64,
    /// Whether it has been used since the last eviction.
    pub hit: bool,
}

/// An entry, and its share of the empty places in its table.
const ENTRY_BYTES: usize = 2 * size_of::<Entry>();

#[derive(Default)]
pub(crate) struct Cache {
    pub entries: HashTable<Entry>,
    /// `None` if it is not on trial, but always used.
    pub credit: Option<i64>,
    /// Cheaper calls are not stored.
    pub threshold: u64,
    /// How many of its misses are still being evaluated.
    pub nesting: usize,
    pub has_hit: bool,
}

pub(crate) struct Caches {
    pub by_function: FxHashMap<Symbol, Cache>,
    pub interner: Interner,
    /// Changes whenever the interner is replaced.
    pub generation: u64,
    entries: usize,
    bound: usize,
    largest_bound: usize,
    /// All the cost of the entries that were hit. It wraps, and only differences are used.
    pub saved: u128,
    /// The effort of the runs before this one.
    pub run_start: u64,
    pub next_trial: u64,
    /// The trials go round the functions.
    pub next_candidate: usize,
    /// Whether a handler is at work. It is not asked about the calls that it makes.
    pub is_asking: bool,
    pub hits: u64,
}

pub(crate) fn hash(args: &[Term]) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    args.iter().for_each(|arg| hasher.write_u64(arg.word()));
    hasher.finish()
}

pub(crate) fn same(one: &[Term], other: &[Term]) -> bool {
    one.iter().zip(other).all(|(a, b)| a.word() == b.word())
}

impl Cache {
    /// The canonical twins of `terms`, unless finding them takes more than the credit.
    pub fn intern(&mut self, interner: &mut Interner, terms: &[Term]) -> Option<Key> {
        let before = interner.lookups();
        let limit = self.credit.map_or(u64::MAX, |credit| before + (credit / CELL).max(0) as u64);
        let twins =
            terms.iter().map(|term| interner.intern_within(term, limit)).collect::<Option<Key>>();
        self.earn(-CELL * (interner.lookups() - before + u64::from(twins.is_none())) as i64);
        twins
    }

    pub fn earn(&mut self, amount: i64) {
        self.credit =
            self.credit.map(|credit| credit.saturating_add(amount).min(MOST_CREDIT.max(credit)));
    }

    pub fn is_bankrupt(&self) -> bool {
        let in_vain = !self.has_hit && self.nesting > MOST_NESTING;
        self.credit.is_some_and(|credit| credit < 0 || in_vain)
    }
}

fn largest_bound(budget: &Budget, options: Options) -> usize {
    if options.stress { 1 << 10 } else { budget.memory_bytes() / 4 }
}

fn first_trial(options: Options) -> u64 {
    if options.stress { 1 } else { FIRST_TRIAL }
}

impl Caches {
    pub fn new(budget: &Budget, options: Options) -> Self {
        let largest_bound = largest_bound(budget, options);
        Self {
            by_function: FxHashMap::default(),
            interner: Interner::default(),
            generation: 0,
            entries: 0,
            bound: FIRST_BOUND.min(largest_bound),
            largest_bound,
            saved: 0,
            run_start: 0,
            next_trial: first_trial(options),
            next_candidate: 0,
            is_asking: false,
            hits: 0,
        }
    }

    /// Begins another run, at this `effort`. If its budget is tighter, the next entry makes room.
    ///
    /// Its trials come as a first run's do, or a long run would put off those of all later ones.
    pub fn restart(&mut self, budget: &Budget, options: Options, effort: u64) {
        (self.run_start, self.next_trial) = (effort, first_trial(options));
        self.largest_bound = largest_bound(budget, options);
        self.bound = self.bound.max(FIRST_BOUND).min(self.largest_bound);
        (self.hits, self.is_asking) = (0, false);
    }

    /// Accounts for a miss whose evaluation a limit has stopped.
    pub fn abandon_miss(&mut self, function: Symbol) {
        if let Some(cache) = self.by_function.get_mut(&function) {
            cache.nesting = cache.nesting.saturating_sub(1);
        }
    }

    fn bytes(&self) -> usize {
        self.entries * ENTRY_BYTES + self.interner.bytes()
    }

    /// Accounts for an entry that has been stored.
    pub fn count_entry(&mut self) {
        self.entries += 1;
        if self.bytes() > self.bound {
            self.make_room();
        }
    }

    /// Makes room: by raising the bound if the entries are in use, and else by evicting.
    fn make_room(&mut self) {
        let caches = self.by_function.values();
        let in_use = |cache: &Cache| match cache.credit {
            Some(_) => cache.entries.iter().filter(|entry| entry.hit).count(),
            None => cache.entries.len(),
        };
        if self.bound < self.largest_bound && 2 * caches.map(in_use).sum::<usize>() > self.entries {
            self.bound = self.largest_bound.min(2 * self.bound);
            return;
        }
        // The second round is needed only if the first leaves too much, and then takes all.
        while self.bytes() > self.bound / 2 {
            (self.interner, self.entries) = (Interner::default(), 0);
            self.generation += 1;
            for cache in self.by_function.values_mut() {
                cache.entries.retain(|entry| std::mem::take(&mut entry.hit));
                cache.entries.shrink_to_fit(|entry| hash(&entry.args));
                self.entries += cache.entries.len();
                // They were canonical together, so each is its own twin again.
                let terms =
                    cache.entries.iter().flat_map(|entry| entry.args.iter().chain([&entry.result]));
                terms.for_each(|term| drop(self.interner.intern(term)));
            }
        }
    }

    pub fn close(&mut self, function: Symbol) {
        self.entries -= self.by_function.remove(&function).map_or(0, |cache| cache.entries.len());
        if self.entries == 0 {
            self.interner = Interner::default();
            self.generation += 1;
        }
    }
}
