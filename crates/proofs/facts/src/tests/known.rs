//! Claims that must be proved, refuted, or at least not proved.

use super::{decide, engine, goals, load};
use crate::{Effort, Outcome, Prover, Ranges, Reach};

const PROGRAM: &str = "
    data Void  data Tree = Leaf(Int) | Node(Tree, Tree)  data Hand = Rock | Paper | Scissors
    fun size(Tree) -> Int | size(Leaf(_)) = 1 | size(Node(a, b)) = size(a) + size(b)
    fun last(List(a)) -> a | last([.., x]) = x
    fun second(a, b) -> b | second(_, y) = y
    fun same(a, a) -> Bool | same(x, x) = true | same(_, _) = false";

const VARIABLES: [(&str, &str); 6] = [
    ("a b c", "Int"),
    ("xs ys zs", "List(Int)"),
    ("s t", "String"),
    ("u v", "Tree"),
    ("g h i j", "Hand"),
    ("p q", "Bool"),
];

/// Decides each claim, over the variables that it names.
fn outcomes(claims: &[&str]) -> Vec<Outcome> {
    let declare = |(number, claim): (usize, &&str)| {
        let is_named = |name: &&str| {
            claim.split(|it: char| !it.is_alphanumeric() && it != '"').any(|it| it == *name)
        };
        let binders = VARIABLES.iter().flat_map(|(names, ty)| {
            names.split(' ').filter(is_named).map(move |it| format!("{it}: {ty}"))
        });
        format!("\nclaim c{number}({}): {claim}", binders.collect::<Vec<_>>().join(", "))
    };
    let document =
        load(&(PROGRAM.to_owned() + &String::from_iter(claims.iter().enumerate().map(declare))));
    goals(&document).iter().map(|goal| decide(&document, goal)).collect()
}

