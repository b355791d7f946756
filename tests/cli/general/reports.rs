//! `--stats` and `--profile`.

use insta::assert_snapshot;

use super::{json, transcript};

/// `text` with `#` for each number that has a fraction, since those are times and sizes.
fn without_measurements(text: &str) -> String {
    let mut masked = String::new();
    let is_numeric = |c: char| c.is_ascii_digit() || ".e-".contains(c);
    for piece in text.split_inclusive(|c| !is_numeric(c)) {
        let (word, end) = piece.split_at(piece.trim_end_matches(|c| !is_numeric(c)).len());
        let is_measured = word.parse::<f64>().is_ok() && word.parse::<i64>().is_err();
        masked.extend([if is_measured { "#" } else { word }, end]);
    }
    masked
}

#[test]
fn stats_and_profiles() {
    assert_snapshot!(without_measurements(&transcript(&[
        "run peano.lop -e 'fib(10)' --engine reference --stats",
        "run peano.lop -e 'fib(10)' --engine reference --memo all --profile",
        "run peano.lop -e 'fib(10)' --engine reference --profile --json",
        "solve tree.json --system alpha_beta --engine reference --profile",
        "trace sorting.lop '[2, 1]' --engine reference --profile --json",
        "run endless.lop -e 'spin(0)' --engine reference --max-steps 9 --stats",
    ])));
}

#[test]
fn compiled_code_counts_as_the_reference_does() {
    for engine in ["compiled", "eager", "reference"] {
        let line = format!("run peano.lop -e 'fib(20)' --memo off --engine {engine}");
        assert_eq!(json(&format!("{line} --stats"))["stats"]["rewrites"], 21891, "{engine}");
        let stats = &json(&format!("{line} --profile"))["stats"];
        assert_eq!(stats["functions"][0]["equations"], serde_json::json!([10946, 10945]));
    }
}

#[test]
fn every_command_gives_its_statistics_and_the_cause_of_a_stop() {
    let system = "(VAR x) (RULES f(f(x)) -> g(x))";
    for (line, input) in [
        ("run prelude -e 1", ""),
        ("solve game/nim", ""),
        ("perft game/nim --depth 1", ""),
        ("play game/nim --players random,random", ""),
        ("check -", ""),
        ("termination -", system),
        ("confluence -", system),
        ("complete -", system),
        ("convert - --to ari", system),
        ("parse - --text a", "S ::= NAME"),
        ("examples", ""),
    ] {
        let object = |flag| -> serde_json::Value {
            let ran = crate::binary::run(".", &format!("{line} --json {flag}"), input);
            serde_json::from_slice(&ran.stdout).unwrap_or_else(|_| panic!("{line} {flag}"))
        };
        let stats = &object("--stats")["stats"];
        assert!(stats["seconds"].is_f64() && stats["peak_memory_mib"].is_f64(), "{line}");
        if line.contains("game/nim") {
            assert!(object("--max-steps 1")["stopped"].is_string(), "{line}");
        }
    }
}

#[test]
fn a_flag_that_has_no_effect_gets_a_warning() {
    let ran = crate::binary::run(".", "termination - --algebra m3 --max-steps 1", "(RULES a -> b)");
    assert!(ran.status.success() && ran.stdout.starts_with(b"YES"));
    assert_eq!(
        String::from_utf8_lossy(&ran.stderr),
        "warning: --algebra has no effect on this command\n\
         warning: --max-steps has no effect on this command\n"
    );
}
