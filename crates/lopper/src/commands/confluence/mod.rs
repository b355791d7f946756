//! `lopper confluence`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Prove or refute confluence
#[derive(Args)]
pub struct Confluence {
    /// The file
    pub file: PathBuf,
}

pub fn confluence(_args: &Confluence, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
