//! Ctrl-C, and the last resort for work that cannot check the limits.
//!
//! Rewriting and printing stop by themselves, and say what was at work. Reading a file or one huge
//! multiplication cannot, so a thread ends the process if a limit goes unheeded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lopper_driver::LimitReached;
use lopper_limits::{Budget, Interrupt, Limit};

use crate::cli::console::limit_text;
use crate::cli::failure::Status;
use crate::cli::streams::Streams;

const PERIOD: Duration = Duration::from_millis(50);
/// How many periods a limit may go unheeded.
const GRACE: u32 = 10;

pub fn start(budget: &Budget, streams: &Streams) {
    let interrupt = budget.limits().interrupt.clone();
    let handler = move || {
        // The second Ctrl-C does not wait.
        if interrupt.is_raised() {
            std::process::exit(Status::Limited as i32);
        }
        interrupt.raise();
    };
    // Without these threads the limits still hold wherever the run checks them itself.
    let _ = ctrlc::set_handler(handler);
    let (budget, streams) = (budget.clone(), streams.clone());
    let _ =
        std::thread::Builder::new().stack_size(64 << 10).spawn(move || watch(&budget, &streams));
}

fn watch(budget: &Budget, streams: &Streams) {
    let mut unheeded = 0;
    while !budget.is_heeded() {
        let Err(limit) = budget.check() else {
            unheeded = 0;
            std::thread::sleep(PERIOD);
            continue;
        };
        if unheeded == GRACE {
            give_up(limit, streams);
        }
        unheeded += 1;
        std::thread::sleep(PERIOD);
    }
}

fn give_up(limit: Limit, streams: &Streams) -> ! {
    streams.cut_short(&limit);
    streams.interject(&limit_text(&LimitReached { limit, place: None }));
    std::process::exit(Status::Limited as i32);
}

/// The watchdog of a prompt, where a limit is to end one input and not the session.
///
/// If work goes on regardless, it says so, and only a Ctrl-C after that ends the process. A script
/// has nobody to ask, so it ends as a command does if its time or its memory has run out.
pub struct Sentry {
    interrupt: Interrupt,
    work: Arc<Mutex<Option<Work>>>,
}

/// The input that is being served.
struct Work {
    budget: Budget,
    streams: Streams,
    /// For how many periods a limit has gone unheeded.
    unheeded: u32,
}

/// A session is worth more patience than a command.
const SESSION_GRACE: u32 = 4 * GRACE;

fn lock(work: &Mutex<Option<Work>>) -> MutexGuard<'_, Option<Work>> {
    work.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sentry {
    pub fn start(is_interactive: bool) -> Self {
        let sentry = Self { interrupt: Interrupt::default(), work: Arc::default() };
        let (interrupt, work) = (sentry.interrupt(), Arc::clone(&sentry.work));
        let _ = ctrlc::set_handler(move || match &mut *lock(&work) {
            // The first Ctrl-C only asks, however long another limit has gone unheeded.
            Some(work) if !interrupt.is_raised() => {
                work.unheeded = 0;
                interrupt.raise();
            }
            Some(work) if work.unheeded >= SESSION_GRACE && !work.budget.is_heeded() => {
                give_up(Limit::Interrupt, &work.streams)
            }
            _ => {}
        });
        let work = Arc::clone(&sentry.work);
        let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
            loop {
                std::thread::sleep(PERIOD);
                lock(&work).iter_mut().for_each(|work| work.review(is_interactive));
            }
        });
        sentry
    }

    /// The flag that Ctrl-C raises.
    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// Watches over `budget` while `serve` runs.
    pub fn watch<R>(&self, budget: &Budget, streams: Streams, serve: impl FnOnce() -> R) -> R {
        self.interrupt.clear();
        *lock(&self.work) = Some(Work { budget: budget.clone(), streams, unheeded: 0 });
        let result = serve();
        *lock(&self.work) = None;
        result
    }
}

impl Work {
    fn review(&mut self, is_interactive: bool) {
        let Some(limit) = self.budget.check().err().filter(|_| !self.budget.is_heeded()) else {
            return;
        };
        self.unheeded = self.unheeded.saturating_add(1);
        if self.unheeded == SESSION_GRACE && !is_interactive && limit != Limit::Interrupt {
            give_up(limit, &self.streams);
        } else if self.unheeded == SESSION_GRACE {
            let cure = if limit == Limit::Interrupt {
                "; wait, or press Ctrl-C to leave Lopper"
            } else {
                ""
            };
            let note =
                format!("\nnote: {limit}, but this operation cannot be stopped midway{cure}\n");
            self.streams.interject(&note);
        }
    }
}
