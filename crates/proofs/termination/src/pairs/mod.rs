//! The definitions of the dependency pair framework (Giesl, Thiemann, Schneider-Kamp and Falke,
//! *Mechanizing and Improving Dependency Pairs*). Nothing here searches, and the checker relies on it.
//!
//! A *chain* is a sequence of instances of pairs in which each right side terminates, and rewrites
//! to the next left side. A system terminates if its dependency pairs have no infinite chain. That
//! the right sides terminate makes chains *minimal*, which the subterm criterion and usable rules
//! need, and which every processor here preserves. The rules never change once the pairs are made.

mod forecast;
mod innermost;
mod problem;
mod transform;

use indexmap::IndexMap;
use lopper_symbolic::{Position, Rule, Signature, Term};
use rustc_hash::FxHashSet;

pub(crate) use self::forecast::{Forecast, Strategy, System};
pub(crate) use self::problem::Problem;
pub(crate) use self::transform::Transformation;

/// The rule that a dependency pair comes from, and the place of the call in its right side.
#[derive(Clone)]
pub(crate) struct Origin {
    pub rule: Rule,
    pub position: Position,
}

/// The dependency pairs of proper rules. Their marked symbols are added to `signature`.
///
/// A call that the left side holds already makes no pair, as Dershowitz observed.
pub(crate) fn dependency_pairs(
    rules: &[Rule],
    signature: &mut Signature,
) -> IndexMap<Rule, Origin> {
    let mut marked = IndexMap::new();
    for symbol in rules.iter().filter_map(|rule| rule.lhs.root()) {
        marked.entry(symbol).or_insert_with(|| {
            signature.add(&format!("{}#", signature.name(symbol)), signature.arity(symbol))
        });
    }
    let mark = |term: &Term| Some(Term::app(*marked.get(&term.root()?)?, term.args().to_vec()));
    let mut pairs = IndexMap::new();
    for rule in rules {
        let held: FxHashSet<_> = rule.lhs.subterms().skip(1).collect();
        for (position, call) in rule.rhs.positions().filter(|(_, call)| !held.contains(call)) {
            if let Some((rhs, lhs)) = mark(call).zip(mark(&rule.lhs)) {
                let origin = Origin { rule: rule.clone(), position };
                pairs.entry(Rule::new(lhs, rhs).canonical()).or_insert(origin);
            }
        }
    }
    pairs
}
