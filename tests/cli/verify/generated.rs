//! Algebras and pruning rules with faults hidden at large values, beside brute force around those.

use fastrand::Rng;
use lopper::Program;
use serde_json::Value;

use super::{Folder, list};
use crate::seeds::{pick, seeds};

/// An algebra with a rule of its own, and the values around its thresholds.
fn sample(rng: &mut Rng) -> (String, Vec<i64>) {
    let bits = rng.u32(4..40);
    let k = rng.i64(9..1 << bits);
    let (plus, times, valid) = [
        ("min(a, b)", "max(a, b)", "true"),
        ("min(a, b)", "max(a, b)", "v <= K + 1"),
        ("min(a, b)", "a + b", "v >= 0"),
        ("min(a, b)", "a + b", "0 <= v && v <= K"),
        ("min(a, b)", "a + b", "v >= 0 || v == -K"),
        ("min(a, b)", "min(a + b, K)", "0 <= v && v <= K"),
        ("min(a, b)", "min(a + b, K)", "0 <= v"),
        ("min(a, b)", "(a + b) % (2 * K)", "0 <= v && v <= K"),
        ("min(a, b)", "a * b", "v >= 1"),
        ("max(a, b)", "min(a, b)", "v != K"),
        ("max(a, b)", "a * b / K", "0 <= v && v <= K"),
        ("bit_and(a, b)", "bit_or(a, b)", "true"),
    ][rng.usize(..12)];
    let mut operations = [plus, times].map(String::from);
    if rng.bool() {
        let when = pick(
            rng,
            &[
                "a == K",
                "b > K",
                "a + b == 2 * K + 1",
                "a == K && b == K - 1",
                "a % K == 1 && a > K",
                "a != a",
            ],
        );
        let (operation, other) = (
            &mut operations[rng.usize(..2)],
            pick(rng, &["a", "b", "0", "K", "max(b, a)", "1 / (a - K)"]),
        );
        *operation = format!("if {when} then {other} else {operation}");
    }
    let guard = pick(rng, &["plus(a, b) == a", "a <= b", "a < b", "b > K", "b - K >= a", "a == 0"]);
    let extra =
        pick(rng, &["", "", " || a == K", " || b == a - K", " && b != K", " || a + 1 == b * K"]);
    let [plus, times] = operations;
    let text = format!(
        "import calculus
        type Value = Int
        fun plus(Value, Value) -> Value | plus(a, b) = {plus}
        fun times(Value, Value) -> Value | times(a, b) = {times}
        fun valid(Value) -> Bool | valid(v) = {valid}
        fun fires(Value, Value) -> Bool | fires(a, b) = {guard}{extra}
        system own extends base | cut: Sum([Val(a), Prod([Val(b), .._]), ..t]) => Sum([Val(a), ..t]) when fires(a, b)\n"
    );
    (text.replace('K', &k.to_string()), vec![-k, -1, 0, 1, 2, k - 1, k, k + 1, 2 * k])
}

/// Whether a term in `a`, `b` and `c` is true for all of `values`.
fn always(algebra: &str, term: &str, values: &[i64]) -> bool {
    let text = format!(
        "import game/tree\n{algebra}
        fun each(List(Int), List(Int), List(Int), List(Int)) -> Bool
          | each([], _, _, _) = true
          | each([_, ..xs], [], _, all) = each(xs, all, all, all)
          | each(xs, [_, ..ys], [], all) = each(xs, ys, all, all)
          | each([a, ..xs], [b, ..ys], [c, ..zs], all) = ({term}) && each([a, ..xs], [b, ..ys], zs, all)"
    );
    let program = Program::from_text(&text).unwrap();
    program.normalise(&format!("let vs = {values:?} in each(vs, vs, vs, vs)")).unwrap().as_bool()
        == Some(true)
}

fn tree(rng: &mut Rng, values: &[i64], depth: usize) -> Value {
    if depth == 0 || (depth < 3 && rng.u8(..4) == 0) {
        return values[rng.usize(..values.len())].into();
    }
    (0..rng.usize(2..4)).map(|_| tree(rng, values, depth - 1)).collect()
}

