//! What a run may spend, and the check that long loops make now and then.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// An amount of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mebibytes(pub usize);

impl Mebibytes {
    /// The same amount in bytes.
    pub fn bytes(self) -> usize {
        self.0.saturating_mul(1 << 20)
    }
}

/// A flag by which another thread, or a signal handler, stops a run.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Asks the run to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Withdraws the request, before the next run.
    pub fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the run has been asked to stop.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What a run may spend.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Time on the clock.
    pub timeout: Option<Duration>,
    /// Steps of a system or, where no system runs, calls of functions.
    pub max_steps: Option<u64>,
    /// Growth of the process's resident memory, stack included.
    pub max_memory: Mebibytes,
    /// Stops the run when raised.
    pub interrupt: Interrupt,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: None,
            max_steps: None,
            max_memory: Mebibytes(2048),
            interrupt: Interrupt::default(),
        }
    }
}

/// The limit that stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::timeout`].
    Time(Duration),
    /// [`Limits::max_steps`].
    Steps(u64),
    /// [`Limits::max_memory`].
    Memory(Mebibytes),
    /// [`Limits::interrupt`].
    Interrupt,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "reached the time limit of {} s", time.as_secs_f64()),
            Self::Steps(1) => write!(f, "reached the limit of 1 step"),
            Self::Steps(steps) => write!(f, "reached the limit of {steps} steps"),
            Self::Memory(memory) => write!(f, "reached the memory limit of {} MiB", memory.0),
            Self::Interrupt => write!(f, "interrupted"),
        }
    }
}

impl std::error::Error for Limit {}

/// The memory that this process holds now, or 0 where the system does not say.
pub fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// Reading the memory in use costs a system call, so it is done no more often than this.
const MEMORY_PERIOD: Duration = Duration::from_millis(2);

/// [`Limits`] in force since a given moment. A clone keeps the same deadline.
#[derive(Clone, Debug)]
pub struct Budget {
    limits: Limits,
    started: Instant,
    baseline: usize,
    next_reading: Cell<Duration>,
    peak: Cell<usize>,
    heeded: Arc<AtomicBool>,
}

impl Budget {
    /// Starts the clock.
    pub fn start(limits: Limits) -> Self {
        let baseline = resident_bytes();
        Self {
            limits,
            started: Instant::now(),
            baseline,
            next_reading: Cell::new(MEMORY_PERIOD),
            peak: Cell::new(baseline),
            heeded: Arc::default(),
        }
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The time since the start.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The most resident memory seen, in bytes.
    pub fn peak_bytes(&self) -> usize {
        self.peak.get().max(resident_bytes())
    }

    /// Records that the run has seen a limit, and is on its way out.
    pub fn heed(&self) {
        self.heeded.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::heed`] has been called, on this budget or a clone.
    pub fn is_heeded(&self) -> bool {
        self.heeded.load(Ordering::Relaxed)
    }

    /// Checks every limit but the steps, which the caller counts. Costs about 30 ns.
    pub fn check(&self) -> Result<(), Limit> {
        if self.limits.interrupt.is_raised() {
            return Err(Limit::Interrupt);
        }
        let elapsed = self.elapsed();
        if let Some(timeout) = self.limits.timeout.filter(|&timeout| elapsed >= timeout) {
            return Err(Limit::Time(timeout));
        }
        if elapsed >= self.next_reading.get() {
            self.reserve(0)?;
            self.next_reading.set(elapsed + MEMORY_PERIOD);
        }
        Ok(())
    }

    /// Checks that `bytes` more would still fit, before one large allocation.
    pub fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        let resident = resident_bytes();
        self.peak.set(self.peak.get().max(resident));
        let used = resident.saturating_sub(self.baseline);
        if used.saturating_add(bytes) > self.limits.max_memory.bytes() {
            return Err(Limit::Memory(self.limits.max_memory));
        }
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::start(Limits::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_names_itself() {
        let timeout = Some(Duration::ZERO);
        let late = Budget::start(Limits { timeout, ..Limits::default() });
        assert_eq!(late.check(), Err(Limit::Time(Duration::ZERO)));

        let budget = Budget::default();
        assert_eq!(budget.check(), Ok(()));
        assert_eq!(budget.reserve(usize::MAX), Err(Limit::Memory(Mebibytes(2048))));
        budget.limits().interrupt.raise();
        assert_eq!(budget.check(), Err(Limit::Interrupt));
    }
}
