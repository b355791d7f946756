//! What one call of the library may spend, and how it is watched and stopped.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lopper_driver::{Call, Evaluation, Observer, Stats};
use lopper_limits::{Budget, Mebibytes};

/// What one call may spend. The default bounds only memory, at 2 GiB.
///
/// ```
/// use lopper::{ErrorKind, Limits, Program};
///
/// let mut program = Program::from_text("fun spin(Int) -> Int | spin(n) = spin(n + 1)")?;
/// program.set_limits(Limits::default().max_steps(1000));
/// let error = program.normalise("spin(0)").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Limit);
/// assert_eq!(error.to_string(), "reached the limit of 1000 steps in function `spin`");
/// assert_eq!(program.normalise("1 + 1")?.as_i64(), Some(2));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Limits(lopper_limits::Limits);

/// Stops calls from another thread. A clone is the same flag.
///
/// ```
/// use lopper::{Interrupt, Limits, Program};
///
/// let mut program = Program::from_text("fun spin(Int) -> Int | spin(n) = spin(n + 1)")?;
/// let interrupt = Interrupt::default();
/// program.set_limits(Limits::default().interrupt(&interrupt));
/// let error = std::thread::scope(|threads| {
///     threads.spawn(|| interrupt.raise());
///     program.normalise("spin(0)").unwrap_err()
/// });
/// assert!(error.to_string().starts_with("interrupted"));
///
/// interrupt.clear();
/// assert_eq!(program.normalise("abs(-1)")?.as_i64(), Some(1));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt(lopper_limits::Interrupt);

impl Interrupt {
    /// Stops the calls that are at work, and any that start before [`Self::clear`].
    pub fn raise(&self) {
        self.0.raise();
    }

    /// Lets calls run again.
    pub fn clear(&self) {
        self.0.clear();
    }
}

/// The rewriting that a call has done so far.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The calls of functions.
    pub rewrites: u64,
    /// The steps of systems.
    pub steps: u64,
}

pub(super) type Watcher = Arc<dyn Fn(Progress) + Send + Sync>;

struct Watching(Option<Watcher>);

impl Observer for Watching {
    fn progress(&self, &Stats { rewrites, steps, .. }: &Stats) {
        self.0.iter().for_each(|watcher| watcher(Progress { rewrites, steps }));
    }
}

impl Limits {
    /// Bounds the time on the clock.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self(lopper_limits::Limits { timeout: Some(timeout), ..self.0 })
    }

    /// Bounds the steps of a system or, where none runs, the calls of functions.
    #[must_use]
    pub fn max_steps(self, steps: u64) -> Self {
        Self(lopper_limits::Limits { max_steps: Some(steps), ..self.0 })
    }

    /// Bounds how far the resident memory of the whole process may grow during the call.
    #[must_use]
    pub fn max_memory(self, mebibytes: usize) -> Self {
        Self(lopper_limits::Limits { max_memory: Mebibytes(mebibytes), ..self.0 })
    }

    /// Lets `interrupt` stop the call.
    #[must_use]
    pub fn interrupt(self, interrupt: &Interrupt) -> Self {
        Self(lopper_limits::Limits { interrupt: interrupt.0.clone(), ..self.0 })
    }

    pub(super) fn call(&self, watcher: Option<Watcher>) -> Call {
        Call::new(Budget::start(self.0.clone()), Evaluation::default(), Rc::new(Watching(watcher)))
    }
}
