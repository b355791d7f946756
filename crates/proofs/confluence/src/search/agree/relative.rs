//! Klein and Hirokawa's criterion, for systems that are neither left-linear nor terminating.

use lopper_limits::Work;
use lopper_symbolic::{Rule, Term, may_unify, unify};

/// For each rule, whether it must go into the terminating part: the rules that are not left-linear,
/// and those that may overlap with that part. Gives nothing if the criterion cannot apply.
pub(super) fn terminating_part(rules: &[Rule], work: &mut Work) -> Option<Vec<bool>> {
    let mut is_inside: Vec<_> = rules.iter().map(|rule| !rule.is_left_linear()).collect();
    let mut pending: Vec<_> = (0..rules.len()).filter(|&index| is_inside[index]).collect();
    while let Some(index) = pending.pop() {
        let own = &rules[index].lhs;
        for (other, Rule { lhs, .. }) in rules.iter().enumerate() {
            work.spend(4 * (own.size() + lhs.size()))?;
            let apart = lhs.shift(own.var_bound());
            for (subterm, inner) in sites(own, &apart).chain(sites(&apart, own)) {
                unify(subterm, inner)?;
                if !std::mem::replace(&mut is_inside[other], true) {
                    pending.push(other);
                }
            }
        }
    }
    (is_inside.contains(&true) && is_inside.contains(&false)).then_some(is_inside)
}

/// Where two left sides would overlap if they were linear.
fn sites<'t>(outer: &'t Term, inner: &'t Term) -> impl Iterator<Item = (&'t Term, &'t Term)> {
    outer.subterms().filter(|it| !it.is_var() && may_unify(it, inner)).map(move |it| (it, inner))
}
