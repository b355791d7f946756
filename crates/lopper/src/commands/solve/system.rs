//! `solve --system`: executing the rules of a calculus.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::GameNames;
use lopper_pictures::GameRecorder;
use lopper_program::{Expr, Query};
use lopper_rewrite::{Clog, Stopped, Watch};
use lopper_solve::Ending;
use lopper_source::Format;

use super::args::Solve;
use super::payoffs::{self, root};
use crate::console::{Console, error_text};
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::picture_file::{PictureFile, conclude};
use crate::settings::Settings;

/// Leaves are the calls of `payoff`. Those of a JSON tree have numbers, which are worth keeping.
fn watch(document: &Document, names: &GameNames) -> Watch {
    Watch { function: names.payoff, record: document.format() == Format::JsonTree }
}

pub fn solve(
    document: &Document,
    name: &str,
    args: &Solve,
    settings: &Settings,
    console: &Console,
) -> Outcome {
    let names = document.game()?;
    let mut job = Job::new(document, settings, console, Some(watch(document, &names)));
    for valid in names.calculus.iter().flat_map(|calculus| calculus.valid()) {
        job.engine.vet_watched(valid);
    }
    let job = &job;
    let system = job.system(Some(name))?;
    let query = first_term(job.document, &names, args)?;
    let svg = PictureFile::check(args.svg.as_deref(), job.document)?;
    let (mut recorder, mut ended) = (None, None);
    let outcome = job.perform(|report| {
        payoffs::check_tree(job, &names)?;
        let start = job.start(&query).or_else(|limit| check_payoffs(job).and(Err(limit)))?;
        recorder = svg.as_ref().map(|_| GameRecorder::new(&job.engine, names, &start));
        let ending = &*ended.insert(match &mut recorder {
            Some(recorder) => {
                lopper_solve::solve_by(&job.engine, system, names.val, start, |it| recorder.run(it))
            }
            None => lopper_solve::solve(&job.engine, system, names.val, start),
        });
        check_payoffs(job)?;
        if let Ok(Ending::Value(value)) = ending {
            job.state(report, "value", job.text(value)?)?;
        }
        if job.settings.json || matches!(ending, Ok(Ending::Value(_))) {
            job.state(report, "steps", job.engine.stats().steps)?;
            job.state(report, "leaves", job.engine.watched_calls())?;
            if job.document.format() == Format::JsonTree {
                job.state(report, "visited", payoffs::numbers(&job.engine.watched_arguments()))?;
            }
        }
        let Ending::Stuck { term, clog, call } =
            ending.as_ref().map_err(|&stopped| job.stopped(stopped))?
        else {
            return Ok(Status::Done);
        };
        if job.settings.json {
            report.insert("stuck".into(), job.text(call.as_ref().unwrap_or(term))?);
        }
        job.console.message(&explain(job.document, term, clog.as_ref(), call.as_ref()));
        Ok(Status::Refuted)
    });
    check_payoffs(job)?;
    let (Some(file), Some(recorder), Some(ending)) = (svg, recorder, ended) else { return outcome };
    conclude(job.console, outcome, draw(job, &file, recorder, name, &ending))
}

/// A payoff that `valid` rejects has stopped the engine, and is to blame for that.
fn check_payoffs(job: &Job<'_>) -> Result<(), Failure> {
    match job.engine.rejected_call() {
        Some([position, value]) => Err(payoffs::invalid(job, position, value, "payoff")),
        None => Ok(()),
    }
}

fn draw(
    job: &Job<'_>,
    file: &PictureFile,
    recorder: GameRecorder<'_, '_>,
    system: &str,
    ending: &Result<Ending, Stopped>,
) -> Result<(), Failure> {
    const ADVICE: &str = "draw a part of the game with --from POSITION";
    let value = match ending {
        Ok(Ending::Value(value)) => Ok(value),
        Ok(Ending::Stuck { .. }) => Err("stuck, with no value".to_owned()),
        Err(stopped) => Err(stopped.limit.to_string()),
    };
    match recorder.finish(job.typesetter(), system, value) {
        Ok(picture) => file.save(job.console, &picture, ADVICE),
        Err(cause) => {
            let message = format!("the game is too large to draw: {cause}");
            Err(Failure::Usage(message, vec![format!("help: {ADVICE}")]))
        }
    }
}

fn first_term(document: &Document, names: &GameNames, args: &Solve) -> Result<Query, Failure> {
    let ty = &document.program().signature()[names.pos].result;
    if let Some(term) = &args.start {
        return Ok(document.query("--start", term, Some(ty))?);
    }
    let Query { expr, variables, .. } = root(document, names, args.from.as_deref())?;
    Ok(Query { expr: Expr::App(names.pos, [expr].into()), variables, ty: ty.clone() })
}

fn explain(document: &Document, term: &Term, clog: Option<&Clog>, call: Option<&Term>) -> String {
    let brief = |term| document.printer().brief(term);
    let message = match call {
        Some(call) => format!("the game has no value: it is stuck on {}", brief(call)),
        None => "the game has no value: no rule applies".into(),
    };
    let clog = clog.map(|clog| {
        format!(
            "note: rule `{}` clogs at {}",
            document.program()[clog.rule].name,
            brief(&clog.subterm)
        )
    });
    error_text(
        &message,
        clog.into_iter().chain([format!("note: the last term is {}", brief(term))]),
    )
}
