//! A table that grows while it is shared.

use std::sync::OnceLock;

/// Places that are each filled once, and never move. Row `n` has `2^n` of them.
#[derive(Debug)]
pub struct Shelf<T> {
    rows: [OnceLock<Box<[OnceLock<T>]>>; 32],
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { rows: Default::default() }
    }
}

fn row_and_column(place: usize) -> (usize, usize) {
    let row = (place + 1).ilog2();
    (row as usize, place + 1 - (1 << row))
}

impl<T> Shelf<T> {
    /// What is at `place`, if it has been filled.
    pub fn get(&self, place: usize) -> Option<&T> {
        let (row, column) = row_and_column(place);
        self.rows[row].get()?[column].get()
    }

    /// What is at `place`, which `fill` gives if nothing is yet.
    pub fn get_or_fill(&self, place: usize, fill: impl FnOnce() -> T) -> &T {
        let (row, column) = row_and_column(place);
        self.rows[row].get_or_init(|| (0..1 << row).map(|_| OnceLock::new()).collect())[column]
            .get_or_init(fill)
    }
}
