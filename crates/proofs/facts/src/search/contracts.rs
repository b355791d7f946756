//! Guesses at what a recursive function promises.
//!
//! A new contract has every condition of a few simple forms. Those that some path cannot show are
//! dropped until the rest stand, as in Flanagan and Leino's Houdini.

use lopper_heap::Symbol;
use lopper_signature::{Signature, Type, TypeSymbol};

use crate::goal::{Condition, Contract, Goal, Measure, Predicate};

/// Only so many of a function's parameters are related to each other.
const MAX_RELATED: usize = 5;

/// The predicates that a goal assumes of its values, each with their type.
pub(super) fn qualities(goal: &Goal) -> Vec<(&Type, &Predicate)> {
    let mut found = Vec::new();
    for condition in &goal.given {
        if let Condition::Holds(predicate, slots) = condition
            && let [slot] = slots[..]
            && !found.contains(&(&goal.types[slot], predicate))
        {
            found.push((&goal.types[slot], predicate));
        }
    }
    found
}

fn measure(slot: usize, ty: &Type) -> Option<Measure> {
    match ty.symbol()? {
        TypeSymbol::INT => Some(Measure::Value(slot)),
        TypeSymbol::LIST | TypeSymbol::STRING => Some(Measure::Length(slot)),
        _ => None,
    }
}

/// That `large` is at least the sum of `small` and `margin`.
fn exceeds(large: Measure, small: &[Measure], margin: i8) -> Condition {
    Condition::AtLeast(
        small.iter().map(|&it| (-1, it)).chain([(1, large)]).collect(),
        margin.into(),
    )
}

/// That `small` is at most the sum of `large`.
fn is_within(small: Measure, large: &[Measure]) -> Condition {
    Condition::AtLeast(large.iter().map(|&it| (1, it)).chain([(-1, small)]).collect(), 0.into())
}

/// The conditions on the value in `slot`, which comes after those that give the `earlier` measures.
fn candidates(
    (slot, slots): (usize, usize),
    ty: &Type,
    earlier: &[Measure],
    qualities: &[(&Type, &Predicate)],
) -> Vec<Condition> {
    let fitting = qualities.iter().filter(|it| it.0 == ty);
    let mut found: Vec<_> = fitting.map(|it| Condition::Holds(it.1.clone(), vec![slot])).collect();
    let Some(own) = measure(slot, ty) else { return found };
    found.push(exceeds(own, &[], 1));
    found.extend(matches!(own, Measure::Value(_)).then(|| exceeds(own, &[], 0)));
    for &other in earlier {
        found.extend(
            [0, 1].map(|by| [exceeds(own, &[other], by), exceeds(other, &[own], by)]).concat(),
        );
    }
    if let (Some(TypeSymbol::LIST), [element]) = (ty.symbol(), ty.args())
        && element.symbol() != Some(TypeSymbol::LIST)
    {
        let numbers: Vec<_> =
            earlier.iter().copied().filter(|it| matches!(it, Measure::Value(_))).collect();
        let inner = candidates((slots, slots + 1), element, &numbers, qualities);
        found.extend(inner.into_iter().map(|it| Condition::Each(slot, Box::new(it))));
    }
    found
}

/// The strongest contract of these forms, which no function meets.
pub(super) fn strongest(
    signature: &Signature,
    function: Symbol,
    names: Vec<Option<Symbol>>,
    qualities: &[(&Type, &Predicate)],
) -> Contract {
    let (params, result) = instance(signature, function, &names);
    let (mut given, mut measures) = (Vec::new(), Vec::new());
    for (slot, ty) in params.iter().enumerate() {
        given.extend(candidates((slot, params.len()), ty, &measures, qualities));
        measures.extend(measure(slot, ty).filter(|_| measures.len() < MAX_RELATED));
    }
    let mut wanted = candidates((params.len(), params.len() + 1), &result, &measures, qualities);
    if let Some(own) = measure(params.len(), &result) {
        for (at, &one) in measures.iter().enumerate() {
            for pair in measures[..at].iter().map(|&other| [one, other]) {
                wanted.extend([exceeds(own, &pair, 0), is_within(own, &pair)]);
            }
        }
    }
    Contract { function, names, given, wanted }
}

/// The types of a function's parameters and result, as far as the names passed to it settle them.
fn instance(
    signature: &Signature,
    function: Symbol,
    names: &[Option<Symbol>],
) -> (Vec<Type>, Type) {
    let info = &signature[function];
    let mut types = Type::function(info.params.iter().cloned(), info.result.clone());
    for (at, name) in names.iter().enumerate() {
        let Some(passed) = name.map(|it| &signature[it]) else { continue };
        let passed = Type::function(passed.params.iter().cloned(), passed.result.clone());
        if let Some(matcher) =
            lopper_signature::matcher(&types.args()[at], &passed).filter(|_| passed.is_ground())
        {
            types = matcher.apply(&types);
        }
    }
    let (result, params) = types.args().split_last().expect("a function type has a result");
    (params.to_vec(), result.clone())
}
