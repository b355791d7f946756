//! Notation and the meta level.

mod commands;
mod errors;
#[path = "../../../crates/lopper/src/evaluator.rs"]
mod evaluator;
mod grammars;
mod meta;
mod reading;
mod round_trip;
mod scale;

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::Options;
use lopper_limits::Budget;
use lopper_rewrite::Engine;
use lopper_signature::Type;

/// The paper's calculus on explicit trees, with its notation.
const PAPER: &str =
    "import calculus import game/tree import algebra/min_max import notation/calculus\n";

fn options() -> Options {
    evaluator::reading(Default::default())
}

fn try_load(text: &str) -> Result<Document, String> {
    lopper_formats::load_text("test.lop", text, &options()).map_err(|it| it.to_string())
}

fn load(text: &str) -> Document {
    try_load(text).unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}

/// How `text` is read, in the plain syntax, or else the error.
fn read(document: &Document, text: &str) -> Result<String, String> {
    let query = document.query("-e", text, None).map_err(|errors| errors.to_string())?;
    Ok(document.printer().show_expr(&query.expr, &vec!["local".into(); query.variables]))
}

/// The normal form of `text`, and its type.
fn evaluate(document: &Document, text: &str, expected: Option<&Type>) -> (Term, Type) {
    let query = document.query("-e", text, expected).unwrap_or_else(|it| panic!("{text}\n{it}"));
    let engine = Engine::new(document.program(), Default::default(), Budget::default());
    (engine.normalise(&query).unwrap(), query.ty)
}

/// The normal form of `text`, in notation.
fn shown(document: &Document, text: &str) -> String {
    document.typesetter().show(&evaluate(document, text, None).0)
}
