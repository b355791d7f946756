//! One module for each command.

mod check;
mod convert;
mod explore;
mod run;
mod solve;
mod trace;

use std::path::Path;

use lopper_syntax::Document;

pub use self::check::Check;
pub use self::run::perform;
use crate::cli::{Command, Settings};
use crate::console::Console;
use crate::job::{Job, Outcome};

/// Loads a command's file, and carries the command out.
pub fn execute(command: &Command, settings: &Settings, console: &Console) -> Outcome {
    let fill = matches!(command, Command::Check(_));
    let document =
        lopper_syntax::load(file(command), &lopper_syntax::Options { fill, ..settings.reading() })?;
    console.diagnose(document.warnings());
    let outcome = execute_on(&document, command, settings, console);
    // The process is about to end, and a large program takes time to free.
    std::mem::forget(document);
    outcome
}

fn file(command: &Command) -> &Path {
    match command {
        Command::Run(args) => &args.file,
        Command::Trace(args) => &args.reduction.file,
        Command::Explore(args) => &args.reduction.file,
        Command::Solve(args) => &args.game,
        Command::Check(args) => &args.file,
        Command::Convert(args) => &args.file,
    }
}

/// Carries a command out on a document that is loaded already. The command's file is not read.
pub fn execute_on(
    document: &Document,
    command: &Command,
    settings: &Settings,
    console: &Console,
) -> Outcome {
    let job = |watch| Job::new(document, settings, console, watch);
    match command {
        Command::Run(args) => run::run(&job(None), &args.eval),
        Command::Trace(args) => trace::trace(&job(None), args),
        Command::Explore(args) => explore::explore(&job(None), args),
        Command::Solve(args) => solve::solve(&job(Some(solve::watch(document)?)), args),
        Command::Check(args) => check::check(&job(None), args),
        Command::Convert(args) => convert::convert(&job(None), args.to),
    }
}
