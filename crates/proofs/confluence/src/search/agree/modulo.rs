//! Systems in which some symbols are commutative, or associative too.

use fastrand::Rng;
use indexmap::IndexSet;
use lopper_limits::Work;
use lopper_symbolic::order::AcRpo;
use lopper_symbolic::{Axioms, Rule, Symbol, Theory};
use lopper_termination::Effort;

use super::oracle::Oracle;
use super::redundant::Draft;
use crate::modulo::join_critical_pairs;
use crate::proof::{AcTermination, Modulo, Proof};

/// The most precedences tried.
const MOST_ORDERS: usize = 2_000;

/// Finds the axioms that follow by rewriting, and tries the other rules modulo those.
pub(super) fn find(
    rules: &[Rule],
    width: usize,
    (oracle, effort): (&mut Oracle, Effort),
    work: &mut Work,
) -> Option<Proof> {
    rules.iter().all(Rule::is_proper).then_some(())?;
    let mut draft = Draft::new(rules, width);
    let binary = rules.iter().filter(|it| it.lhs.args().len() == 2).filter_map(|it| it.lhs.root());
    let axioms = |symbol| Some((symbol, derive_axioms(symbol, &mut draft, work)?));
    let theory = Theory::new(binary.collect::<IndexSet<_>>().into_iter().filter_map(axioms));
    (!theory.is_free()).then_some(())?;
    let oriented = theory.oriented(rules);
    let order = work.share(work.left() / 4, |work| path_order(&oriented, &theory, work));
    let termination = match order {
        Some(order) => AcTermination::PathOrder(order),
        None => AcTermination::Relative(oracle.terminates_relative(
            &oriented,
            &theory.rules(),
            effort,
            work,
        )?),
    };
    let pairs = join_critical_pairs(&theory, &oriented, work)?;
    Some(draft.conclude(Proof::Modulo(Modulo { theory, termination, pairs })))
}

/// Adds as many of a symbol's axioms as follow.
fn derive_axioms(symbol: Symbol, draft: &mut Draft, work: &mut Work) -> Option<Axioms> {
    let mut follows =
        |Rule { lhs, rhs }: Rule| draft.derive(&lhs, &rhs, work).map(|it| draft.add(it)).is_some();
    let kinds = [Axioms::Commutative, Axioms::AssociativeCommutative];
    kinds.into_iter().take_while(|axioms| axioms.rules(symbol).into_iter().all(&mut follows)).last()
}

/// Local search: moves a symbol of some rule that does not decrease, unless that makes more fail.
fn path_order(rules: &[Rule], theory: &Theory, work: &mut Work) -> Option<AcRpo> {
    let symbols: IndexSet<_> = rules.iter().flat_map(Rule::symbols).collect();
    let mut order =
        AcRpo { precedence: symbols.into_iter().rev().collect(), unordered: Vec::new() };
    let failing = |order: &AcRpo, work: &mut Work| -> Vec<&Rule> {
        rules.iter().filter(|rule| !order.orients(rule, theory, work)).collect()
    };
    let (mut rng, mut failures) = (Rng::with_seed(0), failing(&order, work));
    for _ in 0..MOST_ORDERS {
        work.spend(1)?;
        let Some(rule) = rng.choice(&failures) else { return Some(order) };
        let (symbol, mut next) = (rng.choice(rule.symbols().collect::<Vec<_>>())?, order.clone());
        next.precedence.retain(|&it| it != symbol);
        next.precedence.insert(rng.usize(..=next.precedence.len()), symbol);
        next.unordered.retain(|&it| it != symbol);
        next.unordered.extend(
            Some(symbol).filter(|it| !theory.axioms.contains_key(it) && rng.usize(..4) == 0),
        );
        let next_failures = failing(&next, work);
        if next_failures.len() <= failures.len() {
            (order, failures) = (next, next_failures);
        }
    }
    None
}
