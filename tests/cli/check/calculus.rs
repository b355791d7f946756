//! What is known of the calculus of Loddo and Saiu.

use serde_json::json;

use super::{Folder, bundled};

fn algebra(plus: &str, times: &str) -> String {
    format!(
        "type Value = Int
         fun plus(Value, Value) -> Value | plus(a, b) = {plus}
         fun times(Value, Value) -> Value | times(a, b) = {times}"
    )
}

#[test]
fn base_has_the_diamond_property_and_pruning_only_unique_normal_forms() {
    let ran = Folder::new(&[]).run("check calculus");
    assert_eq!((ran.status, &ran.json["filled"]), (0, &json!(["game/tree", "min_max"])));
    assert_eq!(ran.verdict("base", "diamond"), "tested");
    for system in ["tropical", "alpha_beta"] {
        assert_eq!(ran.verdict(system, "termination"), "tested");
        assert_eq!(ran.verdict(system, "unique_normal_forms"), "tested");
        assert_eq!(ran.verdict(system, "strong_confluence"), "refuted");
    }
    assert!(
        ran.json["rules"].as_array().unwrap().iter().all(|rule| rule["fired"].as_u64() > Some(100))
    );
}

#[test]
fn will_as_printed_loops() {
    let folder =
        Folder::new(&[("printed.lop", &bundled("calculus").replacen(" when pending(u)", "", 1))]);
    let ran = folder.run("check printed.lop --system tropical --fail-fast");
    let finding = ran.finding("tropical", "termination");
    let rules: Vec<_> = finding["counterexample"]["loop"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["rule"])
        .collect();
    assert!(ran.status == 1 && rules.contains(&&json!("p_will")), "{finding:#}");
    folder.replay(finding);
}

#[test]
fn an_unfit_algebra_breaks_confluence_on_a_small_tree() {
    let folder = Folder::new(&[
        ("negative.lop", &algebra("min(a, b)", "a + b")),
        ("minus.lop", &algebra("a - b", "a + b")),
    ]);
    for (algebra, system, nodes) in
        [("negative.lop", "tropical", 5), ("minus.lop", "base", 4), ("min_plus", "alpha_beta", 6)]
    {
        for seed in 0..5 {
            let ran = folder.run(&format!(
                "check calculus --algebra {algebra} --system {system} --seed {seed} --fail-fast"
            ));
            let finding = ran.finding(system, "unique_normal_forms");
            let term = finding["counterexample"]["term"].as_str().unwrap();
            assert!(term.matches("Leaf").count() + term.matches("Node").count() <= nodes, "{term}");
            assert_eq!(ran.status, 1);
            folder.replay(finding);
        }
    }
}

#[test]
fn min_plus_is_held_to_its_carrier() {
    let ran =
        Folder::new(&[]).run("check theorems --algebra min_plus --system tropical --cases 300");
    assert_eq!((ran.status, ran.verdict("tropical", "theorem_1")), (0, "tested"));
}

#[test]
fn the_critical_pairs_of_base_join_by_associativity_alone() {
    let reason = |file| {
        let ran = Folder::new(&[]).run(&format!("check {file} --system base --cases 10"));
        ran.finding("base", "local_confluence")["reason"].clone()
    };
    assert_eq!(reason("calculus"), "critical pairs joined: 8 of 8");
    assert_eq!(reason("calculus --algebra pareto"), "critical pairs joined: 4 of 8");
    assert_eq!(
        reason("theorems --algebra pareto"),
        "critical pairs joined: 8 of 8, given plus_associative and times_associative"
    );
}
