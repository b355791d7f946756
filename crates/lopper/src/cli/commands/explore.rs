//! `lopper explore`

use std::path::PathBuf;

use clap::Args;
use lopper_driver::explore::GraphFormat;
use lopper_heap::Term;

use super::reduction::Reduction;
use crate::cli::failure::{Outcome, Status};
use crate::cli::job::Job;
use crate::cli::picture_file::{PictureFile, conclude};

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
    let reduction = args.read(job)?;
    let svg = PictureFile::check(svg.as_deref(), job.document)?;
    let dot = PictureFile::check(dot.as_deref(), job.document)?;
    svg.iter().zip(&dot).try_for_each(|(svg, dot)| svg.check_apart(dot))?;
    let files = svg.iter().map(|it| (it, GraphFormat::Svg));
    let files: Vec<_> = files.chain(dot.iter().map(|it| (it, GraphFormat::Dot))).collect();
    let wanted: Vec<_> =
        files.iter().map(|&(_, format)| (format, job.settings.spelling())).collect();
    let mut pictures = Vec::new();
    let outcome = job.perform(|report| {
        let (graph, ending) =
            job.console.salvage(job.workspace.explore(job.call(), &reduction, &wanted)?);
        pictures = graph.pictures;
        let texts =
            |terms: &[Term]| terms.iter().map(|term| job.text(term)).collect::<Result<Vec<_>, _>>();
        job.state(report, "states", graph.states)?;
        job.state(report, "edges", graph.edges)?;
        job.state(report, "normal_forms", texts(&graph.normal_forms)?)?;
        if job.settings.json || !graph.stuck.is_empty() {
            job.state(report, "stuck", texts(&graph.stuck)?)?;
        }
        job.state(report, "complete", ending.is_ok())?;
        ending.map(|()| Status::Done)
    });
    let saved = files.iter().zip(&pictures).try_for_each(|((file, format), picture)| {
        let advice = match format {
            GraphFormat::Svg => "start from a smaller term, or use --dot, which has room for more",
            GraphFormat::Dot => "start from a smaller term",
        };
        file.save(job.console, picture, advice)
    });
    conclude(job.console, outcome, saved)
}
