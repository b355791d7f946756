//! Programs on which engines have disagreed, with the right results.

use lopper_rewrite::{Backend, Memo, Options, Relation, Stepper, Watch};

use crate::harness::{engine, gives, options};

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

#[test]
fn a_failed_guard_at_one_type_is_not_counted_for_a_step_at_another() {
    let text = "fun no(Int) -> Bool | no(_) = false
                system main | never: [n] => [] when no(n) | once: 0 => 1";
    let document = lopper_formats::load_text("case.lop", text, &Default::default()).unwrap();
    let watch = Some(Watch { function: document.function("no").unwrap(), record: false });
    let options = Options { watch, ..options(Backend::Eager, Memo::Off) };
    let engine = engine(document.program(), options);
    let start = document.query("-e", "[0]", None).unwrap();
    let relation = Relation::new(&engine, document.system("main").unwrap(), &start.ty);
    Stepper::new(&relation, engine.normalise(&start).unwrap()).run().unwrap();
    assert_eq!((engine.stats().steps, engine.watched_calls()), (1, 0));
}
