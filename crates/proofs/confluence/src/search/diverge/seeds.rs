//! Terms around which a counterexample is likely.

use indexmap::IndexSet;
use lopper_limits::Work;
use lopper_symbolic::{Rule, Term, may_unify, unify};

use crate::proof::Peak;
use crate::rewriting::MAX_SIZE;

/// The sources of the critical peaks, the left sides, and at most `most` overlaps of any two sides.
/// Without critical pairs, only a rule that is not left-linear or not proper can do harm.
pub(super) fn seeds(rules: &[Rule], peaks: &[Peak], most: usize, work: &mut Work) -> Vec<Term> {
    if peaks.is_empty() && rules.iter().all(|rule| rule.is_left_linear() && rule.is_proper()) {
        return Vec::new();
    }
    let mut seeds: IndexSet<_> = peaks.iter().map(|peak| peak.source.clone()).collect();
    seeds.extend(rules.iter().map(|rule| rule.lhs.clone()));
    seeds.sort_by_key(Term::size);
    let sides: IndexSet<_> =
        rules.iter().flat_map(|rule| [rule.lhs.canonical(), rule.rhs.canonical()]).collect();
    let mut overlaps = Vec::new();
    for outer in &sides {
        sides.iter().try_for_each(|inner| collect_overlaps(outer, inner, &mut overlaps, work));
    }
    overlaps.sort();
    overlaps.dedup();
    seeds.extend(overlaps.into_iter().take(most));
    seeds.into_iter().collect()
}

/// Adds the instances of `outer` that hold an instance of `inner`, even in place of a variable.
fn collect_overlaps(
    outer: &Term,
    inner: &Term,
    overlaps: &mut Vec<Term>,
    work: &mut Work,
) -> Option<()> {
    work.spend(inner.size() + outer.size())?;
    let inner = inner.shift(outer.var_bound());
    let is_linear = outer.is_linear();
    for subterm in
        outer.subterms().filter(|it| (!it.is_var() || !is_linear) && may_unify(it, &inner))
    {
        work.spend(4 * (inner.size() + outer.size()))?;
        let overlap = unify(subterm, &inner).map(|unifier| unifier.apply(outer));
        overlaps.extend(overlap.filter(|it| it.size() <= MAX_SIZE).map(|it| it.canonical()));
    }
    Some(())
}
