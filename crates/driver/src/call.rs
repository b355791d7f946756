//! What one call may spend, how it evaluates, and who hears of it.

use std::cell::RefCell;
use std::rc::Rc;

use lopper_limits::Budget;
use lopper_source::Diagnostic;

use crate::work::Work;
use crate::{Evaluation, Stats};

/// Hears of a call while it is at work.
pub trait Observer {
    /// The totals so far, every fraction of a millisecond.
    fn progress(&self, _totals: &Stats) {}

    /// A risk to the result.
    fn warn(&self, _warning: &Diagnostic) {}

    /// Something that is done otherwise than the user may expect.
    fn note(&self, _text: &str) {}
}

/// One call of a command.
pub struct Call {
    /// What it may spend. Raising the interrupt of its limits stops it, from any thread.
    pub budget: Budget,
    /// What evaluates. No choice here changes a result.
    pub evaluation: Evaluation,
    pub(crate) observer: Rc<dyn Observer>,
    pub(crate) work: RefCell<Work>,
}

impl Call {
    /// A call that has done nothing yet.
    pub fn new(budget: Budget, evaluation: Evaluation, observer: Rc<dyn Observer>) -> Self {
        let work = Work { totals: Stats::default(), profile: evaluation.profile.then(Vec::new) };
        Self { budget, evaluation, observer, work: work.into() }
    }

    /// The rewriting that the last command did.
    pub fn work(&self) -> Work {
        self.work.borrow().clone()
    }
}
