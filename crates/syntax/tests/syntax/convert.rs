//! REC in other languages.

use insta::assert_snapshot;
use lopper_syntax::Target;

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
