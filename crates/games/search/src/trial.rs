//! Using a table only as far as it pays.
//!
//! In a game without transpositions, holding a position costs many times what searching it does.
//! So each entry is paid for from a credit, which hits add to. While the credit is spent the table
//! withdraws towards the root, and as a small allowance comes in it goes deeper again.

/// In entries, as all credit is.
const FIRST_CREDIT: i64 = 1 << 14;
const MOST_CREDIT: i64 = 1 << 20;
/// A hit earns the positions that it saved, and at least this.
const LEAST_REWARD: i64 = 32;
/// The allowance is one entry for this many positions.
const SHARE: u64 = 128;

pub(crate) struct Trial {
    credit: i64,
    cached_plies: usize,
    most_plies: usize,
}

impl Trial {
    /// The table starts with the first `plies`, and never gets more.
    pub fn new(plies: usize) -> Self {
        Self { credit: FIRST_CREDIT, cached_plies: plies, most_plies: plies }
    }

    /// How many plies from the root the table is used at.
    pub fn cached_plies(&self) -> usize {
        self.cached_plies
    }

    pub fn pay_for_entry(&mut self) {
        self.credit -= 1;
    }

    /// `effort` is the logarithm of the positions that the hit saved.
    pub fn reward_hit(&mut self, effort: u8) {
        let saved = 1 << u32::from(effort).min(MOST_CREDIT.ilog2());
        self.credit = MOST_CREDIT.min(self.credit + LEAST_REWARD.max(saved));
    }

    /// Decides on [`Self::cached_plies`], after `positions` more, of which the last is at `ply`.
    pub fn review(&mut self, positions: u64, ply: usize) -> usize {
        self.credit = MOST_CREDIT.min(self.credit + (positions / SHARE) as i64);
        self.cached_plies = match self.credit {
            ..0 => self.cached_plies.min(ply).saturating_sub(1),
            _ => self.most_plies.min(self.cached_plies + 1),
        };
        self.cached_plies
    }
}
