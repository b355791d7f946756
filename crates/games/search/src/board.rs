//! Where threads offer each other the moves of their nodes.
//!
//! No position crosses threads: a node is named by the moves that lead to it from the root. Values
//! cross as packed values.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Stats;
use crate::window::Window;

/// A thread that waits looks at its limits this often.
const NAP: Duration = Duration::from_millis(10);

/// A value, as [`crate::Parallel::pack`] gives it.
pub(crate) type PackedValue = Arc<dyn Any + Send + Sync>;

/// No lock is held while a user's code runs, so a panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The result of a move that was searched out of turn.
pub(crate) struct Report<V> {
    pub value: V,
    /// The window that it is for.
    pub window: Window<V>,
    pub bounds: Window<V>,
    pub is_estimate: bool,
}

impl<V> Report<V> {
    pub fn map<W>(&self, f: impl Fn(&V) -> W) -> Report<W> {
        let (window, bounds) = (self.window.map(&f), self.bounds.map(&f));
        Report { value: f(&self.value), window, bounds, is_estimate: self.is_estimate }
    }
}

/// A move of a split node.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    /// Its place in the order of the search.
    pub rank: usize,
    /// Its place among the arena's moves.
    pub index: usize,
}

/// A node whose remaining moves any thread may search.
pub(crate) struct Split {
    /// The moves from the root to the node.
    pub route: Vec<usize>,
    pub horizon: usize,
    /// The nearest split above it.
    pub parent: Option<Arc<Split>>,
    is_closed: AtomicBool,
    offer: Mutex<Offer>,
}

struct Offer {
    window: Window<PackedValue>,
    tasks: VecDeque<Task>,
    /// By rank. `None` for a search that failed.
    reports: Vec<(usize, Option<Report<PackedValue>>)>,
}

impl Split {
    pub fn new(
        route: Vec<usize>,
        horizon: usize,
        parent: Option<Arc<Self>>,
        window: Window<PackedValue>,
        tasks: VecDeque<Task>,
    ) -> Self {
        let offer = Mutex::new(Offer { window, tasks, reports: Vec::new() });
        Self { route, horizon, parent, is_closed: AtomicBool::new(false), offer }
    }

    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |split| split.parent.as_deref())
    }

    /// Tells those who search its moves to stop.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// Whether it or a split above it is closed.
    pub fn is_needless(&self) -> bool {
        self.lineage().any(Self::is_closed)
    }

    /// Sets the window for the tasks that are yet to be taken.
    pub fn narrow(&self, window: Window<PackedValue>) {
        lock(&self.offer).window = window;
    }

    pub fn take_task(&self) -> Option<Task> {
        lock(&self.offer).tasks.pop_front()
    }

    pub fn take_reports(&self) -> Vec<(usize, Option<Report<PackedValue>>)> {
        std::mem::take(&mut lock(&self.offer).reports)
    }
}

/// A task that a thread has taken from another. Dropping it sends the report, so that not even a
/// panic leaves the owner waiting.
pub(crate) struct Claim {
    board: Arc<Board>,
    pub split: Arc<Split>,
    pub task: Task,
    pub window: Window<PackedValue>,
    pub report: Option<Report<PackedValue>>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        lock(&self.split.offer).reports.push((self.task.rank, self.report.take()));
        self.board.update(|_| ());
    }
}

#[derive(Default)]
pub(crate) struct Board {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    splits: Vec<Arc<Split>>,
    epoch: Epoch,
    sleepers: usize,
    is_finished: bool,
    /// The work of the helpers that have left.
    stats: Stats,
}

/// Counts the changes to a board. A thread reads it before it looks for work, and sleeps only if it
/// is still the same.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Epoch(u64);

impl Board {
    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        state.epoch.0 += 1;
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
    }

    pub fn post(&self, split: &Arc<Split>) {
        self.update(|state| state.splits.push(Arc::clone(split)));
    }

    pub fn withdraw(&self, split: &Arc<Split>) {
        split.close();
        self.update(|state| state.splits.retain(|posted| !Arc::ptr_eq(posted, split)));
    }

    /// Sends the helpers home.
    pub fn finish(&self) {
        self.update(|state| {
            state.splits.drain(..).for_each(|split| split.close());
            state.is_finished = true;
        });
    }

    /// `None` once the work is finished.
    pub fn epoch(&self) -> Option<Epoch> {
        let state = lock(&self.state);
        (!state.is_finished).then_some(state.epoch)
    }

    /// Sleeps a while, unless something has changed since `epoch`.
    pub fn wait(&self, epoch: Epoch) {
        let mut state = lock(&self.state);
        if state.epoch == epoch {
            state.sleepers += 1;
            let woken = self.changed.wait_timeout(state, NAP);
            woken.unwrap_or_else(PoisonError::into_inner).0.sleepers -= 1;
        }
    }

    /// Sleeps until a split has been posted, and says whether the work is still going on.
    pub fn wait_for_work(&self) -> bool {
        while self.epoch() == Some(Epoch::default()) {
            self.wait(Epoch::default());
        }
        self.epoch().is_some()
    }

    /// The next task of the split nearest to the root, of those below `above` if that is given.
    pub fn claim(self: &Arc<Self>, above: Option<&Split>) -> Option<Claim> {
        let state = lock(&self.state);
        let is_below = |split: &Split| {
            above.is_none_or(|above| split.lineage().any(|it| std::ptr::eq(it, above)))
        };
        let open = state.splits.iter().filter(|split| is_below(split) && !split.is_needless());
        let mut open: Vec<_> = open.collect();
        open.sort_by_key(|split| split.route.len());
        open.into_iter().find_map(|split| {
            let mut offer = lock(&split.offer);
            let (task, window) = (offer.tasks.pop_front()?, offer.window.clone());
            Some(Claim {
                board: Arc::clone(self),
                split: Arc::clone(split),
                task,
                window,
                report: None,
            })
        })
    }

    pub fn add_stats(&self, stats: Stats) {
        lock(&self.state).stats += stats;
    }

    pub fn stats(&self) -> Stats {
        lock(&self.state).stats
    }
}
