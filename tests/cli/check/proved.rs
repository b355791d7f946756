//! `proved` is said only of what has been covered.

use super::verdicts::check;

#[test]
fn every_type_that_a_system_rewrites_is_tried() {
    for (text, property) in [
        (
            "data Coin = Toss | Heads | Tails  data Game = Play(Coin) | Over
          system s | h: Toss => Heads | t: Toss => Tails | stop: Play(_) => Over",
            "confluence",
        ),
        (
            "data Coin = Toss | Heads | Tails  data Game = Play(Coin, Int) | Over
          system s | h: Toss => Heads | t: Toss => Tails | stop: Play(_, _) => Over",
            "confluence",
        ),
        (
            "data Void  data I = Spin  data O = O1 | O2 | O3(Void, I)
          system s | o: O1 => O2 | i: Spin => Spin",
            "termination",
        ),
        (
            "data Tag(a) = A | B  data Box(a) = Box(Tag(a)) | Lost | Found
          fun flag(Tag(Bool)) -> Tag(Bool) | flag(t) = t
          system s | go: A => flag(B) | lose: Box(A) => Lost | find: Box(B) => Found",
            "confluence",
        ),
    ] {
        assert_eq!(check(text, "").verdict("s", property), "refuted", "{text}");
    }
}

#[test]
fn agreement_is_about_both_systems() {
    let inner = "data B = X | Y  data W = W(B) | Done
        system s | r: X => Y  system t extends s | w: W(_) => Done  claim same: s agrees_with t";
    assert_eq!(check(inner, "--claim same").verdict("s", "same"), "refuted");

    let machines = "data T = Start(Int) | Done(Int) | Grow(Int) | Wait(Int, Int)
        system spec | go: Start(n) => Done(n)
        system bug | fine: Start(n) => Done(n) when n != 1 | bug: Start(1) => Grow(0) | grow: Grow(n) => Grow(n + 1)
        system slow | go: Start(n) => Wait(n, 300) | on: Wait(n, k) => Wait(n, k - 1) when k > 0 | end: Wait(n, 0) => Done(n)
        claim one: bug agrees_with spec for Start(_)  claim two: spec agrees_with bug for Start(_)
        claim three: slow agrees_with spec for Start(_)";
    let ran = check(machines, "--claim one --claim two --claim three --cases 30");
    assert_eq!([ran.verdict("bug", "one"), ran.verdict("spec", "two")], ["unknown"; 2]);
    assert_eq!(ran.finding("bug", "one")["example"]["term"], "Start(1)");
    assert_eq!((ran.verdict("slow", "three"), ran.status), ("tested", 3));
}

#[test]
fn stuck_calls_are_taken_into_account() {
    let ran = check(
        "data T = A(Int) | B(Bool)
         system s | p: A(n) => B(1 / (n * 7 - 864197523) <= 1 / (n * 7 - 864197523)) | q: A(n) => B(true)
         fun f(Int) -> Int | f(n) = 0 when 10 / (n * 3 - 3000000021) > 0 | f(_) = 1",
        "",
    );
    assert_eq!(ran.verdict("s", "confluence"), "tested");
    assert_eq!(ran.finding("s", "progress")["counterexample"]["term"], "A(123456789)");
    assert_eq!(ran.finding("f", "coverage")["counterexample"]["call"], "f(1000000007)");
}

#[test]
fn guards_and_claims_are_decided() {
    let ran = check(
        "data T = A(Int) | B(Int) | Row(List(Int))
         system right | low: A(n) => B(abs(n)) when 2 * n <= 1 | high: A(n) => B(n) when n >= 0
           | merge: Row([..l, x, y, ..r]) => Row([..l, max(x, y), ..r])
         system wrong | low: A(n) => B(0) when 3 * n <= 1500003 | high: A(n) => B(1) when 5 * n >= 2500004
         fun sign(Int) -> Int | sign(n) = 1 when n > 0 | sign(n) = -1 when n < 0 | sign(0) = 0
         claim mean(a: Int, b: Int): (a + b) / 2 <= max(a, b)
         claim longer(xs: List(Int), ys: List(Int)): length(append(xs, ys)) >= length(xs)
         claim rare(a: Int): a * 7 + 4 != 864197527",
        "--cases 100",
    );
    for (subject, name) in [
        ("right", "confluence"),
        ("sign", "coverage"),
        ("sign", "order_independence"),
        ("", "mean"),
        ("", "longer"),
    ] {
        assert_eq!(ran.verdict(subject, name), "proved", "{subject} {name}");
    }
    assert_eq!(ran.finding("wrong", "confluence")["counterexample"]["term"], "A(500001)");
    assert_eq!(ran.verdict("", "rare"), "refuted");
}

#[test]
fn a_dozen_cases_are_no_test() {
    let ran = check("claim few(n: Int): int_to_string(n) != \"\" when n * n < 30", "");
    assert_eq!((ran.verdict("", "few"), ran.status), ("unknown", 3));
}

#[test]
fn a_stuck_segment_freezes_what_follows_it() {
    let ran = check(
        "data U = X | Y  data T = A(U, Int) | B(List(U))
         fun f(Int) -> List(U) | f(n) = [] when n * 7 != 864197523
         system s | step: X => Y | go: A(t, n) => B([..f(n), t])",
        "--cases 50",
    );
    assert_ne!(ran.verdict("s", "confluence"), "proved");
}

#[test]
fn only_values_are_held_to_valid() {
    let ran = check(
        "import algebra/min_plus  type Offset = Int
         claim alias(d: Offset): d >= 0  claim beside(v: Value, d: Int): v + d >= 0  claim own(v: Value): v >= 0",
        "",
    );
    assert_eq!(
        ["alias", "beside", "own"].map(|it| ran.verdict("", it)),
        ["refuted", "refuted", "proved"]
    );
    let ran = check(
        "data Value = Good | Bad  data W = W(Value) | Done
         fun plus(Value, Value) -> Value | plus(a, _) = a  fun times(Value, Value) -> Value | times(a, _) = a
         fun valid(Value) -> Bool | valid(v) = v == Good
         fun f(Value) -> Bool | f(Good) = true
         system s | loop: W(Bad) => W(Bad) | end: W(Good) => Done",
        "",
    );
    assert_eq!([ran.verdict("s", "termination"), ran.verdict("f", "coverage")], ["tested"; 2]);
}

#[test]
fn an_open_claim_is_tried_on_large_values() {
    let ran = check("claim short(n: Int): string_length(int_to_string(n)) < 2 * 3", "");
    assert_eq!(ran.verdict("", "short"), "refuted");
}
