//! The bundled systems, in algebras that allow them and in algebras that don't.

use super::{Folder, algebra, list, named, valid};

/// Sums that are rounded to three binary digits, as floating-point numbers are.
const ROUNDED: &str = " fun round(Int) -> Int | round(n) = if n < 8 then n else 2 * round(n / 2)";

#[test]
fn each_known_mistake_is_refuted() {
    let counted = "if fst(a) == fst(b) then Pair(fst(a), snd(a) + snd(b)) else if fst(a) < fst(b) then a else b";
    let products = "Pair(fst(a) + fst(b), snd(a) * snd(b))";
    let above_one = lopper_language::Bundled::find("algebra/max_times")
        .unwrap()
        .text
        .replace("a <= b", "0 < b");
    let late_ties =
        lopper_language::Bundled::find("algebra/witness").unwrap().text.replace("a <= b", "a < b");
    let folder = Folder::new();
    for (text, rules) in [
        (algebra("Int", "min(a, b)", "a + b", ""), &["p_cut", "p_will"][..]),
        ("import algebra/min_plus".into(), &["o_will"]),
        ("import algebra/m3".into(), &["p_will", "o_will"]),
        ("import algebra/n5".into(), &["p_will", "o_will"]),
        (above_one, &["p_cut"]),
        (algebra("Int", "min(a, b)", "(a + b) % 16", &valid("0 <= v && v < 16")), &["p_cut"]),
        (
            algebra(
                "Int",
                "min(a, b)",
                "round(a + b)",
                &(valid("v >= 0 && round(v) == v") + ROUNDED),
            ),
            &["o_reduce"],
        ),
        (
            algebra("Pair(Int, Int)", counted, products, &valid("fst(v) >= 0 && snd(v) > 0")),
            &["p_will"],
        ),
        (late_ties, &["p_will"]),
    ] {
        folder.write("a.lop", &text);
        let system = if rules == ["o_reduce"] { "base" } else { "alpha_beta" };
        let report = folder.verify("a.lop", system);
        for rule in rules {
            assert_eq!(
                named(&report["systems"][0]["rules"], rule)["verdict"],
                "refuted",
                "{rule} in {text}"
            );
        }
    }
}

#[test]
fn a_cut_is_sound_without_distributivity_and_without_its_dual_laws() {
    let folder = Folder::new();
    for file in ["m3", "n5", "min_plus"] {
        let report = folder.verify(&format!("algebra/{file}"), "alpha_beta");
        for rule in ["p_cut", "o_cut"] {
            assert_eq!(named(&report["systems"][0]["rules"], rule)["verdict"], "proved", "{file}");
        }
    }
}

#[test]
fn a_proof_needs_few_values_or_an_argument() {
    let folder = Folder::new();
    for (text, verdict) in [
        (algebra("Int", "min(a, b)", "min(a + b, 12)", &valid("0 <= v && v <= 12")), "proved"),
        (algebra("Int", "min(a, b)", "max(a, b)", &valid("0 <= v")), "proved"),
        (algebra("Int", "min(a, b)", "a + b", &valid("0 <= v && v <= 3")), "proved"),
        (algebra("Bool", "a && b", "a || b", ""), "proved"),
        (
            algebra("List(Int)", "if length(a) <= length(b) then a else b", "[..a, ..b]", ""),
            "proved",
        ),
        (algebra("Int", "min(a, b)", "if <|a|> == <|a|> then max(a, b) else 0", ""), "tested"),
    ] {
        folder.write("a.lop", &text);
        assert_eq!(folder.run("verify a.lop --cases 300")["verdict"], verdict, "{text}");
        assert_eq!(folder.verify("a.lop", "tropical")["verdict"], verdict, "{text}");
    }
}

#[test]
fn a_counterexample_has_only_valid_payoffs() {
    let folder = Folder::new();
    folder.write("a.lop", &algebra("Int", "min(a, b)", "(a + b) % 3", &valid("v == 1")));
    let report = folder.verify("a.lop", "tropical");
    let term = report["counterexample"].as_str().unwrap();
    assert!(term.chars().filter(char::is_ascii_digit).all(|digit| digit == '1'), "{term}");
}

#[test]
fn a_law_may_fail_where_the_pruning_is_sound() {
    let folder = Folder::new();
    let zero = "fun zero() -> Value | zero() = 7";
    folder.write("a.lop", &algebra("Int", "min(a, b)", "max(a, b)", zero));
    let report = folder.run("verify a.lop --cases 300");
    assert_eq!(report["verdict"], "refuted");
    assert!(list(&report["systems"]).iter().all(|it| it["verdict"] == "proved"), "{report:#}");
    let replay =
        folder.output(&format!("run a.lop -e '{}'", report["counterexample"].as_str().unwrap()));
    assert_eq!(replay.stdout, b"false\n");
}

#[test]
fn a_zero_that_only_a_long_product_passes_is_refuted() {
    let folder = Folder::new();
    let declarations = valid("0 <= v && v <= 9") + " fun zero() -> Value | zero() = 100000";
    folder.write("a.lop", &algebra("Int", "min(a, b)", "a + b", &declarations));
    assert_eq!(folder.run("verify a.lop --cases 300")["verdict"], "refuted");
}

#[test]
fn so_is_such_a_zero_inside_a_constructor() {
    let folder = Folder::new();
    let text = "data Value = C(Int)
        fun plus(Value, Value) -> Value | plus(C(a), C(b)) = C(min(a, b))
        fun times(Value, Value) -> Value | times(C(a), C(b)) = C(a + b)
        fun valid(Value) -> Bool | valid(C(a)) = a >= 0
        fun zero() -> Value | zero() = C(pow(10, 6))";
    folder.write("a.lop", text);
    assert_eq!(folder.run("verify a.lop --cases 300")["verdict"], "refuted");
}

#[test]
fn a_counterexample_serves_in_any_game() {
    let folder = Folder::new();
    assert_eq!(folder.verify("game/nim --algebra min_plus", "alpha_beta")["rule"], "o_will");
}

#[test]
fn an_algebra_that_refutes_a_rule_from_laws_has_those_laws() {
    let folder = Folder::new();
    let report = folder
        .run("verify calculus --system tropical --laws tropical --without right_distributive");
    folder.write("a.lop", report["algebra"].as_str().unwrap());
    let laws = &folder.run("verify a.lop")["laws"];
    assert!(
        list(&report["assumed"])
            .iter()
            .all(|it| named(laws, it.as_str().unwrap())["verdict"] == "proved")
    );
    let term = report["counterexample"].as_str().unwrap();
    assert_eq!(
        list(&folder.run(&format!("explore a.lop '{term}' --system tropical"))["normal_forms"])
            .len(),
        2
    );
}
