//! The engines that workspaces keep between calls, for their machine code and their caches.
//!
//! An engine holds terms, and so belongs to one thread, while threads may share a workspace. So
//! each thread keeps its own. A call takes its engine off the shelf, and a call within it, by a
//! visitor, makes another.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use lopper_formats::Document;
use lopper_limits::Budget;
use lopper_rewrite::{Engine, Options};

/// What a thread keeps for one workspace, at most: one for each way in which it is usually run.
const MOST_KEPT: usize = 3;

self_cell::self_cell!(
    pub struct OwnedEngine {
        owner: Arc<Document>,
        #[not_covariant]
        dependent: Engine,
    }
);

/// A workspace's claim on engines. Those of other threads go when they next make a call, or end.
#[derive(Debug, Default)]
pub struct Engines(Arc<()>);

struct Kept {
    keeper: Weak<()>,
    options: Options,
    engine: OwnedEngine,
}

thread_local! {
    /// The least recently used first.
    static SHELF: RefCell<Vec<Kept>> = {
        // A thread drops its locals last first, and its heap must outlast the terms that are here.
        lopper_heap::trim();
        RefCell::default()
    };
}

/// Runs `work` on the shelf, unless the thread is ending and has dropped it.
fn with_shelf<T>(work: impl FnOnce(&mut Vec<Kept>) -> T) -> Option<T> {
    SHELF.try_with(|shelf| work(&mut shelf.borrow_mut())).ok()
}

impl Engines {
    fn owns(&self, kept: &Kept) -> bool {
        kept.keeper.as_ptr() == Arc::as_ptr(&self.0)
    }

    /// The engine that was kept with these options, ready for a call within `budget`.
    pub fn take(&self, options: Options, budget: &Budget) -> Option<OwnedEngine> {
        let mut engine = with_shelf(|shelf| {
            shelf.retain(|kept| kept.keeper.strong_count() > 0);
            let place = shelf.iter().rposition(|it| self.owns(it) && it.options == options)?;
            Some(shelf.remove(place).engine)
        })??;
        engine.with_dependent_mut(|_, engine| engine.restart(budget.clone()));
        Some(engine)
    }

    pub fn keep(&self, options: Options, engine: OwnedEngine) {
        with_shelf(|shelf| {
            shelf.push(Kept { keeper: Arc::downgrade(&self.0), options, engine });
            let mut own = (0..shelf.len()).rev().filter(|&place| self.owns(&shelf[place]));
            own.nth(MOST_KEPT).map(|oldest| shelf.remove(oldest));
        });
    }

    /// Takes all of this thread's off the shelf.
    pub fn take_all(&self) -> Vec<OwnedEngine> {
        let own = |shelf: &mut Vec<Kept>| {
            shelf.extract_if(.., |kept| self.owns(kept)).map(|kept| kept.engine).collect()
        };
        with_shelf(own).unwrap_or_default()
    }
}

impl Drop for Engines {
    fn drop(&mut self) {
        self.take_all();
    }
}
