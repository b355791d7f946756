//! `solve --system`: executing the rules of a calculus.

use lopper_driver::games::{Execute, Executed, Reduced, SMALLER_PICTURE};

use super::args::Solve;
use super::facts;
use crate::cli::failure::{Outcome, Status};
use crate::cli::job::Job;
use crate::cli::picture_file::{PictureFile, conclude};

pub fn solve(job: &Job<'_>, system: &str, args: &Solve) -> Outcome {
    let svg = PictureFile::check(args.svg.as_deref(), job.document)?;
    let (from, start) = (args.from.as_deref(), args.start.as_deref());
    let picture = svg.as_ref().map(|_| job.settings.spelling());
    let mut drawn = None;
    let outcome = facts::perform(job, |report| {
        let executed =
            job.workspace.execute(job.call(), Execute { system, from, start, picture })?;
        let (Executed { reduced, picture }, ending) = job.console.salvage(executed);
        let Reduced { value, steps, leaves, visited } = reduced;
        drawn = picture;
        if let Some(value) = &value {
            job.state(report, "value", job.text(value)?)?;
        }
        if job.settings.json || value.is_some() {
            job.state(report, "steps", steps)?;
            job.state(report, "leaves", leaves)?;
            visited.map_or(Ok(()), |visited| job.state(report, "visited", visited))?;
        }
        ending.map(|()| Status::Done)
    });
    let Some((file, picture)) = svg.zip(drawn) else { return outcome };
    let saved =
        picture.map_err(Into::into).and_then(|it| file.save(job.console, &it, SMALLER_PICTURE));
    conclude(job.console, outcome, saved)
}
