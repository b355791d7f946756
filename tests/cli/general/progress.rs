//! What a long run shows on a terminal.

use std::process::Command;

use rexpect::session::{PtySession, spawn_command};

use crate::binary::LOPPER;

/// A shell script on a pseudo-terminal, in which `$0` is the binary.
fn terminal(script: &str) -> PtySession {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, LOPPER]).env("TERM", "xterm").env("NO_COLOR", "1");
    spawn_command(shell, Some(120_000)).unwrap()
}

#[test]
fn any_command_shows_progress_while_it_waits() {
    let commands = ["check -", "verify -", "termination -", "complete -", "parse - --text a"];
    let terminals = commands.map(|line| terminal(&format!("sleep 1000 | exec \"$0\" {line}")));
    for mut terminal in terminals {
        terminal.exp_regex(r"\d s, [\d.]+ MiB").unwrap();
        terminal.send_control('c').unwrap();
    }
}

#[test]
fn progress_leaves_a_prompt_and_a_typed_file_alone() {
    for (line, typed) in [("play game/nim", "quit\n"), ("run -", "eval 1\n\x04")] {
        let mut terminal = terminal(&format!("exec \"$0\" {line}"));
        std::thread::sleep(std::time::Duration::from_millis(1500));
        terminal.send(typed).and_then(|_| terminal.flush()).unwrap();
        let shown = terminal.exp_eof().unwrap();
        assert!(!shown.contains("MiB") && !shown.contains("error"), "{line}\n{shown}");
    }
}
