//! Runs a command for the library, so that the two cannot disagree.

use clap::Parser;
use lopper_limits::with_deep_stack;
use serde_json::Value;

use super::{Error, Program};
use crate::commands::{self, Command};
use crate::console::Console;
use crate::settings::Settings;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

impl Program {
    /// The JSON object that a command gives for this program.
    pub(super) fn report_of(&self, name: &str, flags: &[&str]) -> Result<Value, Error> {
        let words = [&[name, "program", "--json"], flags].concat();
        let Line { command, settings } = Line::try_parse_from(words).expect("the flags are ours");
        let console = Console::capturing(self.limits.start());
        let run = || commands::execute_on(&self.document, &command, &settings, &console);
        with_deep_stack(console.budget().limits().max_memory, run).map_err(Error::of)?;
        Ok(serde_json::from_slice(&console.into_output()).expect("a command prints one object"))
    }
}
