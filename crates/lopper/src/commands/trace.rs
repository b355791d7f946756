//! `lopper trace`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use lopper_pictures::TraceRecorder;
use lopper_rewrite::{Chooser, Reducer, Relation, stuck_call};
use serde_json::{Value, json};

use super::reduction::{Order, Reduction};
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::picture_file::{PictureFile, conclude};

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
    let chooser = Chooser::new(order.strategy()?);
    let (program, printer) = (job.document.program(), job.typesetter());
    let system = job.system(args.system.as_deref())?;
    let query = job.subject(system, |ty| job.document.query("TERM", &args.term, ty))?;
    let names = program.rules_of(system).into_iter().map(|rule| program[rule].name.chars().count());
    let width = names.max().unwrap_or(0);
    let html = PictureFile::check(html.as_deref(), job.document)?;
    let (mut recorder, mut ending) = (None, "normal form".to_owned());
    let outcome = job.perform(|report| {
        let start = job.start(&query)?;
        recorder = html.as_ref().map(|_| TraceRecorder::new(job.document, printer, &start));
        if job.settings.json {
            report.insert("start".into(), job.text(&start)?);
        }
        let relation = Relation::new(&job.engine, system, &query.ty);
        let (mut stepper, mut steps) = (Reducer::new(&relation, start, chooser), Vec::new());
        let mut take_all = || -> Result<(), Failure> {
            while let Some(rule) = stepper.step().map_err(|stopped| job.stopped(stopped))? {
                if let Some(recorder) = &mut recorder {
                    recorder.record(rule, &stepper);
                }
                let rule = &program[rule].name;
                if job.settings.json {
                    let step = json!({ "rule": rule, "term": job.text(stepper.term())? });
                    job.console.gather("steps", &mut steps, step);
                } else {
                    write!({ job.console }, "{rule:width$}  ")?;
                    job.print(stepper.term())?;
                }
            }
            Ok(())
        };
        let ended = take_all();
        report.insert("steps".into(), Value::Array(steps));
        report.insert("complete".into(), ended.is_ok().into());
        ended?;

        let survey = relation.survey(stepper.term()).map_err(|stopped| job.stopped(stopped))?;
        report.insert("stuck".into(), (!survey.clogs.is_empty()).into());
        if let Some(clog) = survey.clogs.first() {
            ending = "stuck".into();
            let call = stuck_call(program.signature(), &clog.blocker)
                .unwrap_or_else(|| clog.blocker.clone());
            let (rule, call) = (&program[clog.rule].name, printer.brief(&call));
            job.console
                .message(&format!("note: the last term is stuck: rule `{rule}` clogs on {call}\n"));
        }
        Ok(Status::Done)
    });
    let (Some(file), Some(recorder)) = (html, recorder) else { return outcome };
    let ending = match &outcome {
        Ok(_) => ending,
        Err(Failure::Limit(limit, _)) => limit.to_string(),
        Err(_) => "cut short: the output was closed".into(),
    };
    let picture = recorder.finish(&program[system].name, &ending);
    let saved = file.save(job.console, &picture, "to see later steps, trace from a later term");
    conclude(job.console, outcome, saved)
}
