//! What `solve` prints.

use insta::assert_snapshot;

use super::transcript;

#[test]
fn reports() {
    assert_snapshot!(transcript(&[
        "tree.json",
        "tree.json --search alpha-beta --json",
        "tree.json --algebra min_plus --line --strategy",
        "tree.json --policy all-minimals --strategy --json",
        "game/nim --from 'Heaps(P, [2, 2, 1])' --strategy",
        "endless.lop --depth 3 --line",
        "tree.json --algebra subtraction.lop",
    ]));
}

#[test]
fn unsound_pruning() {
    assert_snapshot!(transcript(&[
        "tree.json --algebra min_plus --search alpha-beta",
        "tree.json --algebra min_plus --search lattice-weak --json",
        "negative.json --algebra signed.lop",
        "negative.json --algebra signed.lop --search tropical",
        "negative.json --algebra signed.lop --search tropical --force",
        "negative.json --algebra signed.lop --system tropical",
        "tree.json --algebra false_zero.lop",
    ]));
}

#[test]
fn payoffs_outside_the_algebra() {
    assert_snapshot!(transcript(&[
        "negative.json --algebra min_plus",
        "negative.json --algebra min_plus --system tropical",
        "game/tree --algebra min_plus --from 'Node(O, [Leaf(1), Leaf(-3)])'",
        "game/tree --algebra min_plus --from 'Node(O, [Leaf(1), Leaf(-3)])' --system base",
        "game/tree --algebra min_plus --from 'Leaf(-3)' --system base --engine eager",
        "game/tree --algebra min_plus --start 'Sum(map(Val, map(payoff, [Leaf(-3)])))' --system base",
    ]));
}

#[test]
fn games_without_a_value() {
    assert_snapshot!(transcript(&[
        "circle.lop",
        "circle.lop --search exhaustive --json",
        "game/tree --algebra min_max --from 'Node(P, [Leaf(1), Leaf(1 / 0)])'",
        "game/tree --algebra min_max --from 'Node(?who, [Leaf(1)])' --engine eager",
        "game/tree --algebra witness --from 'Leaf(Cost(0, ?labels))'",
        "tree.json --depth 1",
        "game/tree --algebra min_max",
    ]));
}
