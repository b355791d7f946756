//! `lopper discover`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Find pruning rules
#[derive(Args)]
pub struct Discover {
    /// The file
    pub file: PathBuf,
}

pub fn discover(_args: &Discover, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
