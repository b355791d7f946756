//! Building, comparing and hashing.

use std::hash::BuildHasher;

use lopper_heap::{Comparison, Head, Interner, Kind, Symbol, Term, live_cells};
use proptest::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::model::{ATOM, BOX, PAIR, SUCCESSOR, ZERO, similar_trees, trees};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_term_comes_apart_as_it_was_built(tree in trees()) {
        let baseline = live_cells();
        prop_assert!(tree.describes(&tree.term()));
        prop_assert_eq!(live_cells(), baseline);
    }

    #[test]
    fn comparison_follows_its_definition((a, b) in similar_trees()) {
        let (x, y) = (a.term(), b.term());
        prop_assert_eq!(x.compare(&y).0, a.compare(&b));
        prop_assert_eq!(y.compare(&x).0, a.compare(&b));
        prop_assert_eq!(x == y, a == b);
        prop_assert!(a != b || FxBuildHasher.hash_one(&x) == FxBuildHasher.hash_one(&y));
    }

    #[test]
    fn a_packed_numeral_is_one_word_however_it_is_made(height in 1..300u64) {
        let zero = Term::app(ZERO, []);
        let built = (0..height).fold(zero.clone(), |below, _| Term::app(SUCCESSOR, [below]));
        prop_assert_eq!(built.as_numeral(), Some((ZERO.symbol(), height)));
        let lower = zero.raised(SUCCESSOR.symbol(), height - 1).unwrap();
        prop_assert_eq!(built.arg(0).word(), lower.word());
        let on_a_cell = Term::app(SUCCESSOR, [Term::string("")]);
        prop_assert_eq!(on_a_cell.with_arg(0, lower.clone()).word(), built.word());
        prop_assert_eq!(Interner::default().app(SUCCESSOR, &[lower]).word(), built.word());
    }
}

#[test]
fn a_packed_numeral_stands_only_on_its_own_zero_and_never_wraps() {
    assert!(Term::app(ATOM, []).raised(SUCCESSOR.symbol(), 1).is_none());
    let zero = Term::app(ZERO, []);
    let raised = |height| zero.raised(SUCCESSOR.symbol(), height);
    let tallest = (1..64).rev().find_map(|bits| raised((1 << bits) - 1)).unwrap();
    let beyond = Term::app(SUCCESSOR, [tallest.clone()]);
    assert!(!beyond.is_immediate());
    assert!(beyond.head() == Some(SUCCESSOR) && *beyond.arg(0) == tallest);
}

#[test]
fn an_integer_has_one_form() {
    for edge in [0, 1 << 60, 1 << 61, 1 << 62, i64::MAX - 1] {
        for value in [edge - 1, edge, edge + 1, -edge - 1, -edge, -edge + 1] {
            let (word, any) = (Term::int(value), Term::integer(value.into()));
            assert!(word == any && word.is_immediate() == any.is_immediate());
            assert!(word.as_small_int().is_none_or(|small| small == value));
        }
    }
}

#[test]
fn a_term_a_million_deep_is_compared_hashed_and_dropped() {
    let nest = |core| (0..1_000_000).fold(Term::int(core), |inner, _| Term::app(BOX, [inner]));
    let baseline = live_cells();
    {
        let (one, same, other) = (nest(1), nest(1), nest(2));
        assert!(one == same && one != other);
        assert_eq!(FxBuildHasher.hash_one(&one), FxBuildHasher.hash_one(&same));
        assert_eq!(live_cells(), baseline + 3_000_000);
    }
    assert_eq!(live_cells(), baseline);
}

#[test]
fn shared_terms_are_compared_by_their_cells() {
    let full = || (0..80).fold(Term::int(0), |below, _| Term::app(PAIR, [below.clone(), below]));
    let (comparison, pairs) = full().compare(&full());
    assert!(comparison == Comparison::Identical && pairs < 10_000);
    let ending_in = |n| Term::app(PAIR, [full(), Term::int(n)]);
    assert_eq!(ending_in(1).compare(&ending_in(2)).0, Comparison::Clash);
}

#[test]
fn too_few_arguments_leak_nothing() {
    let (head, before) = (Head::new(Symbol::new(9), Kind::Constructor, 3), live_cells());
    assert!(std::panic::catch_unwind(|| Term::app(head, [Term::string("one")])).is_err());
    assert_eq!(live_cells(), before);
}
