//! The `lopper` command.

mod cli;
mod commands;
mod console;
mod failure;
mod job;
mod picture_file;
mod repl;
mod stats;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use lopper_limits::{Budget, with_deep_stack};

use crate::cli::{Cli, Command, Mode, Settings};
use crate::console::Console;
use crate::failure::Status;

fn main() -> ExitCode {
    let flags = Cli::command().get_matches();
    let Cli { mode, settings } = Cli::from_arg_matches(&flags).unwrap_or_else(|error| error.exit());
    let status = match mode {
        Some(Mode::Once(command)) => once(&command, &settings),
        Some(Mode::Repl { file }) => repl::run(file.as_deref(), &settings, &flags),
        None => repl::run(None, &settings, &flags),
    };
    lopper_heap::abandon();
    status.into()
}

fn once(command: &Command, settings: &Settings) -> Status {
    let budget = Budget::start(settings.limits());
    watchdog::start(&budget);
    let console = Console::new(budget.clone());
    let outcome = with_deep_stack(budget.limits().max_memory, || {
        commands::execute(command, settings, &console)
    });
    console.conclude(outcome)
}
