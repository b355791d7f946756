//! The worked examples of the term layer, on every engine.

use crate::harness::gives;

const RULES: &str = "
    data Letter = A | B
    data Box(a) = C(a) | Empty
    data Tagged = T(Int, Int)

    fun and(Bool, Bool) -> Bool | and(true, true) = true | and(x, y) = false
    fun open(Box(Int)) -> Int | open(C(x)) = h(x) | open(_) = 0
    fun tags(Tagged, Tagged) -> Int | tags(T(1, x), T(2, y)) = 1 | tags(_, _) = 0
    fun equals(a, a) -> Bool | equals(x, x) = true | equals(x, y) = false
    fun pick(Box(Int), Letter, Letter) -> Int | pick(C(y), x, x) = y | pick(_, _, _) = 0
    fun same(a, a, a) -> Bool | same(x, x, x) = true | same(_, _, _) = false
    fun at_one((Int) -> a) -> a | at_one(p) = p(1)
    fun forever(Int) -> Int | forever(n) = forever(n)
    fun f(Int) -> Int
    fun g(Int) -> Int
    fun h(Int) -> Int
    fun curried(Int) -> (Int) -> Int
";

#[test]
fn an_equation_that_may_yet_apply_clogs() {
    for stuck in ["and(?z, true)", "open(?x)", "tags(?z, ?z)", "equals(f(?z), g(?z))"] {
        gives(RULES, stuck, stuck);
    }
}

#[test]
fn identical_unknowns_are_the_same_unknown() {
    gives(RULES, "equals(f(?z), f(?z))", "true");
    gives(RULES, "same(C(?z), C(?z), C(?z))", "true");
}

#[test]
fn a_clash_rejects_even_after_a_clog() {
    gives(RULES, "pick(?z, A, B)", "0");
    gives(RULES, "and(?z, false)", "false");
    gives(RULES, "equals([?x, 1], [?y, 2])", "false");
    gives(RULES, "same(?z, A, B)", "false");
}

#[test]
fn three_terms_are_opened_only_if_all_have_one_constructor() {
    gives(RULES, "same(C(?z), C(A), C(B))", "false");
    for stuck in ["same(?z, C(A), C(B))", "same(C(A), C(B), ?z)"] {
        gives(RULES, stuck, stuck);
    }
}

#[test]
fn a_function_variable_takes_a_symbol_or_an_unknown_as_its_head() {
    gives(RULES, "at_one(C)", "C(1)");
    gives(RULES, "at_one(f)", "f(1)");
    gives(RULES, "at_one(?p)", "?p(1)");
    gives(RULES, "at_one(curried(0))", "at_one(curried(0))");
}

#[test]
fn only_a_chosen_branch_is_evaluated() {
    gives(RULES, "if and(true, true) then 1 + 1 else forever(0)", "2");
    gives(RULES, "if and(?c, true) then 1 + 1 else 0", "if and(?c, true) then 1 + 1 else 0");
}

#[test]
fn only_the_outermost_verbatims_are_unwrapped() {
    gives(RULES, "C(<|forever(<|1 + 1|>)|>)", "C(forever(<|1 + 1|>))");
    gives(RULES, "open(<|C(1)|>)", "open(C(1))");
}
