//! How the chart's work grows with the text, counted in its steps.

use lopper_bnf::{Measure, Wanted, parse};
use lopper_limits::{Budget, Limit, Limits};

use crate::{EXPRESSIONS, JSON, read, with_problem};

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
fn a_limit_stops_it() {
    let budget = Budget::start(Limits { max_steps: Some(10), ..Limits::default() });
    let stopped =
        with_problem(&read(JSON), &records(2), (Measure::Edits, Wanted::One), |problem| {
            parse(problem, &budget).unwrap_err()
        });
    assert_eq!(stopped, Limit::Steps(10));
}
