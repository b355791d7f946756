//! REC in other languages.

use std::io::Write;
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use lopper_formats::Target;

use crate::load;

const TOTAL: &str = r#"REC-SPEC Total
SORTS
  Bool nat_list Nat
CONS
  true : -> Bool
  false : -> Bool
  d0 : -> Nat
  D0 : -> Nat
  s : Nat -> Nat
OPNS
  in : Nat -> Bool
  Two : -> Nat
  pick" : Nat -> Nat
VARS
  N Two' : Nat
RULES
  in(d0) -> true
  in(s(N)) -> false
  Two -> s(s(d0))
  pick"(Two') -> Two if in(Two') = true
  pick"(Two') -> Two' if in(Two') = false
EVAL
  pick"(Two)
END-SPEC"#;

const PARTIAL: &str = "REC-SPEC Partial
SORTS
  N
CONS
  z : -> N
  s : N -> N
OPNS
  pred : N -> N
  sign : N -> N
VARS
  X : N
RULES
  pred(s(X)) -> X
  sign(z) -> z
  sign(X) -> s(z) if X <> z
EVAL
  sign(pred(z))
END-SPEC";

fn to_lop(spec: &str) -> String {
    let text = load("a.rec", spec).convert(Target::Lop).unwrap();
    assert_eq!(load("a.lop", &text).commands().len(), 1);
    text
}

#[test]
fn names_become_legal_and_distinct() {
    assert_snapshot!(to_lop(TOTAL));
}

#[test]
fn stuck_calls_that_are_matched_become_constructors() {
    assert_snapshot!(to_lop(PARTIAL));
}

#[test]
fn maude() {
    let convert = |spec| load("a.rec", spec).convert(Target::Maude).unwrap();
    assert_snapshot!([TOTAL, PARTIAL].map(convert).join("\n"));
}

const OVERLAPPING: &str = "REC-SPEC Overlapping
SORTS
  N
CONS
  z : -> N
  s : N -> N
OPNS
  f : N -> N
  g : N N -> N
VARS
  X Y : N
RULES
  f(X) -> z
  f(z) -> s(z)
  g(s(X), Y) -> z if X = Y
  g(X, z) -> s(z)
  g(s(X), Y) -> s(s(z))
  g(s(z), s(z)) -> s(s(s(z)))
EVAL
  f(z)
  g(s(z), z)
  g(s(s(z)), z)
  g(s(z), s(z))
  g(z, s(z))
END-SPEC";

#[test]
fn maude_keeps_the_order_of_overlapping_rules() {
    let module = load("a.rec", OVERLAPPING).convert(Target::Maude).unwrap();
    assert_snapshot!(module);
    // Maude gives a second opinion where it is installed.
    let mut maude = Command::new("maude");
    maude.args(["-batch", "-no-banner"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let Ok(mut maude) = maude.spawn() else { return };
    maude.stdin.take().unwrap().write_all(module.as_bytes()).unwrap();
    let said = String::from_utf8(maude.wait_with_output().unwrap().stdout).unwrap();
    let results: Vec<_> = said.lines().filter_map(|it| it.strip_prefix("result N: ")).collect();
    assert_eq!(results, ["z", "z", "s(z)", "s(s(z))", "g(z, s(z))"], "{said}");
}

#[test]
fn maude_needs_no_order_among_rules_that_agree() {
    let (start, _) = OVERLAPPING.split_once("RULES").unwrap();
    let rules = "RULES\n g(z, Y) -> Y\n g(X, z) -> X\n g(s(X), Y) -> s(g(X, Y))\nEND-SPEC";
    let convert =
        |rules: &str| load("a.rec", &format!("{start}{rules}")).convert(Target::Maude).unwrap();
    assert!(!convert(rules).contains("owise"));
    assert!(convert(&rules.replace("s(g(X, Y))", "g(X, s(s(Y)))")).contains("owise"));
}
