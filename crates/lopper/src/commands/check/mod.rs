//! `lopper check`

mod args;
mod examine;
mod replay;
mod reporter;

use lopper_check::Verdict;
use serde_json::Value;

pub use self::args::Check;
pub use self::examine::{Questions, subject_name};
use self::reporter::Reporter;
use super::replay::{announce, filled_names};
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;

pub fn check(job: &Job<'_>, args: &Check) -> Outcome {
    let questions = Questions::choose(job.document, args)?;
    job.perform(|report| {
        let (mut reporter, mut written) = (Reporter::new(job, args), announce(job));
        let (options, budget) = (job.settings.evaluation(), job.console.budget());
        let examined = questions.examine(options, budget, |section| {
            if written.is_ok() {
                written = reporter.section(section);
            }
        })?;
        written?;
        job.state(report, "verdict", examined.verdict.name())?;
        if job.settings.json {
            report.insert("seed".into(), args.seed.into());
            report.insert("filled".into(), filled_names(job.document.agenda().filled).collect());
            report.insert("findings".into(), Value::Array(reporter.findings));
            report.insert("rules".into(), Value::Array(reporter.rules));
        }
        examined.stopped.map_or(Ok(()), |limit| Err(Failure::Limit(limit, None)))?;
        Ok(match examined.verdict {
            Verdict::Unknown if !examined.is_open => Status::Done,
            verdict => verdict.into(),
        })
    })
}
