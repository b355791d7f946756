//! The REPL, through a pipe and through a pseudo-terminal.
//!
//! After a change of wording, `INSTA_UPDATE=always cargo test --workspace --test repl` rewrites the
//! snapshots. Read the difference before you commit it.

#[path = "../binary.rs"]
mod binary;
mod pipe;
#[cfg(unix)]
mod terminal;

use std::path::Path;
use std::process::Command;

/// The binary in `folder`, which is its state directory too.
fn lopper(folder: &Path) -> Command {
    let mut command = binary::command(folder, "");
    command.env("XDG_STATE_HOME", folder).env("TERM", "xterm").env_remove("NO_COLOR");
    command
}
