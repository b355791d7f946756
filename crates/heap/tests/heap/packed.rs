//! Terms that cross threads, and terms that are taken apart.

use lopper_heap::{Packed, Term, live_cells};
use proptest::prelude::*;

use crate::model::{BOX, PAIR, Tree, similar_trees};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn another_thread_unpacks_the_same_term((tree, _) in similar_trees()) {
        let packed = Packed::new(&tree.term());
        let is_same = std::thread::scope(|it| it.spawn(|| tree.describes(&packed.unpack())).join());
        prop_assert!(is_same.unwrap());
    }

    #[test]
    fn a_pair_comes_apart_whether_or_not_it_is_shared((a, b) in similar_trees(), shares: bool) {
        let baseline = live_cells();
        let tree = Tree::App(PAIR, vec![a.clone(), b.clone()]);
        let pair = tree.term();
        let kept = shares.then(|| pair.clone());
        let (first, second) = pair.into_pair(PAIR).unwrap();
        prop_assert!(a.describes(&first) && b.describes(&second));
        prop_assert!(kept.iter().all(|kept| tree.describes(kept)));
        prop_assert!(Term::app(BOX, [first]).into_pair(PAIR).is_err());
        drop((second, kept));
        prop_assert_eq!(live_cells(), baseline);
    }
}

#[test]
fn packing_keeps_what_is_shared_and_takes_any_depth() {
    let full = (0..80).fold(Term::int(0), |below, _| Term::app(PAIR, [below.clone(), below]));
    let deep = (0..100_000).fold(full, |inner, _| Term::app(BOX, [inner]));
    assert!(Packed::new(&deep).unpack() == deep);
}
