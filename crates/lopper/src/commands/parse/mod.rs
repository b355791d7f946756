//! `lopper parse`

use std::path::PathBuf;

use clap::Args;

use crate::console::Console;
use crate::failure::Failure;
use crate::job::Outcome;
use crate::settings::Settings;

/// Find the least wrong parse of a text
#[derive(Args)]
pub struct Parse {
    /// The file
    pub file: PathBuf,
}

pub fn parse(_args: &Parse, _settings: &Settings, _console: &Console) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
