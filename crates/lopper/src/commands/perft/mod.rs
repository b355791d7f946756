//! `lopper perft`

use std::path::PathBuf;

use clap::Args;

use crate::failure::Failure;
use crate::job::{Job, Outcome};

/// Count a game's move sequences of each length
#[derive(Args)]
pub struct Perft {
    /// The file
    pub file: PathBuf,
}

pub fn perft(_job: &Job<'_>, _args: &Perft) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
