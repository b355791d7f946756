//! Runs the `lopper` binary, for the tests of its commands.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub const LOPPER: &str = env!("CARGO_BIN_EXE_lopper");

/// A folder of the project, by its path from the root.
pub fn project(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder)
}

/// The binary in `folder`, with the arguments in `line` split as a shell would.
pub fn command(folder: impl AsRef<Path>, line: &str) -> Command {
    let mut command = Command::new(LOPPER);
    command.current_dir(folder).args(shlex::split(line).expect("the quotes match"));
    command
}

/// Runs that to its end, with `input` on its standard input.
pub fn run(folder: impl AsRef<Path>, line: &str, input: impl AsRef<[u8]>) -> Output {
    let mut command = command(folder, line);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A command may end before it has read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}
