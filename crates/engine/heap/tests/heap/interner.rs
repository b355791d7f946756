//! Hash-consing.

use lopper_heap::{Interner, Term, live_cells};
use proptest::prelude::*;

use crate::model::{BOX, PAIR, similar_trees};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn equal_terms_and_no_others_get_one_word(pairs in prop::collection::vec(similar_trees(), 1..5)) {
        let baseline = live_cells();
        let mut interner = Interner::default();
        let roots = pairs.iter().flat_map(|(a, b)| [a, b]);
        let trees = roots.flat_map(|tree| tree.args().iter().chain([tree]));
        let interned: Vec<_> = trees.map(|tree| (tree, interner.intern(&tree.term()))).collect();
        for (a, x) in &interned {
            prop_assert!(a.describes(x));
            prop_assert!(x.args().all(|arg| interner.intern(&arg).word() == arg.word()));
            prop_assert!(interned.iter().all(|(b, y)| (a == b) == (x.word() == y.word())));
        }
        drop((interned, interner));
        prop_assert_eq!(live_cells(), baseline);
    }
}

#[test]
fn a_copy_with_sharing_is_interned_by_its_cells() {
    let full = || (0..80).fold(Term::int(0), |below, _| Term::app(PAIR, [below.clone(), below]));
    let mut interner = Interner::default();
    assert_eq!(interner.intern(&full()).word(), interner.intern(&full()).word());
    assert!(interner.lookups() < 5000);
}

#[test]
fn a_deep_term_is_interned_unless_that_costs_too_much() {
    let nest = || (0..100_000).fold(Term::int(0), |inner, _| Term::app(BOX, [inner]));
    let mut interner = Interner::default();
    assert!(interner.intern_within(&nest(), 100).is_none());
    assert_eq!(interner.lookups(), 100);
    assert_eq!(interner.intern(&nest()).word(), interner.intern(&nest()).word());
}
