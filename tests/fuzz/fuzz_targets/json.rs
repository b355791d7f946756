//! Game trees in JSON.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_fuzz::{assert_recognised, decode, load, mutate};
use lopper_program::Expr;
use lopper_source::Format;
use serde_json::Value;

fn check(bytes: &[u8]) -> Option<()> {
    let source = decode("json", bytes)?;
    let document = load(&source)?;
    assert_recognised(&source, &[Format::JsonTree]);
    let start = document.program().function(document.function("start").unwrap()).unwrap();
    document.printer().show_function(document.program().signature(), start);
    let expected = leaves(&serde_json::from_str(source.text()).ok()?);
    let leaf = document.constructor("json_tree.Leaf").unwrap();
    let found =
        count(&start.equations[0].body, &|it| matches!(it, Expr::App(head, _) if *head == leaf));
    assert_eq!(found, expected, "the leaves differ from those that serde_json finds");
    Some(())
}

fn leaves(tree: &Value) -> usize {
    match tree {
        Value::Array(children) => children.iter().map(leaves).sum(),
        Value::Object(node) => node.values().map(leaves).sum(),
        _ => 1,
    }
}

/// A payoff may itself mention leaves, so they are not searched.
fn count(tree: &Expr, is_leaf: &impl Fn(&Expr) -> bool) -> usize {
    if is_leaf(tree) { 1 } else { tree.children().iter().map(|it| count(it, is_leaf)).sum() }
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
