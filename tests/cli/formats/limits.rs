//! Input past a limit is refused, and within a cap on time and memory: those give status 3.

use std::process::Output;

use super::SAMPLES;

const CAPS: [&str; 4] = ["--max-memory", "256", "--timeout", "60"];

fn assert_refused(name: &str, ran: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.code() == Some(2) && message.contains(cause), "{name}: {message}");
    assert!(message.len() < 1000, "{name}: the message has {} bytes", message.len());
}

#[test]
fn a_file_of_more_than_64_mib() {
    let blanks = vec![b' '; (64 << 20) + 1];
    for sample in SAMPLES {
        assert_refused(sample.name, &sample.run_on("", &blanks, &CAPS), "the limit of 64 MiB");
    }
}

#[cfg(unix)]
#[test]
fn input_that_never_ends() {
    for sample in SAMPLES {
        let zeros = std::fs::File::open("/dev/zero").unwrap();
        let ran = sample.command("-".as_ref()).args(CAPS).stdin(zeros).output().unwrap();
        assert_refused(sample.name, &ran, "the limit of 64 MiB");
    }
}

#[test]
fn brackets_nested_too_deep() {
    const DEPTH: usize = 2_000_001;
    for (name, part, open, close, limit) in [
        ("lists.lop", "?x", "[", "]", "2000000"),
        ("half.rec", "s(s(s(s(d0))))", "s(", ")", "2000000"),
        ("tree.json", "7", "[", "]", "2000000"),
        ("double.ari", "(double x)", "(s ", ")", "10000"),
        ("add.trs", "add(x, y)", "s(", ")", "10000"),
        ("sticks.kif", "(left 4)", "(f ", ")", "500"),
    ] {
        let sample = SAMPLES.iter().find(|sample| sample.name == name).unwrap();
        let nested = [&open.repeat(DEPTH), part, &close.repeat(DEPTH)].concat();
        let text = sample.text().replacen(part, &nested, 1);
        assert_refused(name, &sample.run_on("", text.as_bytes(), &CAPS), limit);
    }
}
