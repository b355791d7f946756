//! `lopper termination`

use std::path::PathBuf;

use clap::Args;
use lopper_limits::Allowance;
use lopper_symbolic::Trs;
use lopper_termination::{Answer, Effort, Flaw, Options, prove};

use super::prover::{Ending, decide, threads};
use crate::console::Console;
use crate::failure::Outcome;
use crate::settings::Settings;

/// Prove or refute that a rewrite system terminates
///
/// Prints YES, NO or MAYBE, and then the proof. The time limit is 60 s unless --timeout gives another.
#[derive(Args)]
#[command(
    after_help = "Example:\n  echo '(VAR x y) (RULES add(0, y) -> y  add(s(x), y) -> s(add(x, y)))' \
                        | lopper termination -"
)]
pub struct Termination {
    /// A rewrite system in the ARI or the .trs format, or - for standard input
    pub file: PathBuf,
}

pub fn termination(args: &Termination, settings: &Settings, console: &Console) -> Outcome {
    decide(&args.file, settings, console, answer)
}

fn answer(trs: &Trs, allowance: &Allowance) -> Result<Ending, Flaw> {
    let options = Options { effort: Effort::Full, threads: threads(), loops: true };
    match prove(trs, options, allowance) {
        Answer::Yes(proof) => proof.check(trs, allowance).map(|()| Ending::Yes(proof.text())),
        Answer::No(found) => found.check(trs).map(|()| Ending::No(found.text(trs))),
        Answer::Maybe(doubt) => Ok(Ending::Maybe(doubt.to_string())),
    }
}
