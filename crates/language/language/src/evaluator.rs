//! How the elaborator has a program's own functions run, with no engine of its own.

use std::fmt::Debug;

use lopper_heap::{Symbol, Term};
use lopper_limits::Limit;
use lopper_program::Program;

/// Applies a function to values, and gives the normal form or the limit that stopped it.
pub type Call<'a> = dyn FnMut(Symbol, &[Term]) -> Result<Term, Limit> + 'a;

/// Runs the functions by which notation prefers one reading to another, on a budget of its own.
///
/// A program keeps its evaluator, since terms are read and typeset long after it is loaded.
pub trait Evaluator: Debug + Send + Sync {
    /// Runs `work` once, with a way to call the functions of `program`. Those calls, with all the
    /// calls that they make, may number `most_calls`. Most work makes none.
    fn run(&self, program: &Program, most_calls: u64, work: &mut dyn FnMut(&mut Call<'_>));
}
