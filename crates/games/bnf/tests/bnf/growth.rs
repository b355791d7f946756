//! How the chart's work grows with the text, counted in its steps.

use lopper_bnf::{Measure, Wanted, parse};
use lopper_limits::{Budget, Limit, Limits};

use crate::{EXPRESSIONS, JSON, ONE, read, with_problem};

/// The cost, and the steps for each token.
fn effort(grammar: &str, text: &str, measure: Measure) -> (u32, u64) {
    with_problem(&read(grammar), text, (measure, Wanted::One), |problem| {
        let found = parse(problem, &Budget::default()).unwrap();
        (found.optimum.unwrap().cost, found.steps / problem.tokens.len() as u64)
    })
}

fn records(count: usize) -> String {
    format!("[{}]", vec![r#"{"id": 12, "tags": ["a", "b"], "ok": true}"#; count].join(", "))
}

#[test]
fn valid_texts_take_linear_work() {
    let right_recursive = r#"L ::= I | I "," L   I ::= NUMBER | "(" L ")""#;
    let cases = [
        (JSON, records(200)),
        (JSON, "[".repeat(2000) + &"]".repeat(2000)),
        (right_recursive, vec!["1"; 2000].join(",")),
        (EXPRESSIONS, vec!["1"; 2000].join("+")),
        ("E ::= E '+' E | E '^' E | NUMBER\n%left '+'\n%right '^'", "1^1^1+".repeat(500) + "1"),
        ("list = \"[\" *( 1*DIGIT \",\" ) \"]\"", format!("[{}]", "123,".repeat(1000))),
    ];
    for (grammar, text) in &cases {
        for measure in [Measure::Edits, Measure::Unmatched] {
            let (cost, steps) = effort(grammar, text, measure);
            assert!(cost == 0 && steps < 20, "cost {cost}, {steps} steps a token: {}", &text[..9]);
        }
    }
}

#[test]
fn so_do_texts_with_many_local_errors() {
    let text = records(200).replace(r#""a","#, r#""a""#).replace("true", "true,");
    let (cost, steps) = effort(JSON, &text, Measure::Edits);
    assert!(cost == 400 && steps < 20, "cost {cost}, {steps} steps a token");
}

#[test]
fn three_stray_brackets_are_found_in_500_tokens() {
    let (cost, steps) = effort(JSON, &records(28).replacen(": [", ": [[", 3), Measure::Edits);
    assert!(cost == 3 && steps < 500, "cost {cost}, {steps} steps a token");
}

#[test]
fn hundreds_of_missing_brackets_are_found_and_known_to_be_the_fewest() {
    let blocks = "P ::= F*  F ::= 'fn' B  B ::= '{' S* '}'  S ::= NAME ';' | 'if' NAME B";
    let (cost, steps) = effort(
        blocks,
        &"fn { a; if b { if c { if d { if e { if f { g; fn { if h { ".repeat(60),
        Measure::Edits,
    );
    assert!(cost == 480 && steps < 500, "cost {cost}, {steps} steps a token");
}

#[test]
fn a_limit_leaves_the_best_parse_so_far() {
    let budget = Budget::start(Limits { max_steps: Some(10), ..Limits::default() });
    let found = with_problem(&read(JSON), &records(2).replace('}', ""), ONE, |it| {
        parse(it, &budget).unwrap()
    });
    let stopped = found.stopped.unwrap();
    assert_eq!(
        (stopped.limit, stopped.lower_bound, found.optimum.unwrap().cost),
        (Limit::Steps(10), 2, 2)
    );
}
