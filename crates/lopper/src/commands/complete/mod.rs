//! `lopper complete`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Complete equations into a convergent system
#[derive(Args)]
pub struct Complete {
    /// The file
    pub file: PathBuf,
}

pub fn complete(_args: &Complete, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
