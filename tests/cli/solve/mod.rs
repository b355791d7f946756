//! `lopper solve`, as its users meet it. Commands run in `files/`.

mod agreement;
mod messages;
mod proofs;
mod scale;
mod vectors;

use std::process::Output;

use serde_json::Value;

use crate::binary;

fn run(line: &str) -> Output {
    binary::run(binary::project("tests/cli/solve/files"), &format!("solve {line}"), "")
}

/// Each command with its output, its messages after `! `, and its status.
fn transcript(lines: &[&str]) -> String {
    let one = |line: &&str| {
        let Output { status, stdout, stderr } = run(line);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let messages: String =
            stderr.lines().map(|it| format!("! {it}").trim_end().to_owned() + "\n").collect();
        format!("$ lopper solve {line}\n{stdout}{messages}? {}\n", status.code().unwrap())
    };
    lines.iter().map(one).collect::<Vec<_>>().join("\n")
}

/// The object that a command prints under `--json`. It must end with `status`.
fn report(line: &str, status: i32) -> Value {
    let ran = run(&format!("{line} --json"));
    assert_eq!(ran.status.code(), Some(status), "{line}\n{}", String::from_utf8_lossy(&ran.stderr));
    serde_json::from_slice(&ran.stdout).unwrap()
}

/// A file that lasts as long as the result does.
fn scratch(suffix: &str, text: &str) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::with_suffix(suffix).unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    path
}
