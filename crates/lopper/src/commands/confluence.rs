//! `lopper confluence`

use std::path::PathBuf;

use clap::Args;
use lopper_confluence::{Answer, prove};
use lopper_limits::Allowance;
use lopper_symbolic::Trs;
use lopper_termination::Flaw;

use super::prover::{Ending, decide};
use crate::console::Console;
use crate::failure::Outcome;
use crate::settings::Settings;

/// Prove or refute that a rewrite system is confluent
///
/// Prints YES, NO or MAYBE, and then the proof. The time limit is 60 s unless --timeout gives another.
#[derive(Args)]
#[command(after_help = "Example:\n  echo '(VAR x) (RULES f(f(x)) -> g(x))' | lopper confluence -")]
pub struct Confluence {
    /// A rewrite system in the ARI or the .trs format, or - for standard input
    pub file: PathBuf,
}

pub fn confluence(args: &Confluence, settings: &Settings, console: &Console) -> Outcome {
    decide(&args.file, settings, console, answer)
}

fn answer(trs: &Trs, allowance: &Allowance) -> Result<Ending, Flaw> {
    match prove(trs, allowance) {
        Answer::Yes(proof) => proof.check(trs, allowance).map(|()| Ending::Yes(proof.text(trs))),
        Answer::No(found) => found.check(trs, allowance).map(|()| Ending::No(found.text(trs))),
        Answer::Maybe(Some(halt)) => Err(Flaw::Halted(halt)),
        Answer::Maybe(None) => {
            Ok(Ending::Maybe("no method found a proof or a counterexample".into()))
        }
    }
}
