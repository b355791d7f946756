//! The reader, the chart and the game, held to each other and to brute force.

mod growth;
mod properties;
mod reading;

use lopper_bnf::{GrammarFile, Lexer, Measure, Problem, Wanted};
use lopper_source::Source;

const EXPRESSIONS: &str = include_str!("../../../../docs/expressions.bnf");
const JSON: &str = include_str!("../../../../docs/json.bnf");

fn read(grammar: &str) -> GrammarFile {
    lopper_bnf::read(&Source::new("test.bnf", grammar).unwrap(), None).unwrap()
}

/// Hands `work` the problem of parsing `text`.
fn with_problem<R>(
    file: &GrammarFile,
    text: &str,
    (measure, wanted): (Measure, Wanted),
    work: impl FnOnce(&Problem<'_>) -> R,
) -> R {
    let tokens = &Lexer::new(&file.grammar).tokens(text);
    work(&Problem { grammar: &file.grammar, start: file.start, tokens, measure, wanted })
}
