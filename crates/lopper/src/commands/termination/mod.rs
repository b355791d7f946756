//! `lopper termination`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Prove or refute termination
#[derive(Args)]
pub struct Termination {
    /// The file
    pub file: PathBuf,
}

pub fn termination(_args: &Termination, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
