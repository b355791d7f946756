//! Giving memory back.

use lopper_heap::{Head, Kind, Symbol, Term, live_cells, set_stress, trim};
use proptest::prelude::*;

use crate::model::trees;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn trimming_spares_what_is_alive(
        trees in prop::collection::vec((trees(), any::<bool>()), 0..30),
        stress: bool,
    ) {
        set_stress(stress);
        let baseline = live_cells();
        let mut terms: Vec<_> = trees.iter().map(|(tree, keep)| (tree, tree.term(), keep)).collect();
        terms.retain(|(_, _, keep)| **keep);
        let alive = live_cells();
        trim();
        prop_assert_eq!(live_cells(), alive);
        terms.extend(trees.iter().map(|(tree, keep)| (tree, tree.term(), keep)));
        prop_assert!(terms.iter().all(|(tree, term, _)| tree.describes(term)));
        drop(terms);
        prop_assert_eq!(live_cells(), baseline);
    }
}

#[test]
fn cells_of_every_arity_are_freed_with_their_parent() {
    let baseline = live_cells();
    let term = (1..=Head::MAX_ARITY).fold(Term::string("core"), |inner, arity| {
        let head = Head::new(Symbol::new(20), Kind::Constructor, arity);
        Term::app(head, std::iter::repeat_n(inner, arity))
    });
    assert_eq!(live_cells(), baseline + 1 + Head::MAX_ARITY);
    drop(term);
    assert_eq!(live_cells(), baseline);
}
