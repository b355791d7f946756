//! `lopper convert`

use std::io::Write;

use crate::cli::Target;
use crate::failure::Status;
use crate::job::{Job, Outcome};

pub fn convert(job: &Job<'_>, to: Target) -> Outcome {
    let text = job.document.convert(match to {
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
