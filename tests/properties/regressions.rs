//! Programs on which engines have disagreed, with the right results.

use crate::harness::gives;

#[test]
fn only_a_compound_head_clogs() {
    let program = "fun none() -> a  fun some(Int) -> a";
    gives(program, "map(none(), [1])", "[none()(1)]");
    gives(program, "map(some(0), [1])", "map(some(0), [1])");
}

#[test]
fn a_guard_may_contradict_its_pattern() {
    let program = "data N = Z | S(N)  fun f(N) -> N | f(S(x)) = x when S(x) == Z | f(x) = S(x)";
    gives(program, "f(S(Z))", "S(S(Z))");
}
