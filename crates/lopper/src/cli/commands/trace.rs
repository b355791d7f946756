//! `lopper trace`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use lopper_driver::reduction;
use serde_json::{Value, json};

use super::reduction::{Order, Reduction, note_clog};
use crate::cli::failure::{Failure, Outcome, Status};
use crate::cli::job::Job;
use crate::cli::picture_file::{PictureFile, conclude};

/// Print each step that a system takes from a term
#[derive(Args)]
#[command(after_help = "Example:\n  lopper trace game/tree 'Pos(Node(P, [Leaf(3), Leaf(5)]))' \
                            --algebra min_max --system base")]
pub struct Trace {
    #[command(flatten)]
    pub reduction: Reduction,
    #[command(flatten)]
    pub order: Order,
    /// Write a page that steps back and forth through the reduction
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

pub fn trace(job: &Job<'_>, Trace { reduction: args, order, html }: &Trace) -> Outcome {
    let (strategy, program) = (order.strategy()?, job.document.program());
    let (reduction, mut page) = (&args.read(job)?, None);
    let rules = program.rules_of(reduction.system).into_iter();
    let width = rules.map(|rule| program[rule].name.chars().count()).max().unwrap_or(0);
    let html = PictureFile::check(html.as_deref(), job.document)?;
    let spelling = html.as_ref().map(|_| job.settings.spelling());
    let mut is_stuck = false;
    let outcome = job.perform(|report| {
        let (request, mut steps) =
            (reduction::Trace { reduction, strategy, page: spelling }, vec![]);
        let traced = job.workspace.trace(job.call(), request, |rule, term| {
            match (rule.map(|rule| &program[rule].name), job.settings.json) {
                (None, true) => job.state(report, "start", job.text(term)?)?,
                (None, false) => {}
                (Some(rule), true) => {
                    let step = json!({ "rule": rule, "term": job.text(term)? });
                    job.console.gather("steps", &mut steps, step);
                }
                (Some(rule), false) => {
                    write!({ job.console }, "{rule:width$}  ")?;
                    job.print(term)?;
                }
            }
            Ok::<_, Failure>(())
        });
        page = traced.page;
        report.insert("steps".into(), Value::Array(steps));
        report.insert("complete".into(), traced.ending.is_ok().into());
        let clog = traced.ending?.clog;
        is_stuck = clog.is_some();
        report.insert("stuck".into(), is_stuck.into());
        clog.iter().for_each(|clog| note_clog(job, clog));
        Ok(Status::Done)
    });
    let Some((file, page)) = html.zip(page) else { return outcome };
    let picture = page.finish(&match outcome.as_ref().map_err(Failure::limit) {
        Ok(_) => if is_stuck { "stuck" } else { "normal form" }.into(),
        Err(Some(reached)) => reached.limit.to_string(),
        Err(None) => "cut short: the output was closed".into(),
    });
    let saved = file.save(job.console, &picture, "to see later steps, trace from a later term");
    conclude(job.console, outcome, saved)
}
