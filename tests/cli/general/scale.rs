//! Long runs and large terms.

use super::json;

#[test]
fn tic_tac_toe_is_a_draw() {
    let base = json("solve game/tic_tac_toe --system base");
    assert_eq!(base, serde_json::json!({ "value": "0", "steps": 1_099_891, "leaves": 255_168 }));
    let pruned = json("solve game/tic_tac_toe --system alpha_beta");
    insta::assert_snapshot!(pruned);
}

#[test]
fn naive_fibonacci_is_cached_unasked() {
    let ran = json("run peano.lop -e 'fib(90)' --max-steps 100000000");
    assert_eq!(ran["results"][0], "2880067194370816120");
}

#[test]
fn a_deep_term_is_read_compared_and_printed() {
    const DEPTH: usize = 200_000;
    let term = format!("{}Core{}", "Layer(".repeat(DEPTH), ", 1)".repeat(DEPTH));
    let text = format!(
        "data Onion = Core | Layer(Onion, Int)
         fun copy(Onion) -> Onion | copy(Core) = Core | copy(Layer(x, n)) = Layer(copy(x), n)
         fun depth(Onion) -> Int | depth(Core) = 0 | depth(Layer(x, n)) = depth(x) + n
         eval let x = {term} in Pair(Pair(depth(x), copy(x) == x), x)"
    );
    let file = tempfile::Builder::new().suffix(".lop").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let ran = json(&format!("run '{}'", file.path().display()));
    assert!(ran["results"][0] == format!("Pair(Pair({DEPTH}, true), {term})"));
}

#[test]
fn a_wide_node_and_a_long_chain_are_solved() {
    for (position, value, steps) in [("wide(20000)", "-7", 40_001), ("chain(20000)", "7", 40_001)] {
        for system in ["base", "alpha_beta"] {
            let ran = json(&format!("solve shapes.lop --system {system} --from '{position}'"));
            assert_eq!((&ran["value"], &ran["steps"]), (&value.into(), &steps.into()));
        }
    }
}

#[test]
fn a_guard_that_looks_only_near_is_not_tried_again_from_afar() {
    const DEPTH: u64 = 2000;
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    let chain = format!("{}5{}", "[9, [1, ".repeat(DEPTH as usize), "]]".repeat(DEPTH as usize));
    std::fs::write(&file, chain).unwrap();
    let path = file.path().display();
    let ran = json(&format!("solve '{path}' --rules let_will.lop --system let_will --stats"));
    assert_eq!(ran["value"], "5");
    assert!(ran["stats"]["rewrites"].as_u64().unwrap() < 100 * DEPTH, "{}", ran["stats"]);
}

#[test]
fn functions_passed_by_name_loop_and_are_cached() {
    let ran = json("run by_name.lop -e 'count_down(10000000)' --memo off --max-memory 100");
    assert_eq!(ran["results"][0], "0");
    let ran = json("run by_name.lop -e 'fib(90)' --max-steps 100000000");
    assert_eq!(ran["results"][0], "2880067194370816120");
}
