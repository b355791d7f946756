//! The `lopper` command.

mod cli;
mod commands;
mod console;
mod failure;
mod job;
mod picture_file;
mod repl;
mod settings;
mod stats;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use lopper_limits::{Budget, with_deep_stack};

use crate::cli::{Cli, Mode};
use crate::console::Console;
use crate::failure::Status;
use crate::job::Outcome;
use crate::settings::Settings;

fn main() -> ExitCode {
    let flags = Cli::command().get_matches();
    let Cli { mode, settings } = Cli::from_arg_matches(&flags).unwrap_or_else(|error| error.exit());
    let status = match mode {
        Some(Mode::Once(command)) => {
            once(&settings, |console| commands::execute(&command, &settings, console))
        }
        Some(Mode::Tool(tool)) => once(&settings, |console| tool.execute(&settings, console)),
        Some(Mode::Completions { shell }) => {
            once(&settings, |console| cli::completions(shell, console))
        }
        Some(Mode::Repl { file }) => repl::run(file.as_deref(), &settings, &flags),
        None => repl::run(None, &settings, &flags),
    };
    lopper_heap::abandon();
    status.into()
}

fn once(settings: &Settings, command: impl FnOnce(&Console) -> Outcome) -> Status {
    let budget = Budget::start(settings.limits());
    watchdog::start(&budget);
    let console = Console::new(budget.clone());
    let outcome = with_deep_stack(budget.limits().max_memory, || command(&console));
    console.conclude(outcome)
}
