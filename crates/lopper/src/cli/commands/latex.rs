//! `lopper latex`

use std::path::PathBuf;

use clap::Args;
use lopper_driver::latex;

use super::reduction::Order;
use crate::cli::failure::{Outcome, Status};
use crate::cli::job::Job;
use crate::cli::report::give_text;

/// Write a system's rules, or its steps from a term, as LaTeX
#[derive(Args)]
#[command(
    after_help = "Example:\n  lopper latex examples/paper --algebra min_max --system tropical\n  \
                        lopper latex examples/untyped '(λx. x x) y' --system beta"
)]
pub struct Typeset {
    /// A .lop file, a JSON tree, or the name of a bundled file
    pub file: PathBuf,
    /// Write the steps from this term, and not the rules
    #[arg(allow_negative_numbers = true, value_name = "START")]
    pub term: Option<String>,
    /// The system; may be left out if there is only one
    #[arg(long)]
    pub system: Option<String>,
    #[command(flatten)]
    pub order: Order,
}

pub fn latex(job: &Job<'_>, args: &Typeset) -> Outcome {
    let (system, term) = (args.system.as_deref(), args.term.as_deref());
    let request = latex::Typeset { system, term, strategy: args.order.strategy()? };
    job.perform(|report| {
        let (text, ending) = job.console.salvage(job.workspace.latex(job.call(), request)?);
        give_text(job.settings, job.console, report, "latex", &text)?;
        ending.map(|()| Status::Done)
    })
}
