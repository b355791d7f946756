//! The checker's own list of a system's critical pairs.
//!
//! Left sides are linear, so a unifier binds each variable once, to a part of the other side.

use lopper_signature::Type;

use crate::open::{Bindings, Open};
use crate::rules::{OpenRule, OpenSystem, Pair, may_meet};

/// Every critical pair. Of the two at the root of two rules, it has that of the earlier rule.
pub(super) fn critical_pairs(system: &OpenSystem<'_>) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (first, outer) in system.rules.iter().enumerate() {
        for (second, inner) in system.rules.iter().enumerate() {
            let (left, right) = (outer.apart(&inner.left), outer.apart(&inner.right));
            for (part, ty, rewritten) in places(system, &outer.left, &outer.ty, &right) {
                let is_at_root = std::ptr::eq(part, &outer.left);
                let is_inside_variable = !is_at_root && matches!(part, Open::Var(_));
                if may_meet(&ty, &inner.ty)
                    && !is_inside_variable
                    && (!is_at_root || first <= second)
                {
                    pairs.extend(overlaps([outer, inner], is_at_root, [part, &left], &rewritten));
                }
            }
        }
    }
    pairs
}

/// Each subterm with its type, and the whole term with `new` in its place.
fn places<'t>(
    system: &OpenSystem<'_>,
    term: &'t Open,
    ty: &Type,
    new: &Open,
) -> Vec<(&'t Open, Type, Open)> {
    let mut found = vec![(term, ty.clone(), new.clone())];
    let children = term.typed_children(ty, system.signature).into_iter().enumerate();
    for (index, (child, ty)) in children.filter(|it| !it.1.0.is_splice()) {
        let inside = places(system, child, &ty, new).into_iter();
        found.extend(inside.map(|(part, ty, new)| (part, ty, term.with_child(index, new))));
    }
    found
}

fn overlaps(
    rules: [&OpenRule; 2],
    is_at_root: bool,
    [one, other]: [&Open; 2],
    rewritten: &Open,
) -> Vec<Pair> {
    let unifiers = unify(one, other, &mut (rules[0].variables + rules[1].variables));
    unifiers
        .iter()
        .map(|it| Pair::new(rules, is_at_root, rewritten, |term| resolve(term, it)))
        .collect()
}

fn resolve(term: &Open, bindings: &Bindings) -> Open {
    term.map_variables(&mut |var| {
        bindings.get(&var).map_or(Open::Var(var), |it| resolve(it, bindings))
    })
}

fn unify(one: &Open, other: &Open, next: &mut usize) -> Vec<Bindings> {
    match (one, other) {
        (Open::Var(var), term) | (term, Open::Var(var)) => {
            vec![[(*var, term.clone())].into_iter().collect()]
        }
        (Open::App(f, left), Open::App(g, right)) if f == g => unify_items(left, right, next),
        (Open::List(left), Open::List(right)) => unify_items(left, right, next),
        _ => Vec::from_iter((one == other).then(Bindings::default)),
    }
}

/// Each of `firsts` with each of `rests`.
fn product(firsts: &[Bindings], rests: &[Bindings]) -> Vec<Bindings> {
    let both =
        |first: &Bindings, rest: &Bindings| first.clone().into_iter().chain(rest.clone()).collect();
    firsts.iter().flat_map(|first| rests.iter().map(move |rest| both(first, rest))).collect()
}

/// By Levi's lemma, a segment at the front of one list is empty, or begins as the other list does.
fn unify_items(left: &[Open], right: &[Open], next: &mut usize) -> Vec<Bindings> {
    match (left, right) {
        ([], []) => return vec![Bindings::default()],
        ([Open::Splice(only)], other) | (other, [Open::Splice(only)]) => {
            return unify(only, &Open::list(other.to_vec()), next);
        }
        ([a, left @ ..], [b, right @ ..]) if !a.is_splice() && !b.is_splice() => {
            let firsts = unify(a, b, next);
            return if firsts.is_empty() {
                firsts
            } else {
                product(&firsts, &unify_items(left, right, next))
            };
        }
        _ => {}
    }
    let mut found = Vec::new();
    for (own, other) in [(left, right), (right, left)] {
        let [Open::Splice(segment), rest @ ..] = own else { continue };
        // Facing another segment, the empty case is one in which that begins with this one.
        if !other.first().is_some_and(Open::is_splice) {
            found.extend(product(
                &unify(segment, &Open::List(Vec::new()), next),
                &unify_items(rest, other, next),
            ));
        }
        if let [first, others @ ..] = other {
            let more = Open::fresh(next).spliced();
            let longer = unify(segment, &Open::list([first.clone(), more.clone()]), next);
            found.extend(product(&longer, &unify_items(&[&[more], rest].concat(), others, next)));
        }
    }
    found
}
