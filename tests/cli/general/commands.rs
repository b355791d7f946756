//! The results and the errors of each command.

use insta::assert_snapshot;

use super::transcript;

#[test]
fn run() {
    assert_snapshot!(transcript(&[
        "run peano.lop",
        "run peano.lop --json",
        "run peano.lop --engine reference --memo off",
        "run peano.lop --engine eager --memo all",
        "run peano.lop -e 'fib(12)' -e '-7 / 2' -e '1 / 0'",
        "run prelude -e 'map(abs, [-1, 2])'",
        "run sorting.lop",
        "run half.rec",
        "run half.rec -e 'half(s(s(d0)))' --json",
    ]));
}

#[test]
fn run_by_a_system() {
    assert_snapshot!(transcript(&[
        "run sorting.lop --system bubble -e '[3, 1 + 1, 1]' -e '[2, 1, ?x]' -e '[]'",
        "run sorting.lop --strategy innermost -e '[3, 2, 1]' --json",
        "run sorting.lop --seed 4 -e 'reverse(range(0, 9))'",
        "run sorting.lop --system bubble -e '[2, 1]' -e 'reverse(range(0, 9))' --max-steps 5 --json",
        "run examples/paper --algebra min_max --system tropical -e 'Σ⟨3 Π⟨5 9⟩⟩' --notation",
        "run sorting.lop --system buble -e '[]'",
        "run peano.lop --seed 1",
        "run sorting.lop --strategy innermost --seed 1 -e '[]'",
    ]));
}

#[test]
fn assertions() {
    assert_snapshot!(transcript(&["run asserts.lop", "run asserts.lop --json"]));
}

#[test]
fn run_errors() {
    assert_snapshot!(transcript(&[
        "run mistakes.lop",
        "run mistakes.lop --json",
        "run absent.lop",
        "run ../mod.rs",
        "run peano.lop -e 1 -e 'add(Z)'",
        "run peano.lop -e 'add(Z,'",
        "run peano.lop -e ''",
        "run calculus",
    ]));
}

#[test]
fn meta_blocks_run_only_when_asked() {
    assert_snapshot!(transcript(&["run meta.rec", "run meta.rec --run-meta"]));
}

#[test]
fn trace() {
    assert_snapshot!(transcript(&[
        "trace sorting.lop '[3, 2, 1]'",
        "trace sorting.lop '[3, 2, 1]' --json",
        "trace sorting.lop '[1, 2]'",
        "trace sorting.lop '[2, 1, ?x]'",
        "trace sorting.lop '[2, 1, ?x]' --json",
        "trace tree.json 'Pos(start())' --system alpha_beta",
    ]));
}

#[test]
fn explore() {
    assert_snapshot!(transcript(&[
        "explore sorting.lop '[4, 3, 2, 1]'",
        "explore sorting.lop '[4, 3, 2, 1]' --json",
        "explore sorting.lop '[2, 1, ?x]'",
        "explore coins.lop '[Spinning, Spinning]' --system toss",
        "explore coins.lop '[Spinning, Spinning]' --system again",
        "explore unfinished.lop 'Pos(Root)' --system base --json",
    ]));
}

#[test]
fn reduction_errors() {
    assert_snapshot!(transcript(&[
        "trace coins.lop Spinning",
        "trace coins.lop Spinning --system tos",
        "trace coins.lop Spining --system toss",
        "trace peano.lop Z",
        "explore sorting.lop '[1, true]'",
        "explore half.rec d0 --system base",
    ]));
}

#[test]
fn solve() {
    assert_snapshot!(transcript(&[
        "solve tree.json --system base",
        "solve tree.json --system alpha_beta",
        "solve tree.json --system alpha_beta --json",
        "solve tree.json --system tropical --algebra min_plus",
        "solve tree.json --system alpha_beta --start 'Sum([Val(1), Pos(start())])'",
        "solve game/nim --system alpha_beta --from 'Heaps(P, [1, 2, 3])'",
        "solve game/tree --algebra min_max --system base --from 'Node(O, [Leaf(3), Leaf(5)])' --json",
    ]));
}

#[test]
fn a_stuck_game_has_no_value() {
    assert_snapshot!(transcript(&[
        "solve unfinished.lop --system base",
        "solve unfinished.lop --system base --json",
        "solve unfinished.lop --system base --from Right",
        "solve unfinished.lop --system base --from Lost",
        "solve unfinished.lop --system base --from '?p'",
        "solve unfinished.lop --system lazy",
    ]));
}

#[test]
fn solve_errors() {
    assert_snapshot!(transcript(&[
        "solve sorting.lop --system bubble",
        "solve tree.json --system alphabeta",
        "solve tree.json --system base --from 3",
        "solve tree.json --system base --algebra max_min",
        "solve bad_tree.json --system base",
        "solve game/tree --system base",
        "solve game/tree --system base --algebra min_max",
    ]));
}

#[test]
fn convert() {
    assert_snapshot!(transcript(&[
        "convert half.rec --to lop",
        "convert half.rec --to maude",
        "convert half.rec --to lop --json",
        "convert peano.lop --to maude",
        "convert meta.rec --to lop",
    ]));
}

#[test]
fn usage_errors() {
    assert_snapshot!(transcript(&[
        "run",
        "solve tree.json --system base --from a --start b",
        "run peano.lop --timeout soon",
        "run peano.lop --max-memory 0",
        "run peano.lop --memo sometimes",
    ]));
}

#[test]
fn short_cuts_miss_no_step() {
    for engine in ["eager", "reference"] {
        let last = |term: &str| {
            let ran =
                super::json(&format!("trace moves.lop '{term}' --system moves --engine {engine}"));
            ran["steps"].as_array().unwrap().last().unwrap()["term"].clone()
        };
        // A tail that was normal becomes a whole list, and so a redex.
        assert_eq!(last("W([B, B], A)"), "W([], B)");
        // A guard sees a step far below its rule's pattern.
        assert_eq!(last("G(F(F(F(A))))"), "B");
        // The same subterm has a step at one type and none at another.
        let ran = super::json(&format!(
            "explore moves.lop 'Two(Box([]), Box([]))' --system fill --engine {engine}"
        ));
        assert_eq!(ran["normal_forms"], serde_json::json!(["Two(Box([1]), Box([]))"]));
    }
}

#[test]
fn a_cache_hides_no_visited_leaf() {
    let tree = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(&tree, "[3]").unwrap();
    let path = tree.path().display();
    let ran = super::json(&format!("solve '{path}' --rules twice.lop --system twice --memo all"));
    assert_eq!((&ran["leaves"], &ran["visited"]), (&3.into(), &serde_json::json!([0, 0, 0])));
    let eager = format!("solve '{path}' --rules twice.lop --system twice --engine eager");
    assert_eq!(super::json(&eager), ran);
}

#[test]
fn explore_tells_a_verbatim_from_what_it_holds() {
    let ran = super::lopper("explore wrapped.lop Red --json").output().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(found["normal_forms"], serde_json::json!(["Green"]));
    assert_eq!(found["stuck"], serde_json::json!(["<|Green|>"]));
}
