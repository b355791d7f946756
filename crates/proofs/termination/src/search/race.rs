//! Trying several methods at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use lopper_limits::{Allowance, Interrupt};
use lopper_symbolic::sat::Attempt;

/// What the first of `methods` to succeed has found, or else those that were shown to be of no use.
///
/// First is by place in the list, not by the clock: a success calls off only the later methods. So
/// the result is the same on any number of threads, under any load.
pub(super) fn race<M: Sync, T: Send>(
    methods: &[M],
    threads: usize,
    allowance: &Allowance,
    attempt: impl Fn(&M, &Allowance) -> Attempt<T> + Sync,
) -> Result<T, Vec<usize>> {
    let cancels: Vec<_> = methods.iter().map(|_| Interrupt::default()).collect();
    let next = AtomicUsize::new(0);
    let work = |allowance: Allowance| {
        let mut outcomes = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let own = cancels.get(index).map(|cancel| allowance.cancelled_by(cancel.clone()));
            let Some(own) = own.filter(|own| own.check().is_ok()) else { return outcomes };
            let outcome = attempt(&methods[index], &own);
            if let Attempt::Found(_) = outcome {
                cancels[index + 1..].iter().for_each(Interrupt::raise);
            }
            outcomes.push((index, outcome));
        }
    };
    let mut outcomes = thread::scope(|scope| {
        // A thread that the system refuses leaves more for the others.
        let helpers: Vec<_> = (1..threads.min(methods.len()))
            .map(|_| allowance.clone())
            .filter_map(|own| thread::Builder::new().spawn_scoped(scope, || work(own)).ok())
            .collect();
        let mut outcomes = work(allowance.clone());
        for helper in helpers {
            outcomes.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outcomes
    });
    outcomes.sort_by_key(|&(index, _)| index);
    let mut useless = Vec::new();
    for (index, outcome) in outcomes {
        match outcome {
            Attempt::Found(found) => return Ok(found),
            Attempt::Impossible => useless.push(index),
            Attempt::GaveUp => {}
        }
    }
    Err(useless)
}
