//! `lopper run`

use std::io::{ErrorKind, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use lopper_driver::run::{Query, Ran};
use lopper_language::Command;
use serde_json::Value;

use crate::cli::failure::{Failure, Outcome, Status};
use crate::cli::job::Job;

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
        let ended = job.workspace.run(job.call(), queries, commands, |ran| {
            let brief = |term| job.typesetter().brief(term);
            let (command, cause, notes) = match &ran {
                Ran::Value { term, .. } if job.settings.json => {
                    job.console.gather("results", &mut results, job.text(term)?);
                    return Ok(());
                }
                Ran::Value { term, .. } => return Ok(job.print(term)?),
                Ran::False(command, sides) => {
                    let sides = ["left", "right"].into_iter().zip(sides.iter().flatten());
                    let notes = sides.map(|(name, it)| format!("the {name} side is {}", brief(it)));
                    (command, "the assertion is false", Vec::from_iter(notes))
                }
                Ran::Stuck(command, term, call) => {
                    let mut notes = vec![format!("it reduces to {}", brief(term))];
                    notes.extend(call.iter().map(|call| format!("it is stuck on {}", brief(call))));
                    (command, "the assertion is stuck", notes)
                }
            };
            job.console.diagnose(&job.document.diagnostic(command, cause, &notes));
            failed += 1;
            Ok(())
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
