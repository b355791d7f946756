//! `lopper verify`

use std::path::PathBuf;

use clap::Args;

use crate::failure::Failure;
use crate::job::{Job, Outcome};

/// Say which pruning is sound for an algebra
#[derive(Args)]
pub struct Verify {
    /// The file
    pub file: PathBuf,
}

pub fn verify(_job: &Job<'_>, _args: &Verify) -> Outcome {
    Err(Failure::Usage("not built yet".into(), Vec::new()))
}
