//! Files with mistakes keep their names, types and places.

use insta::assert_snapshot;
use lopper_language::Options;

use crate::{analysed, annotated, offered};

#[test]
fn unfinished_text() {
    let text = "\
data Nat = Zero | Succ(Nat
fun add(Nat, Nat) -> Nat
  | add(Succ(m), n) = Succ(add(m,
  | add(Zero, n) = n
fun half(Nat) ->
  | half(Succ(n)) = if n == Zero then
fu
eval half(add(Zero, Zero))";
    assert_snapshot!(annotated(text, &Options::default()));
}

#[test]
fn mistakes_of_names_and_types() {
    let text = "\
import game/nimm
require type Board
require fun score(Board) -> Int
fun f(Itn, Board) -> Bool
  | f(x, b) = score(b) == x
fun g(List(Int)) -> Int
  | g([x, ..xs]) = missing(x, g(xs)) + true + x
  | h(Nome(y), z) = g(y, z)
fun g(Bool) -> Int
  | g(b) = let c = [b, c] in b(b)
eval let x = ?y in x(x)";
    assert_snapshot!(annotated(text, &Options::default()));
}

#[test]
fn notation_that_has_no_reading() {
    let text = "\
data E = N(Int) | Add(E, E)
notation
  | e: E
  | Ad(a, b) = `a + b`
  | Add(a, b) = `a ⊕ b` left 60
fun f(E) -> E
  | `f(e ⊕ x ⊕)` = `f(x) ⊕
  | f(e) = `e ⊕ e`";
    assert_snapshot!(annotated(text, &Options::default()));
}

#[test]
fn completion_knows_the_variables_of_an_unfinished_clause() {
    for (clause, locals) in [
        ("f([x, ..xs]) = $", &["xs", "x"][..]),
        ("f(xs) = let n = length(xs) in min(n, $", &["n", "xs"]),
        ("f(xs) = le$ when let [y] = xs", &["y", "xs"]),
    ] {
        let text = format!("fun f(List(Int)) -> Int\n  | {clause}\n\nfun g() -> Int");
        let [found, globals] = offered(&text);
        assert_eq!(found, locals, "{clause}");
        assert!(globals.contains(&"g".into()), "{clause}");
    }
}

#[test]
fn the_map_goes_on_where_a_command_has_seen_enough_errors() {
    let text = "eval nothing(\neval 1 + true\n".repeat(50) + "eval length([])";
    let analysis = analysed(&text);
    assert_eq!(analysis.diagnostics.error_count(), 100);
    let last = analysis.map.at(analysis.map.main(), text.len() - 5).unwrap();
    assert_eq!(&*analysis.map[last.definition].name, "length");
}

#[test]
fn faults_at_every_level_of_a_deep_term_cost_linear_time_and_no_stack() {
    const DEEP: usize = 5000;
    let calls = ["g(".repeat(DEEP), "x".into(), ")(1)".repeat(DEEP)].concat();
    let map = analysed(&format!("fun f(Int) -> Int | f({calls}) = {calls}")).map;
    let x = map[map.main()].occurrences.last().unwrap().definition;
    assert_eq!((&*map[x].name, map.references(x).count()), ("x", 2));
}