#[test]
fn no_proof_is_contradicted_and_no_default_search_is_wrong() {
    let (folder, mut proofs, mut pruned) = (Folder::new(), 0, 0);
    for mut rng in seeds(8) {
        let (algebra, mut values) = sample(&mut rng);
        let program = Program::from_text(&format!("import game/tree\n{algebra}")).unwrap();
        values.retain(|it| {
            program.normalise(&format!("valid({it})")).unwrap().as_bool() == Some(true)
        });
        folder.write("it.lop", &algebra);
        let report = folder.run("verify it.lop --cases 200");
        let laws = list(&report["laws"]).iter().filter(|it| it["verdict"] == "proved");
        let mut claims: Vec<_> =
            laws.map(|it| format!("({})", it["equation"].as_str().unwrap())).collect();
        let own = list(&report["systems"]).iter().find(|it| it["name"] == "own").unwrap();
        // A guard that is stuck does not fire, and no term can ask whether it is.
        if own["rules"][0]["verdict"] == "proved" && !algebra.contains("1 / (a") {
            claims.push("(!fires(a, b) || plus(a, b) == a && plus(a, times(b, c)) == a)".into());
        }
        proofs += claims.len();
        assert!(
            claims.is_empty() || always(&algebra, &claims.join(" && "), &values),
            "{algebra}\n{report:#}"
        );

        for _ in 0..3 {
            folder.write("it.json", &tree(&mut rng, &values, 4).to_string());
            let solve =
                |flags| folder.output(&format!("solve it.json --algebra it.lop --json {flags}"));
            let [usual, plain] = ["", "--search exhaustive"].map(solve);
            let [one, other] =
                [&usual, &plain].map(|it| serde_json::from_slice::<Value>(&it.stdout).unwrap());
            assert_eq!((usual.status, &one["value"]), (plain.status, &other["value"]), "{algebra}");
            pruned += usize::from(one["leaves"] != other["leaves"]);
        }
    }
    println!("{proofs} proofs, {pruned} pruned searches");
    assert!(proofs > 0 && pruned > 0);
}

#[test]
fn no_default_search_skips_an_invalid_payoff() {
    let (folder, mut pruned) = (Folder::new(), 0);
    for mut rng in seeds(8) {
        let step = pick(
            &mut rng,
            &[
                "c + m",
                "c + m - 1",
                "max(0, c - m)",
                "c * m % 11",
                "c + nth([3, 0, 5], m)",
                "abs(c - 7 * m)",
            ],
        );
        let payoff = pick(
            &mut rng,
            &[
                "c",
                "c - m0",
                "c % 5",
                "if p == K then -1 else c",
                "K - p",
                "(c - 4) * (c - 4)",
                "p - c",
            ],
        );
        let invariant = pick(&mut rng, &["true", "c >= 0", "p >= c", "p < K", "c >= m0 && p >= 0"]);
        let game = format!(
            "import calculus import algebra/min_plus
            data Position = At(Int, Int, Int)
            fun start() -> Position | start() = At(0, 0, m0)
            fun turn(Position) -> Turn | turn(At(d, _, _)) = if d % 2 == 0 then P else O
            fun succ(Position) -> List(Position) | succ(At(d, p, c)) = if d < 7 then moves(0, d, p, c) else []
            fun moves(Int, Int, Int, Int) -> List(Position)
              | moves(m, d, p, c) = [At(d + 1, 3 * p + m, {step}), ..moves(m + 1, d, p, c)] when m < 3
              | moves(_, _, _, _) = []
            fun payoff(Position) -> Value | payoff(At(_, p, c)) = {payoff}
            fun invariant(Position) -> Bool | invariant(At(_, p, c)) = {invariant}"
        );
        let game = game
            .replace('K', &rng.u32(1500..2400).to_string())
            .replace("m0", pick(&mut rng, &["0", "2"]));
        folder.write("it.lop", &game);
        let [usual, plain] = ["", "--search exhaustive"]
            .map(|it| folder.output(&format!("solve it.lop --json {it}")));
        let [one, other] = [&usual, &plain]
            .map(|it| serde_json::from_slice::<Value>(&it.stdout).unwrap_or_default());
        assert_eq!((usual.status, &one["value"]), (plain.status, &other["value"]), "{game}");
        pruned += usize::from(one["search"] == "gathered");
    }
    println!("{pruned} pruned searches");
    assert!(pruned > 0);
}
