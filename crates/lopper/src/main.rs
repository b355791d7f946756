//! The `lopper` command.

mod cli;
mod commands;
mod console;
mod failure;
mod job;
mod picture_file;
mod stats;
mod watchdog;

use std::process::ExitCode;

use clap::Parser;
use lopper_limits::{Budget, with_deep_stack};

use crate::cli::Cli;
use crate::console::Console;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let budget = Budget::start(cli.settings.limits());
    watchdog::start(&budget);
    let console = Console::new(budget.clone());
    let outcome = with_deep_stack(budget.limits().max_memory, || {
        commands::execute(&cli.command, &cli.settings, &console)
    });
    let status = console.conclude(outcome);
    lopper_heap::abandon();
    status.into()
}
