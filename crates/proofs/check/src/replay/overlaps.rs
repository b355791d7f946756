//! The checker's own list of a system's critical pairs.
//!
//! Left sides are linear, so a unifier binds each variable once, to a part of the other side.

use lopper_signature::Type;
use lopper_symbolic::sequence::{as_segment, is_segment, list, segment};
use lopper_symbolic::{Substitution, Term, Theory, View};

use crate::open::variable;
use crate::rules::{OpenRule, OpenSystem, Pair, may_meet};
use crate::typed::typed_args;

/// Every critical pair. Of the two at the root of two rules, it has that of the earlier rule.
pub(crate) fn critical_pairs(system: &OpenSystem<'_>) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (first, outer) in system.rules.iter().enumerate() {
        for (second, inner) in system.rules.iter().enumerate() {
            let (left, right) = (outer.apart(&inner.left), outer.apart(&inner.right));
            for (part, ty, rewritten) in places(system, &outer.left, &outer.ty, &right) {
                let is_at_root = std::ptr::eq(part, &outer.left);
                let is_inside_variable = !is_at_root && part.is_var();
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
    term: &'t Term,
    ty: &Type,
    new: &Term,
) -> Vec<(&'t Term, Type, Term)> {
    let mut found = vec![(term, ty.clone(), new.clone())];
    let children = typed_args(term, ty, system.signature).into_iter().enumerate();
    for (index, (child, ty)) in children.filter(|it| !is_segment(it.1.0)) {
        let inside = places(system, child, &ty, new).into_iter();
        found.extend(inside.map(|(part, ty, new)| (part, ty, term.with_arg(index, new))));
    }
    found
}

fn overlaps(
    rules: [&OpenRule; 2],
    is_at_root: bool,
    [one, other]: [&Term; 2],
    rewritten: &Term,
) -> Vec<Pair> {
    let unifiers = unify(one, other, &mut (rules[0].variables + rules[1].variables));
    unifiers
        .iter()
        .map(|it| Pair::new(rules, is_at_root, rewritten, |term| resolve(term, it)))
        .collect()
}

fn resolve(term: &Term, bindings: &Substitution) -> Term {
    let mut image = |var| bindings.get(var).map_or(Term::var(var), |it| resolve(it, bindings));
    Theory::SEQUENCES.normal_form(&term.map_vars(&mut image))
}

fn unify(one: &Term, other: &Term, next: &mut u32) -> Vec<Substitution> {
    match (one.view(), other.view()) {
        (View::Var(var), _) => vec![Substitution::from_iter([(var, other.clone())])],
        (_, View::Var(var)) => vec![Substitution::from_iter([(var, one.clone())])],
        (View::App(f, left), View::App(g, right)) if f == g => unify_items(left, right, next),
        _ => Vec::new(),
    }
}

/// Each of `firsts` with each of `rests`.
fn product(firsts: &[Substitution], rests: &[Substitution]) -> Vec<Substitution> {
    let both = |first: &Substitution, rest: &Substitution| {
        first.iter().chain(rest.iter()).map(|(var, term)| (var, term.clone())).collect()
    };
    firsts.iter().flat_map(|first| rests.iter().map(move |rest| both(first, rest))).collect()
}

/// By Levi's lemma, a segment at the front of one list is empty, or begins as the other list does.
fn unify_items(left: &[Term], right: &[Term], next: &mut u32) -> Vec<Substitution> {
    match (left, right) {
        ([], []) => return vec![Substitution::new()],
        ([only], other) | (other, [only]) if is_segment(only) => {
            return unify(&only.args()[0], &list(other.to_vec()), next);
        }
        ([a, left @ ..], [b, right @ ..]) if !is_segment(a) && !is_segment(b) => {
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
        let Some(held) = own.first().and_then(as_segment) else { continue };
        let rest = &own[1..];
        // Facing another segment, the empty case is one in which that begins with this one.
        if !other.first().is_some_and(is_segment) {
            found.extend(product(&unify(held, &list([]), next), &unify_items(rest, other, next)));
        }
        if let [first, others @ ..] = other {
            let more = segment(variable(*next));
            *next += 1;
            let longer = unify(held, &list([first.clone(), more.clone()]), next);
            found.extend(product(&longer, &unify_items(&[&[more], rest].concat(), others, next)));
        }
    }
    found
}
