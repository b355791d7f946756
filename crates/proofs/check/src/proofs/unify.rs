//! Unification and matching of patterns with list segments.
//!
//! With segments there can be several most general unifiers. For patterns in which no variable
//! repeats there are finitely many, by Levi's lemma: of two segments at the same place, one is a
//! prefix of the other.

use std::iter::once;

use crate::open::{Bindings, Open};

/// Beyond this many attempts the search is given up.
const MAX_WORK: usize = 20_000;

/// Bindings whose terms may hold variables that are themselves bound.
#[derive(Clone, Default)]
pub(crate) struct Unifier(Bindings);

impl Unifier {
    pub fn apply(&self, term: &Open) -> Open {
        term.map_variables(&mut |var| self.0.get(&var).map_or(Open::Var(var), |it| self.apply(it)))
    }
}

/// A complete set of unifiers of two rows of linear patterns that share no variable.
///
/// New variables are numbered from `next` on. `None` if there are too many unifiers.
pub(crate) fn unifiers(one: &[Open], other: &[Open], next: &mut usize) -> Option<Vec<Unifier>> {
    let mut pending =
        vec![(vec![(Open::List(one.to_vec()), Open::List(other.to_vec()))], Unifier::default())];
    let mut found = Vec::new();
    for _ in 0..MAX_WORK {
        let Some((mut goals, mut unifier)) = pending.pop() else { return Some(found) };
        match goals.pop() {
            None => found.push(unifier),
            Some((Open::Var(var), term) | (term, Open::Var(var))) => {
                unifier.0.insert(var, term);
                pending.push((goals, unifier));
            }
            Some((Open::App(f, left), Open::App(g, right))) if f == g => {
                goals.extend(left.into_iter().zip(right));
                pending.push((goals, unifier));
            }
            Some((Open::List(left), Open::List(right))) => {
                let ways = lists(&left, &right, next);
                pending.extend(
                    ways.into_iter().map(|way| ([&goals[..], &way].concat(), unifier.clone())),
                );
            }
            Some((left, right)) => pending.extend((left == right).then_some((goals, unifier))),
        }
    }
    None
}

/// The ways in which two lists can start alike, each as the equations that remain.
fn lists(left: &[Open], right: &[Open], next: &mut usize) -> Vec<Vec<(Open, Open)>> {
    let list = |items: &[Open]| Open::list(items.iter().cloned());
    // The segment that starts `own` takes the first item of `other`, and perhaps more.
    let mut takes = |segment: &Open, own: &[Open], other: &[Open]| {
        let more = Open::fresh(next).spliced();
        let rest = Open::list(once(more.clone()).chain(own[1..].iter().cloned()));
        vec![(segment.clone(), Open::list([other[0].clone(), more])), (rest, list(&other[1..]))]
    };
    match (left.first(), right.first()) {
        (None, None) => vec![Vec::new()],
        (Some(Open::Splice(one)), Some(Open::Splice(other))) => {
            vec![takes(one, left, right), takes(other, right, left)]
        }
        (Some(Open::Splice(segment)), first) => {
            let empty = vec![((**segment).clone(), list(&[])), (list(&left[1..]), list(right))];
            once(empty).chain(first.map(|_| takes(segment, left, right))).collect()
        }
        (_, Some(Open::Splice(_))) => lists(right, left, next),
        (Some(one), Some(other)) => {
            vec![vec![(list(&left[1..]), list(&right[1..])), (one.clone(), other.clone())]]
        }
        _ => Vec::new(),
    }
}

/// Every way in which a linear pattern matches all instances of `subject` alike.
pub(crate) fn matches(pattern: &Open, subject: &Open) -> Vec<Bindings> {
    match (pattern, subject) {
        (Open::Var(var), _) => vec![Bindings::from_iter([(*var, subject.clone())])],
        (Open::App(f, patterns), Open::App(g, args)) if f == g => rows(patterns, args),
        (Open::List(patterns), Open::List(items)) => {
            // A call may be stuck, and then the list has no end.
            let is_known =
                |item: &Open| !item.is_splice() || matches!(item.children(), [Open::Var(_)]);
            if items.iter().all(is_known) { rows(patterns, items) } else { Vec::new() }
        }
        _ => (pattern == subject).then(Bindings::default).into_iter().collect(),
    }
}

fn rows(patterns: &[Open], items: &[Open]) -> Vec<Bindings> {
    const MAX_MATCHES: usize = 64;
    let Some((first, rest)) = patterns.split_first() else {
        return items.is_empty().then(Bindings::default).into_iter().collect();
    };
    let starts: Vec<_> = match (first, items.first()) {
        (Open::Splice(segment), _) => {
            let front =
                |length: usize| (matches(segment, &Open::list(items[..length].to_vec())), length);
            (0..=items.len()).map(front).collect()
        }
        (_, Some(item)) if !item.is_splice() => vec![(matches(first, item), 1)],
        _ => Vec::new(),
    };
    let whole = starts.iter().filter(|start| !start.0.is_empty()).flat_map(|(heads, length)| {
        rows(rest, &items[*length..]).into_iter().flat_map(move |tail| {
            heads.iter().map(move |head| head.clone().into_iter().chain(tail.clone()).collect())
        })
    });
    whole.take(MAX_MATCHES).collect()
}

#[cfg(test)]
mod tests {
    use lopper_program::Literal;

    use super::*;

    fn number(n: u8) -> Open {
        Open::Literal(Literal::Int(n.into()))
    }

    fn pattern(rng: &mut fastrand::Rng, next: &mut usize) -> Open {
        let items = (0..rng.usize(..5)).map(|_| match rng.u8(..4) {
            0 => Open::fresh(next),
            1 => Open::fresh(next).spliced(),
            n => number(n - 2),
        });
        Open::list(items.collect::<Vec<_>>())
    }

    #[test]
    fn the_unifiers_cover_the_common_instances_and_no_others() {
        let list = |length: u8, bits: u8| {
            Open::List((0..length).map(|at| number(bits >> at & 1)).collect())
        };
        let lists: Vec<_> =
            (0..6).flat_map(|n| (0..1 << n).map(move |bits| list(n, bits))).collect();
        let (rng, next) = (&mut fastrand::Rng::with_seed(1), &mut 0);
        for _ in 0..200 {
            let [one, other] = [(); 2].map(|()| [pattern(rng, next)]);
            let found = unifiers(&one, &other, next).unwrap();
            assert!(found.iter().all(|it| it.apply(&one[0]) == it.apply(&other[0])));
            let common: Vec<_> = found.iter().map(|it| it.apply(&one[0])).collect();
            for list in &lists {
                let fits = |pattern: &Open| !matches(pattern, list).is_empty();
                assert_eq!(
                    fits(&one[0]) && fits(&other[0]),
                    common.iter().any(fits),
                    "{one:?} {other:?}"
                );
            }
        }
    }
}
