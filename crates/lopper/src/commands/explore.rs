//! `lopper explore`

use std::path::PathBuf;

use clap::Args;
use lopper_heap::Term;
use lopper_pictures::{GraphFormat, GraphRecorder};
use lopper_rewrite::Relation;

use super::reduction::Reduction;
use crate::failure::{Outcome, Status};
use crate::job::Job;
use crate::picture_file::{PictureFile, conclude};

/// Visit every term that a system can reach from a term
#[derive(Args)]
#[command(after_help = "Example:\n  lopper explore game/tree 'Pos(Node(P, [Leaf(3), Leaf(5)]))' \
                            --algebra min_max --system base")]
pub struct Explore {
    #[command(flatten)]
    pub reduction: Reduction,
    /// Draw the reduction graph
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Write the reduction graph in the language of Graphviz
    #[arg(long, value_name = "FILE")]
    pub dot: Option<PathBuf>,
}

pub fn explore(job: &Job<'_>, Explore { reduction: args, svg, dot }: &Explore) -> Outcome {
    let system = job.system(args.system.as_deref())?;
    let query = job.subject(system, |ty| job.document.query("TERM", &args.term, ty))?;
    let svg = PictureFile::check(svg.as_deref(), job.document)?;
    let dot = PictureFile::check(dot.as_deref(), job.document)?;
    svg.iter().zip(&dot).try_for_each(|(svg, dot)| svg.check_apart(dot))?;
    let files = [(&svg, GraphFormat::Svg), (&dot, GraphFormat::Dot)];
    let (mut recorders, mut found) = (Vec::new(), None);
    let outcome = job.perform(|report| {
        let start = job.start(&query)?;
        recorders.extend(files.into_iter().filter_map(|(file, format)| {
            Some((
                file.as_ref()?,
                format,
                GraphRecorder::new(job.document, job.typesetter(), format, &start),
            ))
        }));
        let relation = Relation::new(&job.engine, system, &query.ty);
        let graph = found.insert(relation.explore(&start, |source, rule, target, term| {
            recorders.iter_mut().for_each(|(.., it)| it.record(source, rule, target, term));
        }));
        // Verbatims stay wrapped, since `<|B|>` and `B` are two states.
        let texts =
            |terms: &[Term]| terms.iter().map(|term| job.text(term)).collect::<Result<Vec<_>, _>>();
        job.state(report, "states", graph.states)?;
        job.state(report, "edges", graph.edges)?;
        job.state(report, "normal_forms", texts(&graph.normal_forms)?)?;
        if job.settings.json || !graph.stuck.is_empty() {
            job.state(report, "stuck", texts(&graph.stuck)?)?;
        }
        job.state(report, "complete", graph.stopped.is_none())?;
        graph.stopped.map_or(Ok(Status::Done), |stopped| Err(job.stopped(stopped)))
    });
    let Some(found) = found else { return outcome };
    let saved = recorders.into_iter().try_for_each(|(file, format, recorder)| {
        let advice = match format {
            GraphFormat::Svg => "start from a smaller term, or use --dot, which has room for more",
            GraphFormat::Dot => "start from a smaller term",
        };
        let picture = recorder.finish(&job.document.program()[system].name, &found);
        file.save(job.console, &picture, advice)
    });
    conclude(job.console, outcome, saved)
}
