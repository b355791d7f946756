//! The readers, the chart and the game, held to each other and to brute force.

mod growth;
mod messages;
mod notations;
mod operators;
mod precedence;
mod properties;
mod tokens;

use lopper_bnf::{GrammarFile, Lexer, Measure, Optimum, Options, Problem, Wanted, parse, repair};
use lopper_limits::Budget;
use lopper_source::{Diagnostics, Source};
use proptest::test_runner::{Config, RngSeed};

const EXPRESSIONS: &str = include_str!("../../../../../docs/examples/expressions.bnf");
const JSON: &str = include_str!("../../../../../docs/examples/json.bnf");
const ONE: (Measure, Wanted) = (Measure::Edits, Wanted::One);

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn try_read(extension: &str, grammar: &str, options: &Options) -> Result<GrammarFile, Diagnostics> {
    lopper_bnf::read(&Source::new(&format!("test.{extension}"), grammar).unwrap(), options)
}

fn read_as(extension: &str, grammar: &str) -> GrammarFile {
    try_read(extension, grammar, &Options::default()).unwrap_or_else(|it| panic!("{it}"))
}

fn read(grammar: &str) -> GrammarFile {
    read_as("bnf", grammar)
}

/// Hands `work` the problem of parsing `text`.
fn with_problem<R>(
    file: &GrammarFile,
    text: &str,
    (measure, wanted): (Measure, Wanted),
    work: impl FnOnce(&Problem<'_>) -> R,
) -> R {
    let cut = Lexer::new(file).best_cut(text, measure, &Budget::default());
    assert!(cut.doubt.is_none());
    let tokens = &cut.tokens;
    work(&Problem { grammar: &file.grammar, start: file.start, tokens, measure, wanted })
}

fn chart(problem: &Problem<'_>) -> Optimum {
    let found = parse(problem, &Budget::default()).unwrap();
    assert!(found.stopped.is_none());
    found.optimum.unwrap()
}

fn cost(file: &GrammarFile, text: &str) -> u32 {
    with_problem(file, text, ONE, chart).cost
}

/// Every least wrong tree.
fn trees(file: &GrammarFile, text: &str) -> Vec<String> {
    with_problem(file, text, (Measure::Edits, Wanted::UpTo(100)), |problem| {
        chart(problem).parses.iter().map(|it| it.show(problem, text, None)).collect()
    })
}

fn repaired(file: &GrammarFile, text: &str) -> String {
    with_problem(file, text, ONE, |problem| {
        repair(problem, &Lexer::new(file), text, &chart(problem).parses[0].faults(problem))
    })
}

/// Checks which texts a grammar has, and that the repairs of the others are among them.
#[track_caller]
fn check(file: &GrammarFile, valid: &[&str], invalid: &[&str]) {
    for text in valid {
        assert_eq!(cost(file, text), 0, "{text:?} is valid");
    }
    for text in invalid {
        assert_ne!(cost(file, text), 0, "{text:?} is invalid");
        let repaired = repaired(file, text);
        assert_eq!(cost(file, &repaired), 0, "{text:?} is not repaired by {repaired:?}");
    }
}

/// The fewest deletions and insertions that turn one sequence into another.
fn edit_distance<A, B>(from: &[A], to: &[B], fits: impl Fn(&A, &B) -> bool) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for old in from {
        let mut next = vec![row[0] + 1];
        for (index, new) in to.iter().enumerate() {
            next.push(if fits(old, new) {
                row[index]
            } else {
                1 + row[index + 1].min(next[index])
            });
        }
        row = next;
    }
    row[to.len()]
}
