//! `lopper solve`

use std::path::PathBuf;

use clap::Args;
use lopper_game::Ending;
use lopper_heap::Term;
use lopper_pictures::GameRecorder;
use lopper_program::{Expr, Query};
use lopper_rewrite::{Clog, Stopped, Watch};
use lopper_syntax::{Document, Format, GameNames};

use crate::console::{Console, error_text};
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome};
use crate::picture_file::{PictureFile, conclude};
use crate::settings::Settings;

/// Evaluate a game by executing the rules of a system
#[derive(Args)]
#[command(after_help = "Example:\n  lopper solve game/tic_tac_toe --system alpha_beta")]
pub struct Solve {
    /// A .lop file, a JSON tree, or the name of a bundled game
    pub game: PathBuf,
    /// The system: base, tropical, alpha_beta, or one of your own
    #[arg(long)]
    pub system: String,
    /// Start from this position, in place of start()
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true, conflicts_with = "start")]
    pub from: Option<String>,
    /// Start from this term, in place of Pos(start())
    #[arg(long, value_name = "TERM")]
    pub start: Option<String>,
    /// Draw the game tree, with its values, its best line and what was pruned
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
}

/// Leaves are the calls of `payoff`. Those of a JSON tree have numbers, which are worth keeping.
fn watch(document: &Document) -> Result<Watch, Failure> {
    Ok(Watch { function: document.game()?.payoff, record: document.format() == Format::JsonTree })
}

pub fn solve(document: &Document, args: &Solve, settings: &Settings, console: &Console) -> Outcome {
    let job = &Job::new(document, settings, console, Some(watch(document)?));
    let names = job.document.game()?;
    let system = job.system(Some(&args.system))?;
    let query = first_term(job.document, &names, args)?;
    let svg = PictureFile::check(args.svg.as_deref(), &args.game)?;
    let (mut recorder, mut ended) = (None, None);
    let outcome = job.perform(|report| {
        let start = job.start(&query)?;
        recorder = svg.as_ref().map(|_| GameRecorder::new(&job.engine, names, &start));
        let ending = &*ended.insert(match &mut recorder {
            Some(recorder) => {
                lopper_game::solve_by(&job.engine, system, names.val, start, |it| recorder.run(it))
            }
            None => lopper_game::solve(&job.engine, system, names.val, start),
        });
        if let Ok(Ending::Value(value)) = ending {
            job.state(report, "value", job.text(value)?)?;
        }
        if job.settings.json || matches!(ending, Ok(Ending::Value(_))) {
            job.state(report, "steps", job.engine.stats().steps)?;
            job.state(report, "leaves", job.engine.watched_calls())?;
            if job.document.format() == Format::JsonTree {
                let number =
                    |leaf: &Term| leaf.args().next().filter(|_| !leaf.is_opaque())?.as_small_int();
                let visited: Vec<i64> =
                    job.engine.watched_arguments().iter().filter_map(number).collect();
                job.state(report, "visited", visited)?;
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
    let (Some(file), Some(recorder), Some(ending)) = (svg, recorder, ended) else { return outcome };
    conclude(job.console, outcome, draw(job, &file, recorder, &args.system, &ending))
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
    match recorder.finish(job.document.printer(), system, value) {
        Ok(picture) => file.save(job.console, &picture, ADVICE),
        Err(cause) => {
            let message = format!("the game is too large to draw: {cause}");
            Err(Failure::Usage(message, vec![format!("help: {ADVICE}")]))
        }
    }
}

fn first_term(document: &Document, names: &GameNames, args: &Solve) -> Result<Query, Failure> {
    let pos = &document.program().signature()[names.pos];
    let (position, variables) = match (&args.start, &args.from, names.start) {
        (Some(term), ..) => return Ok(document.query("--start", term, Some(&pos.result))?),
        (None, Some(position), _) => {
            let query = document.query("--from", position, Some(&pos.params[0]))?;
            (query.expr, query.variables)
        }
        (None, None, Some(start)) => (Expr::App(start, [].into()), 0),
        (None, None, None) => {
            let cure = "help: define `fun start() -> Position`, or give a position with --from";
            return Err(Failure::Usage("the game has no first position".into(), vec![cure.into()]));
        }
    };
    Ok(Query { expr: Expr::App(names.pos, [position].into()), variables, ty: pos.result.clone() })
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
