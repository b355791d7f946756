//! The REPL, through a pipe and through a pseudo-terminal.

mod pipe;
#[cfg(unix)]
mod terminal;

use std::path::Path;
use std::process::Command;

use crate::binary;

/// The binary in `folder`, which is its state directory too.
fn lopper(folder: &Path) -> Command {
    let mut command = binary::command(folder, "");
    command.env("XDG_STATE_HOME", folder).env("TERM", "xterm").env_remove("NO_COLOR");
    command
}
