//! `lopper explore`

use lopper_heap::Term;
use lopper_rewrite::Relation;

use crate::cli::Reduction;
use crate::failure::Status;
use crate::job::{Job, Outcome};

pub fn explore(job: &Job<'_>, args: &Reduction) -> Outcome {
    let system = job.system(args.system.as_deref())?;
    let query = job.document.query("TERM", &args.term, None)?;
    job.perform(|report| {
        let start = job.start(&query)?;
        let graph = Relation::new(&job.engine, system, &query.ty).explore(&start, |_, _, _, _| {});
        let texts = |terms: Vec<Term>| {
            terms
                .into_iter()
                .map(|term| job.text(&job.engine.unwrapped(term)))
                .collect::<Result<Vec<_>, _>>()
        };
        job.state(report, "states", graph.states)?;
        job.state(report, "edges", graph.edges)?;
        job.state(report, "normal_forms", texts(graph.normal_forms)?)?;
        if job.settings.json || !graph.stuck.is_empty() {
            job.state(report, "stuck", texts(graph.stuck)?)?;
        }
        job.state(report, "complete", graph.stopped.is_none())?;
        graph.stopped.map_or(Ok(Status::Done), |stopped| Err(job.stopped(stopped)))
    })
}
