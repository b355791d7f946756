//! `lopper parse`, and the paper's game as a rule file. Commands run in `docs/examples/`, for its grammars.

use std::process::Output;

use serde_json::{Value, json};

use crate::binary;

const WRONG: &str = "if if if true then true else false then 10 else (1+(2+)+3)";

/// Runs the binary with the arguments in `line`, split as a shell would.
fn run(line: &str, input: &[u8]) -> Output {
    binary::run(binary::project("docs/examples"), line, input)
}

fn json_of(line: &str, input: &[u8]) -> Value {
    let ran = run(&format!("{line} --json"), input);
    assert!(ran.status.success(), "{line}\n{}", String::from_utf8_lossy(&ran.stderr));
    serde_json::from_slice(&ran.stdout).unwrap()
}

fn unmatched(text: &str, flags: &str) -> Value {
    json_of(&format!("parse expressions.bnf --cost unmatched --text '{text}' {flags}"), b"")
}

fn transcript(lines: &[&str]) -> String {
    let one = |line: &&str| {
        let ran = run(line, b"");
        let [results, messages] = [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it));
        format!("$ lopper {line}\n{results}{messages}? {}\n", ran.status.code().unwrap())
    };
    lines.iter().map(one).collect::<Vec<_>>().join("\n")
}

/// Texts, with what an independent implementation of the paper's game finds for each.
fn vectors() -> Vec<Value> {
    serde_json::from_str(include_str!("vectors.json")).unwrap()
}

#[test]
fn the_chart_gives_each_vector_its_value_and_its_parses() {
    for vector in vectors() {
        let text = vector["input"].as_str().unwrap();
        assert_eq!(unmatched(text, "")["cost"], vector["value"], "{text}");
        let parses = unmatched(text, "--all")["parses"].as_array().unwrap().len();
        assert_eq!(parses, vector["optimal_parses"], "{text}");
    }
}

#[test]
fn each_search_makes_the_calls_that_it_should() {
    let searches = [
        ("exhaustive", "--search exhaustive"),
        ("exhaustive_memo", "--search exhaustive --table"),
        ("first_minimal", "--search tropical"),
    ];
    for vector in vectors() {
        for (name, flags) in searches {
            let found = unmatched(vector["input"].as_str().unwrap(), flags);
            let wanted = [&vector["value"], &vector["calls"][name]];
            assert_eq!([&found["cost"], &found["calls"]], wanted, "{name} on {}", vector["input"]);
        }
    }
}

#[test]
fn the_rule_file_is_the_same_game() {
    for vector in vectors() {
        let from = format!("--from 'text({})'", vector["input"]);
        let solved = json_of(&format!("solve game/parsing --system base {from}"), b"");
        assert_eq!(solved["value"], vector["value"].to_string(), "{from}");
        // The base system takes two steps for each position but the root.
        assert_eq!(solved["steps"], 2 * vector["calls"]["exhaustive"].as_u64().unwrap() - 1);
    }
}

#[test]
fn the_papers_wrong_input_has_its_two_errors() {
    for flags in ["", "--search tropical"] {
        let found = unmatched(WRONG, flags);
        let errors = found["errors"].as_array().unwrap().iter();
        let places: Value = errors.map(|it| json!([it["column"], it["text"]])).collect();
        assert_eq!(places, json!([[7, "if true"], [55, ""]]));
    }
}

#[test]
fn places_count_lines_and_characters() {
    let found = json_of("parse json.bnf -", "\u{feff}[\r\n\t\"é\" \"ü\",\r\n1 ? ?]".as_bytes());
    let errors = found["errors"].as_array().unwrap().iter();
    let places: Value =
        errors.map(|it| json!([it["line"], it["column"], it["end_column"]])).collect();
    assert_eq!(places, json!([[2, 5, 5], [3, 3, 6]]));
    assert_eq!(found["repair"], "[\n\t\"é\", \"ü\",\n1 ]");
}

#[test]
fn a_grammar_with_carriage_returns_gets_the_text_as_it_was_written() {
    let cost = |text| {
        json_of(&format!("parse - --text '{text}'"), b"line = 1*%x61-7A CRLF")["cost"].clone()
    };
    assert_eq!([cost("ab\r\n"), cost("ab\n")], [0, 1]);
}

#[test]
fn a_deep_text_needs_no_stack() {
    let text = "[".repeat(20_000) + &"]".repeat(20_000);
    assert_eq!(json_of("parse json.bnf -", text.as_bytes())["cost"], 0);
    assert!(run("parse json.bnf -", text.as_bytes()).stdout.len() < 200 * text.len());
}

#[test]
fn a_search_heeds_the_time_while_no_layout_fits() {
    let text = "1 ".repeat(500);
    let flags = "--cost unmatched --search tropical --timeout 0.1 --json";
    let grammar = br#"S ::= A A A A A A A "x"  A ::= NUMBER"#;
    let ran = run(&format!("parse - --text '{text}' {flags}"), grammar);
    assert_eq!(ran.status.code(), Some(3));
    assert!(serde_json::from_slice::<Value>(&ran.stdout).unwrap()["stopped"].is_string());
}

#[test]
fn reports() {
    insta::assert_snapshot!(transcript(&[
        "parse expressions.bnf --text ''",
        "parse expressions.bnf --text '' --cost unmatched",
        "parse expressions.bnf --text 'let x 1 in x ? ? + 2'",
        "parse json.bnf --text '{\"a\"; 1}' --json",
        "parse json.bnf --text '\"a\": -1.5' --start Member",
        "parse expressions.bnf --text 1+2+3+4 --all --max-parses 2",
        "parse expressions.bnf --text 1+2+3 --all --search tropical --json",
        "parse version.abnf --text '1.2 3-al' --json",
        "parse calc.y --text '1 < 2 # why' --skip '#.*'",
        "parse json.bnf --text '[1\n2]'",
        "parse json.bnf --text '[[1 2} {3]' --all --max-steps 10 --json",
    ]));
}

#[test]
fn refusals() {
    insta::assert_snapshot!(transcript(&[
        "parse expressions.bnf",
        "parse expressions.bnf nowhere.txt",
        "parse nowhere.bnf --text 1",
        "parse - -",
        "parse json.bnf --text 1 --start Number",
        "parse json.bnf --text 1 --algebra min_max",
        "parse json.bnf --text [1,2] --max-steps 5 --json",
        "parse json.bnf --text [1,2] --max-steps 5 --search gathered",
    ]));
}
