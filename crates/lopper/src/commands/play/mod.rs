//! `lopper play`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Play a game
#[derive(Args)]
pub struct Play {
    /// The file
    pub file: PathBuf,
}

pub fn play(_args: &Play, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
