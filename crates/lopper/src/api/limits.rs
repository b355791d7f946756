//! What one call of the library may spend.

use std::time::Duration;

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

    pub(super) fn start(&self) -> Budget {
        Budget::start(self.0.clone())
    }
}
