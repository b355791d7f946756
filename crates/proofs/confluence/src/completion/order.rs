//! The reduction orders that completion tries.

use fastrand::Rng;
use indexmap::IndexSet;
use lopper_symbolic::Rule;
use lopper_symbolic::order::GrowingOrder;
use rustc_hash::FxHashMap;

/// The greatest weight of a symbol.
const HEAVIEST: usize = 4;

/// One of many orders. The first seeds give the plainest.
pub(super) fn choose_order(equations: &[Rule], seed: u64, rng: &mut Rng) -> GrowingOrder {
    let is_mirrored = seed % 4 >= 2;
    if seed.is_multiple_of(2) {
        return GrowingOrder::lpo(is_mirrored);
    }
    let subterms = equations.iter().flat_map(|it| it.lhs.subterms().chain(it.rhs.subterms()));
    let symbols: IndexSet<_> =
        subterms.filter_map(|it| Some((it.root()?, it.args().len()))).collect();
    let heaviest = if seed < 4 { 1 } else { rng.usize(1..=HEAVIEST) };
    let mut weights: FxHashMap<_, _> =
        symbols.iter().map(|it| (it.0, rng.usize(1..=heaviest))).collect();
    let unary: Vec<_> = symbols.iter().filter(|it| it.1 == 1).map(|it| it.0).collect();
    if let Some(top) = rng.choice(unary).filter(|_| seed >= 4 && rng.usize(..3) == 0) {
        weights.insert(top, 0);
    }
    GrowingOrder::kbo(weights, is_mirrored)
}
