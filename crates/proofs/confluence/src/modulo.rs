//! Critical pairs modulo associativity and commutativity, after Peterson and Stickel.
//!
//! No certificate can show that a set of unifiers is complete. The checker therefore runs this
//! too, and the unifier's tests compare it with brute force.

use lopper_limits::Work;
use lopper_symbolic::{Overlap, Overlaps, Rewriter, Rule, Theory};

/// The number of critical pairs modulo the axioms, if the sides of each have equal normal forms.
/// The rules must be proper.
pub(crate) fn join_critical_pairs(
    theory: &Theory,
    rules: &[Rule],
    work: &mut Work,
) -> Option<usize> {
    let (rules, mut count) = (theory.extend(rules), 0);
    let index = Rewriter::new(&rules);
    for outer in &rules {
        work.spend(rules.len() * outer.size())?;
        let overlaps =
            Overlaps { theory, rules: &index, term: &outer.lhs, offset: outer.var_bound() };
        for site in overlaps.sites(|_, _| true) {
            for Overlap { unifier, rewritten } in overlaps.at(&[site], 0, work)? {
                let mut reduce =
                    |side| theory.reduce(&theory.instance(side, &unifier), &rules, work);
                (reduce(&rewritten)? == reduce(&outer.rhs)?).then_some(())?;
                count += 1;
            }
        }
    }
    Some(count)
}
