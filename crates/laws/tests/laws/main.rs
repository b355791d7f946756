//! Laws, soundness, proofs and discovery, through the library.

mod analysis;

use lopper_laws::{Algebra, Analysis, Effort, analyse};
use lopper_limits::{Budget, Limits};
use lopper_syntax::{Calculus, Document, Options};

/// A program with the calculus, the spine rules and explicit trees.
fn load(text: &str) -> Document {
    let rules = ["calculus", "game/tree", "spine"].map(String::from).into();
    let loaded =
        lopper_syntax::load_text("test.lop", text, &Options { rules, ..Options::default() });
    loaded.unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

fn budget() -> Budget {
    Budget::start(Limits::default())
}

fn algebra(document: &Document) -> Algebra {
    let Calculus { plus, times, zero, one, valid, .. } = document.game().unwrap().calculus.unwrap();
    let value = document.program().signature()[plus].result.clone();
    Algebra { value, plus, times, zero, one, valid, payoffs: Vec::new() }
}

fn analysed(document: &Document, effort: Effort) -> Analysis {
    analyse(document.program(), &algebra(document), Default::default(), &budget(), effort).unwrap()
}

/// The text of an algebra whose operations are these terms in `a` and `b`.
fn defined(value: &str, plus: &str, times: &str, valid: &str) -> String {
    format!(
        "type Value = {value}
        fun plus(Value, Value) -> Value | plus(a, b) = {plus}
        fun times(Value, Value) -> Value | times(a, b) = {times}
        fun valid(Value) -> Bool | {valid}\n"
    )
}
