//! `lopper run`

use std::io::{ErrorKind, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use lopper_language::Command;
use lopper_program::Query;
use lopper_rewrite::stuck_call;
use lopper_signature::{Builtin, as_bool};
use lopper_syntax::ast::CommandKind;
use serde_json::Value;

use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;

/// Print the normal form of each `eval`, and check each `assert`
#[derive(Args)]
#[command(after_help = "Example:\n  lopper run prelude -e 'map(abs, [-1, 2])'")]
pub struct Run {
    /// A .lop, .rec, .ari, .trs or .kif file, or the name of a bundled file
    pub file: PathBuf,
    /// Evaluate this term, and not the file's own commands; may be repeated
    #[arg(short, long = "eval", value_name = "TERM", allow_hyphen_values = true)]
    pub eval: Vec<String>,
}

pub fn run(job: &Job<'_>, terms: &[String]) -> Outcome {
    // Every term is read before any is evaluated, so that bad input prints no results.
    let queries = terms.iter().map(|term| job.document.query("-e", term, None));
    let queries = queries.collect::<Result<Vec<_>, _>>()?;
    let commands = if terms.is_empty() { job.document.commands() } else { &[] };
    if queries.is_empty() && commands.is_empty() && std::io::stderr().is_terminal() {
        job.console.message("note: the file has no `eval` or `assert`; give a term with -e\n");
    }
    perform(job, &queries, commands)
}

/// Prints the normal forms of `queries`, and then carries out `commands`.
pub fn perform(job: &Job<'_>, queries: &[Query], commands: &[Command]) -> Outcome {
    job.perform(|report| {
        let (mut results, mut failed) = (Vec::new(), 0);
        let mut eval = |query| -> Result<(), Failure> {
            let term = job.engine.unwrapped(job.evaluate(query)?);
            if job.settings.json {
                job.console.gather("results", &mut results, job.text(&term)?)
            } else {
                job.print(&term)?
            }
            Ok(())
        };
        let ended = queries.iter().try_for_each(&mut eval).and_then(|()| {
            commands.iter().try_for_each(|command| match command.kind {
                CommandKind::Eval => eval(&command.query),
                CommandKind::Assert => {
                    holds(job, command).map(|holds| failed += usize::from(!holds))
                }
            })
        });
        report.insert("results".into(), Value::Array(results));
        report.insert("failed_assertions".into(), failed.into());
        match ended {
            // A reader that has left does not undo a failure.
            Err(Failure::Output(error)) if failed > 0 && error.kind() == ErrorKind::BrokenPipe => {
                Ok(Status::Refuted)
            }
            ended => ended.map(|()| if failed == 0 { Status::Done } else { Status::Refuted }),
        }
    })
}

/// Checks an assertion, and reports it unless it holds.
fn holds(job: &Job<'_>, command: &Command) -> Result<bool, Failure> {
    let (printer, query) = (job.typesetter(), &command.query);
    let mut notes = Vec::new();
    let verdict = job.engine.unwrapped(job.evaluate(query)?);
    let message = match as_bool(&verdict) {
        Some(true) => return Ok(true),
        Some(false) => {
            if let Some((builtin, sides @ [_, _])) = query.expr.as_builtin()
                && builtin != Builtin::Apply
            {
                for (name, side) in ["left", "right"].into_iter().zip(sides) {
                    let value = job.evaluate(&Query { expr: side.clone(), ..query.clone() })?;
                    notes.push(format!("the {name} side is {}", printer.brief(&value)));
                }
            }
            "the assertion is false"
        }
        None => {
            let call = stuck_call(job.document.program().signature(), &verdict);
            notes.push(format!("it reduces to {}", printer.brief(&verdict)));
            let call = call.filter(|call| *call != verdict);
            notes.extend(call.map(|call| format!("it is stuck on {}", printer.brief(&call))));
            "the assertion is stuck"
        }
    };
    job.console.diagnose(&job.document.diagnostic(command, message, &notes));
    Ok(false)
}
