//! `lopper complete`

use std::path::{Path, PathBuf};

use clap::Args;
use lopper_confluence::Incomplete;
use lopper_limits::{Allowance, Halt, Limit};
use lopper_source::Format;
use lopper_symbolic::Trs;
use lopper_termination::Flaw;

use super::prover::timed_budget;
use crate::console::{Console, error_text};
use crate::failure::{Failure, Outcome, Status};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::stats::Statistics;

/// Complete equations into a convergent rewrite system
///
/// Prints an ARI file whose rules terminate, are confluent, and prove the same equations. The time
/// limit is 60 s unless --timeout gives another.
#[derive(Args)]
#[command(after_help = "Example:\n  echo '(VAR x) (RULES f(f(x)) -> g(x))' | lopper complete -")]
pub struct Complete {
    /// An ARI or .trs file, whose rules are read as equations, or a .lop file with laws
    pub file: PathBuf,
}

/// Why there is no system to print.
enum Shortfall {
    Limit(Limit),
    /// A cause, a note on it, and the exit status.
    Failed(String, &'static str, Status),
}

pub fn complete(args: &Complete, settings: &Settings, console: &Console) -> Outcome {
    let equations = read(&args.file, settings)?;
    let budget = timed_budget(console);
    let command = |report: &mut Report| {
        let outcome = convergent(&equations, &Allowance::new(&budget));
        console.budget().heed();
        report.insert("complete".into(), outcome.is_ok().into());
        match outcome {
            Ok(trs) => {
                let rules = trs.rules.iter().map(|rule| trs.signature.show_rule(rule).to_string());
                report.insert("rules".into(), rules.collect());
                report::give_text(settings, console, report, "text", &trs.to_ari().to_string())?;
                Ok(Status::Done)
            }
            Err(Shortfall::Limit(limit)) => Err(Failure::Limit(limit, None)),
            Err(Shortfall::Failed(cause, note, status)) => {
                console.message(&error_text(&cause, [format!("note: {note}")]));
                report.insert("reason".into(), cause.into());
                Ok(status)
            }
        }
    };
    report::perform(settings, console, command, || Statistics::new(&budget))
}

fn read(file: &Path, settings: &Settings) -> Result<Trs, Failure> {
    let document = lopper_formats::load(file, &settings.reading())?;
    if matches!(document.format(), Format::Ari | Format::Trs) {
        return Ok(document.to_trs(None).trs);
    }
    Ok(document.laws_to_trs()?)
}

/// A completion that the checker has accepted.
fn convergent(equations: &Trs, allowance: &Allowance) -> Result<Trs, Shortfall> {
    let completion =
        lopper_confluence::complete(equations, allowance).map_err(|why| match why {
            Incomplete::Unorientable(equation) => {
                let [left, right] =
                    [&equation.lhs, &equation.rhs].map(|it| equations.signature.show(it));
                let cause = format!("cannot orient the equation {left} = {right}");
                Shortfall::Failed(
                    cause,
                    "every order that was tried met such an equation",
                    Status::Refuted,
                )
            }
            Incomplete::Diverged => diverged(),
            Incomplete::Halted(halt) => halted(halt),
        })?;
    completion.check(equations, allowance).map_err(|flaw| match flaw {
        Flaw::Wrong(fault) => {
            let cause = format!("the completion did not pass the checker: {fault}");
            Shortfall::Failed(
                cause,
                "this is a bug in Lopper: please report it, with the file",
                Status::Refuted,
            )
        }
        Flaw::Halted(halt) => halted(halt),
    })?;
    Ok(equations.with_rules(completion.rules))
}

fn diverged() -> Shortfall {
    let note = "these equations may have no finite convergent system";
    Shortfall::Failed(
        "completion did not end under any order that was tried".into(),
        note,
        Status::Limited,
    )
}

fn halted(halt: Halt) -> Shortfall {
    match halt {
        Halt::Limit(limit) => Shortfall::Limit(limit),
        Halt::Cancelled => diverged(),
    }
}
