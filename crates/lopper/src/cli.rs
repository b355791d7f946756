//! The commands and their flags.

use std::io::Write;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::commands::{Command, Tool};
use crate::console::Console;
use crate::failure::Status;
use crate::job::Outcome;
use crate::settings::Settings;

const AFTER_HELP: &str = "\
A file may be the name of a bundled one, which `lopper examples` lists, or - for standard input.

Exit status: 0 done; 1 an assertion failed, a property was refuted or the result is stuck;
2 bad input or usage; 3 a limit stopped the run.

Example:
  lopper solve game/tic_tac_toe --system alpha_beta";

/// A typed term-rewriting engine: write the rules once, then run, step and check them.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub mode: Option<Mode>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Mode {
    /// Evaluate, step and question terms at a prompt; what `lopper` alone does
    #[command(after_help = "Example:\n  lopper repl game/tic_tac_toe")]
    Repl {
        /// A .lop file, a REC specification, a JSON tree, or the name of a bundled file
        file: Option<PathBuf>,
    },
    #[command(flatten)]
    Once(Box<Command>),
    #[command(flatten)]
    Tool(Box<Tool>),
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  lopper completions bash")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// Prints the completion script for `shell`.
pub fn completions(shell: Shell, mut console: &Console) -> Outcome {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lopper", &mut script);
    console.write_all(&script)?;
    Ok(Status::Done)
}
