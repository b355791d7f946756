//! Whatever the laws let `solve` do, it finds the value that the calculus does.

use std::fmt::Write;

use fastrand::Rng;

use super::{report, run, scratch};

/// A random game in which many ways lead to the same position.
fn game(random: &mut Rng, payoffs: &[&str]) -> String {
    const INNER: usize = 9;
    let (mut turns, mut moves, mut leaves) = (String::new(), String::new(), String::new());
    for at in 0..INNER {
        let next: Vec<_> = (0..random.usize(2..4)).map(|_| at + random.usize(1..6)).collect();
        writeln!(turns, "| turn({at}) = {}", if random.bool() { "P" } else { "O" }).unwrap();
        writeln!(moves, "| succ({at}) = {next:?}").unwrap();
        writeln!(leaves, "| payoff({}) = {}", INNER + at, random.choice(payoffs).unwrap()).unwrap();
    }
    format!(
        "import calculus
        import algebra/min_max
        type Position = Int
        fun start() -> Position | start() = 0
        fun turn(Position) -> Turn {turns}
        fun succ(Position) -> List(Position) {moves} | succ(_) = []
        fun payoff(Position) -> Value {leaves}"
    )
}

fn agrees(algebra: &str, payoffs: &[&str], strongest: &str) {
    let mut random = Rng::with_seed(1);
    for _ in 0..3 {
        let text = game(&mut random, payoffs);
        let file = scratch(".lop", &text);
        let solve = |flags| report(&format!("'{}' --algebra {algebra} {flags}", file.display()), 0);
        let exact = &solve("--system base")["value"];
        let chosen = solve("");
        assert_eq!((&chosen["value"], &chosen["search"]), (exact, &strongest.into()), "{text}");
        for row in solve("--compare")["methods"].as_array().unwrap() {
            assert_eq!(row["value"], *exact, "{row} on {text}");
        }
    }
}

const NUMBERS: &[&str] = &["0", "1", "2", "3", "5", "6"];

#[test]
fn in_distributive_lattices() {
    agrees("min_max", NUMBERS, "alpha-beta");
    agrees("sets", NUMBERS, "alpha-beta");
}

#[test]
fn in_tropical_algebras() {
    agrees("min_plus", NUMBERS, "gathered");
    // Its laws are only tested.
    agrees("pareto", &["[Pair(0, 2), Pair(3, 1)]", "[Pair(1, 1)]", "[Pair(2, 0)]"], "exhaustive");
}

#[test]
fn where_nothing_commutes() {
    agrees("witness", &[r#"Cost(0, ["a"])"#, r#"Cost(1, ["b"])"#, r#"Cost(1, ["c"])"#], "gathered");
}

#[test]
fn where_no_pruning_is_sound() {
    agrees("m3", &["A", "B", "C"], "exhaustive");
    agrees("signed.lop", &["-2", "-1", "0", "1", "3"], "exhaustive");
    agrees("subtraction.lop", NUMBERS, "exhaustive");
}

#[test]
fn threads_find_the_value_of_one_where_nothing_commutes() {
    for search in ["exhaustive", "gathered"] {
        let solve =
            |threads| report(&format!("labelled.lop --search {search} --threads {threads}"), 0);
        assert_eq!(solve(3)["value"], solve(1)["value"]);
    }
}

#[test]
fn laws_that_fail_only_on_large_values_are_not_relied_on() {
    // It keeps the random plays away from the large payoffs.
    let filler = ", [5, 5]".repeat(200);
    for (times, valid, zero, tree, value) in [
        ("(a + b) % pow(2, 16)", "v >= 0", "", format!("[5, [65000, 536] {filler}]"), "0"),
        ("a + b", "v >= 0", "pow(10, 6)", "[[600000, 600000]]".into(), "1200000"),
        ("a + b", "0 <= v && v <= 100", "1000", format!("[{:?}]", [100; 12]), "1200"),
        ("a + b", "0 <= v && v <= 9", "100", format!("[{:?}]", [9; 12]), "108"),
        ("(a + b) % 256", "0 <= v && v <= 8", "", format!("[5, {:?}]", [8; 32]), "0"),
    ] {
        let mut text = format!(
            "type Value = Int
            fun plus(Value, Value) -> Value | plus(a, b) = min(a, b)
            fun times(Value, Value) -> Value | times(a, b) = {times}
            fun valid(Value) -> Bool | valid(v) = {valid}\n"
        );
        if !zero.is_empty() {
            writeln!(text, "fun zero() -> Value | zero() = {zero}").unwrap();
        }
        let (algebra, tree) = (scratch(".lop", &text), scratch(".json", &tree));
        let line = format!("'{}' --algebra '{}'", tree.display(), algebra.display());
        assert_eq!(report(&line, 0)["value"], value, "{text}");
    }
}

#[test]
fn a_small_game_is_checked_where_it_would_be_pruned() {
    let game =
        "game/tree --algebra min_plus --from 'Node(P, [Leaf(5), Node(O, [Leaf(7), Leaf(-4)])])'";
    for flags in ["", "--search tropical"] {
        let ran = run(&format!("{game} {flags}"));
        assert_eq!(ran.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&ran.stderr).contains("the payoff of Leaf(-4) is -4"));
    }
}
