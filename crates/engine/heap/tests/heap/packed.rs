//! Terms that cross threads, and terms that are taken apart.

use lopper_heap::{Head, Kind, Packed, Term, live_cells};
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
    fn a_list_comes_apart_whatever_of_it_is_shared(
        trees in prop::collection::vec(similar_trees(), 0..4),
        shared: usize,
        room in 0..9usize,
    ) {
        let baseline = live_cells();
        let trees: Vec<Tree> = trees.into_iter().flat_map(|(a, b)| [a, b]).collect();
        let end = Term::app(BOX, [Term::int(0)]);
        let (mut list, mut kept) = (end.clone(), None);
        for (index, tree) in trees.iter().enumerate().rev() {
            list = Term::app(PAIR, [tree.term(), list]);
            kept = kept.or((index == shared % 8).then(|| (index, list.clone())));
        }
        let mut elements = Vec::with_capacity(room);
        prop_assert_eq!(&list.unroll(PAIR, &mut elements), &end);
        prop_assert!(elements.iter().cloned().eq(trees.iter().map(Tree::term)));
        Term::drop_all(&mut elements);
        prop_assert!(kept.iter().all(|(index, tail)| trees[*index].describes(&tail.arg(0))));
        drop((end, kept));
        prop_assert_eq!(live_cells(), baseline);
    }

    #[test]
    fn terms_of_any_arity_are_freed_together(arities in prop::collection::vec(1..7usize, 0..9), deep: u8) {
        let baseline = live_cells();
        let term = |&arity: &usize| {
            let arg = |index| if index == usize::from(deep % 8) { Term::string("s") } else { Term::int(0) };
            Term::app(Head::new(BOX.symbol(), Kind::Constructor, arity), (0..arity).map(arg))
        };
        let mut terms: Vec<Term> = arities.iter().map(term).collect();
        Term::drop_all(&mut terms);
        prop_assert!(terms.is_empty());
        prop_assert_eq!(live_cells(), baseline);
    }
}

#[test]
fn packing_keeps_what_is_shared_and_takes_any_depth() {
    let full = (0..80).fold(Term::int(0), |below, _| Term::app(PAIR, [below.clone(), below]));
    let deep = (0..100_000).fold(full, |inner, _| Term::app(BOX, [inner]));
    assert!(Packed::new(&deep).unpack() == deep);
}
