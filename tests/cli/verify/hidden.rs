//! Faults that show only on large values, long lists or wide nodes, and algebras that are proved.

use super::{Folder, list};

#[test]
fn algebras_on_infinite_types_are_proved() {
    let folder = Folder::new();
    for (algebra, system) in [
        ("min_max", "alpha_beta"),
        ("sets", "alpha_beta"),
        ("min_plus", "tropical"),
        ("lexicographic", "tropical"),
        ("witness", "tropical"),
    ] {
        let report = folder.run(&format!("verify algebra/{algebra} --cases 50"));
        let system = list(&report["systems"]).iter().find(|it| it["name"] == system).unwrap();
        assert_eq!([&report["verdict"], &system["verdict"]], ["proved"; 2], "{algebra}");
    }
}

#[test]
fn fronts_that_are_cut_short_are_unsound() {
    let folder = Folder::new();
    let pareto = lopper_language::Bundled::find("algebra/pareto").unwrap().text;
    folder.write(
        "beam.lop",
        &pareto.replace("= foldl(insert, xs, ys)", "= take(9, foldl(insert, xs, ys))"),
    );
    let report = folder.run("verify beam.lop --cases 300");
    assert_eq!([&report["verdict"], &report["classes"]["tropical"]], ["refuted"; 2]);
    assert!(
        list(&report["systems"])
            .iter()
            .all(|it| it["verdict"] == "refuted" || it["name"] == "base")
    );
}

#[test]
fn rounding_is_not_associative() {
    let folder = Folder::new();
    folder.write(
        "fixed.lop",
        "type Value = Int
        fun plus(Value, Value) -> Value | plus(a, b) = max(a, b)
        fun times(Value, Value) -> Value | times(a, b) = a * b / 4294967296
        fun valid(Value) -> Bool | valid(p) = 0 <= p && p <= 4294967296",
    );
    assert_eq!(folder.verify("fixed.lop", "base")["verdict"], "refuted");
}

#[test]
fn rules_are_judged_at_their_thresholds() {
    let folder = Folder::new();
    let cut = "Sum([Val(a), Prod([Val(b), ..u]), ..t]) => Sum([Val(a), ..t]) when";
    for (rule, verdict) in [
        ("Sum([Val(a), _, .._]) => Val(a) when a <= -30000".into(), "refuted"),
        (format!("{cut} b >= a || 7 * b == 864197523"), "refuted"),
        (format!("{cut} b >= a || length(t) >= 23"), "refuted"),
        ("Sum([Val(a), Pos(Leaf(b)), ..t]) => Sum([Val(a), ..t]) when a <= b || a == 5000 && b == 4000".into(), "refuted"),
        (format!("{cut} b >= a + 50 && length(u) < 4"), "proved"),
        (
            "Pos(p) => Sum(map(Pos, take(30, ts))) when turn(p) == P, let ts = succ(p), ts != []"
                .into(),
            "refuted",
        ),
    ] {
        let text = format!(
            "import calculus import algebra/min_max import game/tree\nsystem own extends base | it: {rule}"
        );
        folder.write("own.lop", &text);
        assert_eq!(folder.run("verify own.lop --system own")["verdict"], verdict, "{rule}");
    }
}

#[test]
fn a_dozen_cases_are_no_test() {
    let folder = Folder::new();
    folder.write(
        "own.lop",
        "import calculus import algebra/min_max import game/tree
        system own extends base | it: Pos(p) => Val(payoff(p)) when let Leaf(v) = p, v * v < 30",
    );
    let report = folder.run("verify own.lop --system own --cases 12");
    assert_eq!(report["verdict"], "unknown", "{report:#}");
}

#[test]
fn a_stuck_result_is_not_fed_back_in() {
    let folder = Folder::new();
    folder.write(
        "own.lop",
        "import calculus
        type Value = Int
        fun plus(Value, Value) -> Value | plus(a, b) = min(a, b)
        fun times(Value, Value) -> Value | times(a, b) = max(a, b) + 0 / (a - 77)
        system own extends base | it: Sum([Val(a), Prod([Val(b), .._]), ..t]) => Sum([Val(a), ..t]) when a < b",
    );
    assert_eq!(folder.run("verify own.lop --system own --cases 200")["verdict"], "unknown");
}
