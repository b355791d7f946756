//! `lopper verify` and `lopper discover`, and the rule files that go with them.

mod algebras;
mod discover;
mod generated;
mod hidden;
mod messages;
mod spine;
mod systems;

use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

use crate::binary;

/// A folder in which commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn output(&self, line: &str) -> Output {
        binary::run(&self.0, line, "")
    }

    /// The object that a command prints under `--json`, once its status has been checked.
    fn run(&self, line: &str) -> Value {
        let ran = self.output(&format!("{line} --json"));
        let object: Value = serde_json::from_slice(&ran.stdout)
            .unwrap_or_else(|_| panic!("{line}\n{}", String::from_utf8_lossy(&ran.stderr)));
        let status = match object["verdict"].as_str() {
            Some("refuted") => 1,
            Some("unknown") => 3,
            _ => 0,
        };
        assert_eq!(ran.status.code(), Some(status), "{line}\n{object:#}");
        object
    }

    /// The report on a system. If it is refuted, `explore` must reach both ends from the same file.
    fn verify(&self, file: &str, system: &str) -> Value {
        let report = self.run(&format!("verify {file} --system {system}"));
        assert_eq!(report["verdict"] == "refuted", report["counterexample"].is_string());
        if let Some(term) = report["counterexample"].as_str() {
            let graph = self.run(&format!("explore {file} '{term}' --system {system}"));
            let ends =
                [0, 1].map(|side| &list(&report["reductions"][side]).last().unwrap()["term"]);
            assert_ne!(ends[0], ends[1], "{report:#}");
            assert!(
                ends.iter().all(|end| list(&graph["normal_forms"]).contains(end)),
                "{report:#}"
            );
        }
        report
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The member of a list that has this name.
fn named<'a>(all: &'a Value, name: &str) -> &'a Value {
    list(all).iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {all:#}"))
}

/// An algebra whose operations are these terms in `a` and `b`, and which has more `declarations`.
fn algebra(value: &str, plus: &str, times: &str, declarations: &str) -> String {
    format!(
        "type Value = {value}
        fun plus(Value, Value) -> Value | plus(a, b) = {plus}
        fun times(Value, Value) -> Value | times(a, b) = {times}
        {declarations}\n"
    )
}

/// The declaration of a carrier, by a test of `v`.
fn valid(test: &str) -> String {
    format!("fun valid(Value) -> Bool | valid(v) = {test}")
}
