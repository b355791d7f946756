//! `lopper convert`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lopper_formats::Translation;

use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::give_text;

/// Write a file in another language
///
/// A REC specification can be written in any of them. A .trs file and the first-order part of a .lop
/// file can be written as ARI, with a note on whatever is left out or changes its meaning.
#[derive(Args)]
#[command(
    after_help = "Example:\n  echo '(VAR x) (RULES f(f(x)) -> g(x))' | lopper convert - --to ari"
)]
pub struct Convert {
    /// A REC specification, a .trs file or a .lop file
    pub file: PathBuf,
    /// The language to write
    #[arg(long, value_name = "FORMAT")]
    pub to: Target,
    /// For ARI, the system to write with the functions [default: the only one]
    #[arg(long)]
    pub system: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Lop,
    Maude,
    Ari,
}

pub fn convert(job: &Job<'_>, args: &Convert) -> Outcome {
    let text = match (args.to, args.system.as_deref()) {
        (Target::Ari, system) => to_ari(job, system)?,
        (_, Some(_)) => {
            return Err(Failure::Usage("only `--to ari` takes a system".into(), Vec::new()));
        }
        (Target::Lop, None) => job.document.convert(lopper_formats::Target::Lop)?,
        (Target::Maude, None) => job.document.convert(lopper_formats::Target::Maude)?,
    };
    job.perform(|report| {
        give_text(job.settings, job.console, report, "text", &text)?;
        Ok(Status::Done)
    })
}

/// The notes go to standard error, and stay in the file as comments.
fn to_ari(job: &Job<'_>, system: Option<&str>) -> Result<String, Failure> {
    let is_unsettled = system.is_none() && job.document.systems().len() != 1;
    let chosen = if is_unsettled { None } else { Some(job.system(system)?) };
    let Translation { trs, mut notes } = job.document.to_trs(chosen);
    if is_unsettled && !job.document.systems().is_empty() {
        notes.insert(0, "the systems are left out: choose one with --system".into());
    }
    let lines = |prefix| notes.iter().map(|note| format!("{prefix} {note}\n")).collect::<String>();
    job.console.message(&lines("note:"));
    Ok(format!("{}{}", lines(";"), trs.to_ari()))
}
