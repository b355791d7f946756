//! Looks for a law that fails only on the product of many payoffs.
//!
//! A game multiplies far more values than a sample does, and so can get past a `zero()` that stands
//! in for infinity, or to where `times` wraps around. Squaring gets there in a few calls.

use lopper_heap::Term;
use lopper_limits::Limit;

use crate::algebra::Evaluator;

/// Enough for a sum that doubles to leave the small integers.
const MAX_SQUARINGS: usize = 64;
const MAX_NESTING: usize = 2;

/// Whether it is a small integer, or some of them under a few constructors.
fn is_compact(term: &Term, nesting: usize) -> bool {
    let has_parts = nesting > 0 && term.args().len() > 0 && term.as_numeral().is_none();
    term.as_small_int().is_some()
        || (has_parts && term.args().all(|arg| is_compact(&arg, nesting - 1)))
}

/// A power of one of `values` for which `zero()` is not neutral, or that does not absorb its square.
///
/// Only small integers and records of them are squared, since other values may double in size each time.
pub(crate) fn outlier(
    evaluator: &Evaluator<'_, '_, '_>,
    values: &[Term],
) -> Result<Option<Term>, Limit> {
    let algebra = evaluator.algebra;
    let zero = algebra.zero.map(|zero| evaluator.call(zero, &[])).transpose()?.flatten();
    for mut power in values.iter().cloned() {
        for _ in 0..MAX_SQUARINGS {
            if !is_compact(&power, MAX_NESTING) {
                break;
            }
            let square = evaluator.call(algebra.times, &[power.clone(), power.clone()])?;
            let Some(square) = square else { break };
            for absorbed in zero.iter().chain([&square]) {
                let sum = evaluator.call(algebra.plus, &[power.clone(), absorbed.clone()])?;
                if sum.is_some_and(|sum| sum != power) {
                    return Ok(Some(power));
                }
            }
            if square == power {
                break;
            }
            power = square;
        }
    }
    Ok(None)
}
