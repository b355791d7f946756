//! The values of an algebra: all of them if they can be shown to be few, or else a sample.
//!
//! `valid` may cut a finite carrier out of an infinite type. No number of tests shows that it does,
//! so the type is divided into shapes until each is one value, or is ruled out as a whole by an
//! abstract interpretation of `valid`.

mod interpret;
mod shape;

use std::collections::VecDeque;

use indexmap::IndexSet;
use lopper_check::{Sampler, simplest_first};
use lopper_facts::Range;
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_signature::TypeSymbol;

use self::interpret::Interpreter;

use self::shape::Shape;
use crate::algebra::{Effort, Evaluator};

/// How many shapes may be looked at, and how many terms drawn, for each value that is wanted.
const SHAPES: usize = 16;
const DRAWS: usize = 8;
/// The largest size of a term that is enumerated, and of one that is drawn.
const MAX_ENUMERATED: usize = 24;
const MAX_DRAWN: usize = 10;

/// Some valid values, simplest first.
pub(crate) struct Carrier {
    pub values: Vec<Term>,
    /// Whether there are no others.
    pub is_whole: bool,
    /// Those of a sample that are at the bounds of `valid`, or at or beside a literal.
    pub notable: Vec<Term>,
}

impl Carrier {
    pub fn of(evaluator: &Evaluator<'_, '_, '_>, effort: Effort) -> Result<Self, Limit> {
        let mut carrier = enumerate(evaluator, effort.values)?;
        if !carrier.is_whole {
            carrier = sample(evaluator, effort, carrier.values)?;
        }
        simplest_first(&mut carrier.values);
        Ok(carrier)
    }
}

/// The whole carrier if it has at most `most` values, or else those that were found on the way.
fn enumerate(evaluator: &Evaluator<'_, '_, '_>, most: usize) -> Result<Carrier, Limit> {
    let (lab, algebra) = (evaluator.lab, evaluator.algebra);
    let mut interpreter = Interpreter::new(lab.program);
    let (mut pending, mut values) = (VecDeque::from([Shape::Any]), Vec::new());
    for _ in 0..SHAPES * most {
        lab.budget.check()?;
        let Some(shape) = pending.pop_front() else {
            return Ok(Carrier { values, is_whole: true, notable: Vec::new() });
        };
        if let Some(term) = shape.term(lab.signature()) {
            match evaluator.is_valid(&term)? {
                Some(true) if values.len() < most => values.push(term),
                Some(false) => {}
                _ => break,
            }
        } else if !algebra.valid.iter().any(|&valid| interpreter.excludes(valid, &shape)) {
            let Some(parts) = shape.divided(lab.signature(), &algebra.value) else { break };
            pending.extend(parts);
        }
    }
    Ok(Carrier { values, is_whole: false, notable: Vec::new() })
}

/// The greatest and the least integer that `valid` may allow, where sums would overflow. On a side
/// with no bound it is a large one, since an operation that wraps around or a `zero()` that only
/// stands in for infinity is lawful on small values.
fn edges(evaluator: &Evaluator<'_, '_, '_>) -> Vec<Term> {
    const FAR: i64 = 1 << 61;
    const LARGE: i64 = 1_000_000_000_000;
    let algebra = evaluator.algebra;
    if algebra.value.symbol() != Some(TypeSymbol::INT) {
        return Vec::new();
    }
    let mut interpreter = Interpreter::new(evaluator.lab.program);
    let edge = |sign: i64| {
        let mut is_past = |start| {
            let ray = Range::at_least(start);
            let shape = Shape::Int(if sign < 0 { ray.negated() } else { ray });
            algebra.valid.iter().any(|&valid| interpreter.excludes(valid, &shape))
        };
        if !is_past(FAR) {
            return Term::int(sign * LARGE);
        }
        let (mut inside, mut outside) = (-FAR, FAR);
        while inside + 1 < outside {
            let middle = inside.midpoint(outside);
            *(if is_past(middle) { &mut outside } else { &mut inside }) = middle;
        }
        Term::int(sign * inside)
    };
    [1, -1].map(edge).into()
}

/// Edges, literals, payoffs, the smallest values, random ones, and `known`. A quarter of the room is
/// left for results.
fn sample(
    evaluator: &Evaluator<'_, '_, '_>,
    effort: Effort,
    known: Vec<Term>,
) -> Result<Carrier, Limit> {
    let (lab, algebra) = (evaluator.lab, evaluator.algebra);
    let functions = [Some(algebra.plus), Some(algebra.times), algebra.zero, algebra.one];
    let functions = algebra.valid.iter().copied().chain(functions.into_iter().flatten());
    let equations =
        functions.filter_map(|it| lab.program.function(it)).flat_map(|it| &it.equations);
    // The thresholds of a user's rule matter as much. The calculus's own rules lead to the game's.
    let systems =
        lab.program.systems().map(|it| &lab.program[it]).filter(|it| !it.extends.is_empty());
    let clauses: Vec<_> =
        equations.chain(systems.flat_map(|it| &it.rules).map(|it| &it.clause)).collect();
    let mut sampler = Sampler::new(lab, &clauses, effort.seed);

    let mut values = IndexSet::new();
    // Returns how many values there are.
    let mut take = |eighths: usize, terms: &mut dyn Iterator<Item = Term>| {
        for term in terms.take(DRAWS * effort.values) {
            if 8 * values.len() >= eighths * effort.values {
                break;
            } else if !values.contains(&term) && evaluator.is_valid(&term)? == Some(true) {
                values.insert(term);
            }
        }
        Ok(values.len())
    };
    let ty = &algebra.value;
    let literals = sampler.integers().iter().filter(|_| ty.symbol() == Some(TypeSymbol::INT));
    let notable = take(3, &mut edges(evaluator).into_iter().chain(literals.cloned()))?;
    take(4, &mut algebra.payoffs.iter().cloned())?;
    let eighths = if notable == 0 { 3 } else { 4 };
    take(eighths, &mut (1..=MAX_ENUMERATED).flat_map(|size| sampler.of_size(ty, size).to_vec()))?;
    let sizes = (1..=MAX_DRAWN).cycle().take(DRAWS * effort.values);
    take(6, &mut sizes.filter_map(|size| sampler.random(ty, size)))?;
    take(6, &mut known.into_iter())?;
    let values: Vec<_> = values.into_iter().collect();
    Ok(Carrier { notable: values[..notable].to_vec(), values, is_whole: false })
}
