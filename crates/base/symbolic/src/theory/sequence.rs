//! Lists whose items are elements and *segments*, as in `[..front, x, ..back]`.
//!
//! In normal form no segment holds a list, and no list is a lone segment. A segment is only ever an
//! item of a list. If it holds no variable, it is opaque: it is not known to have elements at all.
//!
//! Unification is by Levi's lemma: of two segments at the same place, one is a prefix of the other.
//! Where no variable repeats there are finitely many unifiers. Otherwise the work may run out.

use std::iter::once;

use super::steps::{Branch, Goal};
use crate::term::{Symbol, Term, Var};

/// The root of a list, whose arguments are its items. No signature declares it.
pub const LIST: Symbol = Symbol(u32::MAX);
/// The root of a segment, whose one argument is a list. No signature declares it.
pub const SEGMENT: Symbol = Symbol(u32::MAX - 1);

/// The item `..list`.
pub fn segment(list: Term) -> Term {
    Term::app(SEGMENT, [list])
}

/// What an item holds, if it is a segment.
pub fn as_segment(item: &Term) -> Option<&Term> {
    item.args().first().filter(|_| is_segment(item))
}

/// Whether an item is a segment.
pub fn is_segment(item: &Term) -> bool {
    item.root() == Some(SEGMENT)
}

/// The normal form of the list of some elements and segments, which hold terms in normal form.
pub fn list(items: impl IntoIterator<Item = Term>) -> Term {
    let mut flat = Vec::new();
    for item in items {
        match as_segment(&item) {
            Some(inner) if inner.root() == Some(LIST) => flat.extend_from_slice(inner.args()),
            _ => flat.push(item),
        }
    }
    match &flat[..] {
        [only] if is_segment(only) => only.args()[0].clone(),
        _ => Term::app(LIST, flat),
    }
}

fn list_of(items: &[Term]) -> Term {
    list(items.iter().cloned())
}

/// The ways in which two lists can start alike.
pub(super) fn branches([left, right]: [&[Term]; 2], fresh: u32) -> Vec<Branch> {
    // The segment that starts `own` takes the first item of `other`, and perhaps more.
    let takes = |held: &Term, own: &[Term], other: &[Term]| {
        let more = segment(Term::var(Var(fresh)));
        let rest = list(once(more.clone()).chain(own[1..].iter().cloned()));
        let taken = (held.clone(), list([other[0].clone(), more]));
        Branch { equations: vec![taken, (rest, list_of(&other[1..]))], new_vars: 1 }
    };
    let rests = || (list_of(&left[1..]), list_of(&right[1..]));
    let (one, other) = (left.first(), right.first());
    match (one.and_then(as_segment), other.and_then(as_segment)) {
        (Some(x), Some(y)) if x == y => vec![Branch::of([rests()])],
        (Some(x), Some(y)) => vec![takes(x, left, right), takes(y, right, left)],
        (Some(x), None) => {
            let empty = Branch::of([(x.clone(), list([])), (list_of(&left[1..]), list_of(right))]);
            once(empty).chain(other.map(|_| takes(x, left, right))).collect()
        }
        (None, Some(_)) => branches([right, left], fresh),
        (None, None) => match (one, other) {
            (Some(one), Some(other)) => vec![Branch::of([rests(), (one.clone(), other.clone())])],
            (None, None) => vec![Branch::of([])],
            _ => Vec::new(),
        },
    }
}

/// How a variable can equal a list that has it as a segment: the other items must come to nothing.
pub(super) fn absorption(var: Var, term: &Term) -> Option<Branch> {
    let mut others = term.args().to_vec();
    others.remove(others.iter().position(|it| as_segment(it) == Some(&Term::var(var)))?);
    Some(Branch::of([(list(others), list([]))]))
}

/// Offers each way for the first of `patterns` to match the front of `items`, shortest first, until
/// `take` says that it has had enough. An element never matches a segment, which may be empty.
pub(super) fn split(
    patterns: &[Term],
    items: &[Term],
    may_match: impl Fn(&Term, &Term) -> bool,
    take: &mut dyn FnMut(&[Goal]) -> bool,
) -> bool {
    let is_opaque = |item| as_segment(item).is_some_and(|held| !held.is_var());
    let Some((first, rest)) = patterns.split_first() else { return items.is_empty() && take(&[]) };
    // These lists are not in normal form, so that a last segment stays one.
    let after = |length: usize| {
        let [rest, items] = [rest, &items[length..]].map(|it| Term::app(LIST, it.to_vec()));
        Goal::Match(rest, items)
    };
    match (as_segment(first), items.first()) {
        _ if items.iter().any(is_opaque) => false,
        (Some(held), _) => (if rest.is_empty() { items.len() } else { 0 }..=items.len())
            .any(|end| take(&[Goal::Match(held.clone(), list_of(&items[..end])), after(end)])),
        (None, Some(item)) if !is_segment(item) && may_match(first, item) => {
            take(&[Goal::Match(first.clone(), item.clone()), after(1)])
        }
        (None, _) => false,
    }
}
