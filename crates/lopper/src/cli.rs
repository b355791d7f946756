//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::commands::{Command, Tool};
use crate::settings::Settings;

const STATUSES: &str = "Exit status: 0 done; 1 an assertion failed or the result is stuck; \
                        2 bad input or usage; 3 a limit stopped the run.";

/// A typed term-rewriting engine: write the rules once, then run, step and check them.
#[derive(Parser)]
#[command(version, after_help = STATUSES)]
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
}
