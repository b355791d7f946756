//! `lopper solve`

use lopper_game::Ending;
use lopper_heap::Term;
use lopper_program::{Expr, Query};
use lopper_rewrite::{Clog, Watch};
use lopper_syntax::{Document, Format, GameNames};

use crate::cli::Solve;
use crate::console::error_text;
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome};

/// Leaves are the calls of `payoff`. Those of a JSON tree have numbers, which are worth keeping.
pub fn watch(document: &Document) -> Result<Watch, Failure> {
    Ok(Watch { function: document.game()?.payoff, record: document.format() == Format::JsonTree })
}

pub fn solve(job: &Job<'_>, args: &Solve) -> Outcome {
    let names = job.document.game()?;
    let system = job.system(Some(&args.system))?;
    let query = first_term(job.document, &names, args)?;
    job.perform(|report| {
        let ending = lopper_game::solve(&job.engine, system, names.val, job.start(&query)?);
        if let Ok(Ending::Value(value)) = &ending {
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
        let Ending::Stuck { term, clog, call } = ending.map_err(|stopped| job.stopped(stopped))?
        else {
            return Ok(Status::Done);
        };
        if job.settings.json {
            report.insert("stuck".into(), job.text(call.as_ref().unwrap_or(&term))?);
        }
        job.console.message(&explain(job.document, &term, clog.as_ref(), call.as_ref()));
        Ok(Status::Refuted)
    })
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
