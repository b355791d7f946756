//! Games that are deep, shared or endless.

use super::report;

#[test]
fn a_position_that_holds_its_whole_history_is_not_read_again_and_again() {
    let found = report("history.lop --from 'Walk(20000, [])' --max-steps 1000000", 0);
    assert_eq!((&found["value"], &found["positions"]), (&"20000".into(), &20001.into()));
}

#[test]
fn a_tree_that_shares_its_subtrees_is_solved_in_the_time_of_its_cells() {
    assert_eq!(report("doubling.lop", 0)["value"], (1_u128 << 100).to_string());
}

#[test]
fn a_limit_leaves_the_last_estimate_and_its_line() {
    let found = report("endless.lop --deepen --line --max-steps 20000", 3);
    assert!(found.get("value").is_none() && found["estimate"].is_string(), "{found}");
    assert_eq!(found["line"].as_array().unwrap().len(), found["depth"]);
    let same =
        report(&format!("endless.lop --search exhaustive --table --depth {}", found["depth"]), 0);
    assert_eq!(same["value"], found["estimate"]);
}

#[test]
fn a_timeout_turns_deepening_on_for_a_game_with_a_heuristic() {
    let found = report("endless.lop --timeout 1000 --max-steps 20000", 3);
    assert!(found["estimate"].is_string(), "{found}");
}

#[test]
fn helpers_end_with_a_search_that_a_limit_stops() {
    let found =
        report("endless.lop --search alpha-beta --depth 30 --threads 3 --max-steps 200000", 3);
    assert!(found["stopped"].as_str().unwrap().contains("200000 steps"), "{found}");
}
