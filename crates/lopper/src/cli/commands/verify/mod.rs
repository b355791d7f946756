//! `lopper verify`

mod args;
mod json;
mod results;
mod text;

use lopper_driver::{Error, Verdict, verify};

pub use self::args::Verify;
use self::results::Results;
use super::replay::announce;
use crate::cli::failure::Outcome;
use crate::cli::job::Job;

pub fn verify(job: &Job<'_>, args: &Verify) -> Outcome {
    let (system, laws) = (args.system.as_deref(), args.laws.chosen()?);
    let has_algebra = laws.is_none();
    let request = verify::Verify { system, laws, cases: args.cases, seed: args.seed };
    job.perform(|report| {
        let verified = match job.workspace.verify(job.call(), request) {
            Err(error) if !matches!(error, Error::Limit(_)) => return Err(error.into()),
            verified => verified,
        };
        if has_algebra {
            announce(job)?;
        }
        match verified.as_ref().map(|found| Results { job, args, found }) {
            Ok(results) if job.settings.json => json::fill(&results, report)?,
            Ok(results) => text::print(&results)?,
            Err(_) => {}
        }
        let verdict = verified.as_ref().map_or(Verdict::Unknown, |found| found.verdict());
        job.state(report, "verdict", verdict.name())?;
        Ok(verified.map(|_| verdict.into())?)
    })
}
