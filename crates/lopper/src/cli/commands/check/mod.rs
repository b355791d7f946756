//! `lopper check`

mod args;
mod replay;
mod reporter;

use serde_json::Value;

pub use self::args::Check;
use self::reporter::Reporter;
use super::replay::{announce, filled_names};
use crate::cli::failure::{Outcome, Status};
use crate::cli::job::Job;

pub fn check(job: &Job<'_>, args: &Check) -> Outcome {
    let questions = job.workspace.questions(args.request())?;
    job.perform(|report| {
        let (mut reporter, mut written) = (Reporter::new(job, args), announce(job));
        let examined = questions.examine(job.call(), |section| {
            if written.is_ok() {
                written = reporter.section(section);
            }
        })?;
        written?;
        let (examined, ending) = job.console.salvage(examined);
        job.state(report, "verdict", examined.verdict.name())?;
        if job.settings.json {
            report.insert("seed".into(), args.seed.into());
            report.insert("filled".into(), filled_names(job.document.agenda().filled).collect());
            report.insert("findings".into(), Value::Array(reporter.findings));
            report.insert("rules".into(), Value::Array(reporter.rules));
        }
        ending?;
        Ok(if examined.passes { Status::Done } else { examined.verdict.into() })
    })
}