fn assert_all(claims: &[&str], is_right: fn(&Outcome) -> bool) {
    let wrong = claims.iter().zip(outcomes(claims)).filter(|it| !is_right(&it.1));
    assert_eq!(wrong.map(|it| *it.0).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn true_claims_are_proved() {
    let claims = [
        "max(min(a, b), c) == min(max(a, c), max(b, c))",
        "abs(a + b) <= abs(a) + abs(b)",
        "2 * a != 2 * b + 1",
        "a / 7 * 7 + a % 7 == a && a % -7 <= 0",
        "(a + b) / 2 >= min(a, b)",
        "((a + b) % 256 + c) % 256 == (a + (b + c) % 256) % 256",
        "a / 2 / 3 == a / 6",
        "a % b < b when b > 0",
        "a > 0 when 10 / a > 0, a >= 0",
        "a * a >= 0 && a * a + b * b >= 2 * a * b",
        "a * b > 0 when a < 0, b < 0",
        "a == 0 || b == 0 when a * b == 0",
        "a * min(b, c) == min(a * b, a * c) when a >= 0",
        "a <= b * a * c when a >= 1, b >= 1, c >= 1",
        "bit_and(a, bit_or(b, c)) == bit_or(bit_and(a, b), bit_and(a, c))",
        "bit_and(a, bit_or(b, c)) == a when bit_and(a, b) == a",
        "bit_xor(bit_xor(a, b), b) == a",
        "bit_and(a, 255) == a % 256 && bit_or(a, -1) == -1",
        "bit_or(a, b) <= 65535 when 0 <= a, a <= 65535, 0 <= b, b <= 65535",
        "bit_and(a, b) <= a when a >= 0",
        "append(append(xs, ys), zs) == append(xs, append(ys, zs))",
        "ys == zs when [..xs, ..ys] == [..xs, ..zs]",
        "[a, ..xs] != xs && last([..xs, a]) == a",
        "length([..xs, ..ys]) == length(xs) + length(ys)",
        "length(reverse(xs)) == length(xs) && length(map(abs, xs)) == length(xs)",
        "sum(map(abs, xs)) >= 0",
        "string_concat([s, string_concat([t, s])]) == string_concat([s, t, s])",
        "s != \"b\" when s == \"a\"",
        "size(u) >= 1 && Node(u, v) != u",
        "size(u) == size(v) when u == v",
        "same(u, v) == same(v, u)",
        "g == h || g == i || g == j || h == i || h == j || i == j",
        "!(p && q) == (!p || !q)",
        "nth([3, 5, 8], a) >= 3 when 0 <= a, a < 3",
    ];
    assert_all(&claims, |it| matches!(it, Outcome::Proved(_)));
}

#[test]
fn false_claims_are_refuted_however_large_their_counterexamples() {
    let claims = [
        "a * 7 != 864197523",
        "a + b < 3000000000000000000000 when a < b",
        "a % 1000003 != 999 || a < 5000000",
        "1 / (a - 123456789) <= 1",
        "a / b * b == a",
        "a * b != 391 when a > 1, b > 16, b < 18",
        "bit_and(a, 4096) == 0 || a < 0",
        "length(xs) < 25",
        "append(xs, ys) == append(ys, xs)",
        "head(xs) == last(xs) when xs != []",
        "s != \"open sesame\"",
        "size(u) < 3",
        "g == h || g == i || h == i",
        "nth([3, 5, 8], a) >= 3 when 0 <= a",
    ];
    assert_all(&claims, |it| matches!(it, Outcome::Refuted(_)));
}

#[test]
fn what_is_stuck_or_false_on_rare_values_is_not_proved() {
    let claims = [
        "false when second(1 / a, true)",
        "a != 0 when 1 / a == 1 / a",
        "second(p, min == max) || true",
        "from_code_points([a]) != \"\"",
        "<|a|> + 0 == a",
        "a * a * a + b * b * b + c * c * c != 33",
        "bit_or(a, b) == a + b",
        "bit_xor(a, b) != 0 || a == b + 1",
        "xs == ys when [..xs, ..zs] == [..zs, ..ys]",
        "sum(xs) >= 0 || length(xs) < 60",
    ];
    assert_all(&claims, |it| !matches!(it, Outcome::Proved(_)));
}

/// The shapes that prove that `payoff` is never negative from `start()` on.
pub(super) fn ranges(
    game: &str,
    then: impl Fn(&Prover<'_>, &Reach<'_>, Option<Ranges>) -> bool,
) -> bool {
    let document = load(&format!("fun valid(Int) -> Bool | valid(v) = v >= 0\n{game}"));
    let name = |it| document.function(it).unwrap();
    let engine = engine(&document);
    let root = &engine.call_function(name("start"), &[]).unwrap();
    let reach =
        Reach { root, succ: name("succ"), sources: &[name("payoff")], valid: &[name("valid")] };
    let prover = Prover::new(document.program(), &|_| true, engine.budget(), Effort::QUICK);
    then(&prover, &reach, Ranges::infer(&prover, &reach))
}

/// A game whose position is a count, a cost and some weights.
pub(super) fn tour(weights: &str, step: &str, payoff: &str) -> String {
    format!(
        "data At = At(Int, Int, List(Int))
        fun start() -> At | start() = At(9, 0, {weights})
        fun second(Int, Int) -> Int | second(_, y) = y
        fun gap(Int, Int) -> Int | gap(a, b) = a - b when a > b | gap(a, b) = pow(b - a, 2)
        fun succ(At) -> List(At) | succ(At(0, _, _)) = [] | succ(At(n, c, ws)) = [At(n - 1, {step}, ws)]
        fun payoff(At) -> Int | payoff(At(n, c, ws)) = {payoff}"
    )
}

#[test]
fn ranges_follow_a_game_through_tables_and_recursion() {
    for (weights, step, payoff, holds) in [
        ("[4, 0, 7]", "c + nth(ws, n)", "c", true),
        ("[4, -1, 7]", "c + gap(n, nth(ws, n))", "c", true),
        ("[4, -1, 7]", "c + pow(nth(ws, n), 2)", "c", true),
        ("[4, -1, 7]", "c + pow(nth(ws, n), 3)", "c", false),
        ("[4, -1, 7]", "c + nth(ws, n)", "c", false),
        ("[4, -1, 7]", "c + sum(map(abs, ws))", "c", true),
        ("[1]", "c - 1", "max(c, 0) + c * c + c % 10 + length(ws)", true),
        ("[1]", "c - 1", "if c < 5 then 5 - c else c - 5", true),
        ("[1]", "c - 1", "if c < 7 then 5 - c else 0", true),
        ("[1]", "c + 1", "if c < 7 then 5 - c else 0", false),
        ("[1]", "c + 1", "second(1 / 0, -1)", false),
        ("[1]", "c + 1", "if 1 / 0 == 1 / 0 then -1 else 1", false),
        ("[1]", "if c > 4000000000000000000000 then -1 else 2 * c + 1", "c", false),
    ] {
        let is_proved = ranges(&tour(weights, step, payoff), |_, _, found| found.is_some());
        assert_eq!(is_proved, holds, "{weights} {step} {payoff}");
    }
}
