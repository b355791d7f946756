//! The subterm criterion of Hirokawa and Middeldorp, *Dependency Pairs Revisited*.

use indexmap::IndexMap;
use lopper_limits::Allowance;
use lopper_symbolic::sat::{Attempt, Bit, Circuit};
use lopper_symbolic::{Rule, Symbol, Term};

use crate::pairs::Problem;
use crate::proof::Processor;

/// In propagations. These formulas are easy.
const EFFORT: u64 = 1_000_000;

/// An argument of each marked symbol, such that every pair goes to a subterm and some to a proper one.
pub(crate) fn find_projection(problem: &Problem, allowance: &Allowance) -> Option<Processor> {
    let mut circuit = Circuit::new(allowance);
    let mut choices = IndexMap::<Symbol, Vec<Bit>>::new();
    let mut strict = Vec::new();
    for Rule { lhs, rhs } in &problem.pairs {
        let mut choice = |side: &Term| {
            let bits = choices.entry(side.root()?).or_insert_with(|| {
                let bits: Vec<_> = side.args().iter().map(|_| circuit.fresh()).collect();
                circuit.require_at_most_one(&bits);
                bits
            });
            Some(bits.clone())
        };
        let (lefts, rights, mut weak) = (choice(lhs)?, choice(rhs)?, Vec::new());
        for (left, &one) in lhs.args().iter().zip(&lefts) {
            for (right, &other) in rhs.args().iter().zip(&rights).filter(|it| left.contains(it.0)) {
                let both = circuit.all([one, other]);
                weak.push(both);
                strict.extend((left != right).then_some(both));
            }
        }
        circuit.require(weak);
    }
    circuit.require(strict);
    (circuit.solve(&[], EFFORT) == Attempt::Found(())).then_some(())?;

    let chosen = |bits: &[Bit]| bits.iter().position(|&bit| circuit.value(bit));
    let projection: IndexMap<_, _> =
        choices.iter().filter_map(|(&symbol, bits)| Some((symbol, chosen(bits)?))).collect();
    let project = |side: &Term| side.root().map(|root| side.args()[projection[&root]].clone());
    let removed = problem.pairs.iter().filter(|pair| project(&pair.lhs) != project(&pair.rhs));
    Some(Processor::Subterm { removed: removed.cloned().collect(), projection })
}
