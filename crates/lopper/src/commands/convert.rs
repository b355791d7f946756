//! `lopper convert`

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::failure::Status;
use crate::job::{Job, Outcome};

/// Write a REC specification in another language
#[derive(Args)]
#[command(after_help = "Example:\n  lopper convert fibonacci.rec --to maude")]
pub struct Convert {
    /// A REC specification
    pub file: PathBuf,
    /// The language to write
    #[arg(long, value_name = "FORMAT")]
    pub to: Target,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Lop,
    Maude,
}

pub fn convert(job: &Job<'_>, args: &Convert) -> Outcome {
    let text = job.document.convert(match args.to {
        Target::Lop => lopper_syntax::Target::Lop,
        Target::Maude => lopper_syntax::Target::Maude,
    })?;
    job.perform(|report| {
        if job.settings.json {
            report.insert("text".into(), text.into());
        } else {
            { job.console }.write_all(text.as_bytes())?;
        }
        Ok(Status::Done)
    })
}
