//! `lopper perft`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use lopper_limits::Budget;
use lopper_play::{Count, Game};
use serde_json::Value;

use super::games::{WithGame, with_game};
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;

/// Count a game's move sequences of each length
#[derive(Args)]
#[command(after_help = "Example:\n  lopper perft game/tic_tac_toe --depth 9")]
pub struct Perft {
    /// A .lop file, a GDL rule sheet, a JSON tree, or the name of a bundled game
    #[arg(value_name = "GAME")]
    pub file: PathBuf,
    /// The length of the longest sequences
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    pub depth: u32,
    /// Start a rule file's game from this position, in place of start()
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true)]
    pub from: Option<String>,
}

struct Counting<'a> {
    depth: usize,
    budget: &'a Budget,
    counts: &'a mut Vec<Count>,
}

impl WithGame for Counting<'_> {
    type Output = ();
    const READS_GOALS: bool = false;

    fn run<G: Game>(self, game: &mut G) -> Result<(), Failure>
    where
        Failure: From<G::Error>,
    {
        Ok(lopper_play::perft(game, self.depth, self.budget, self.counts)?)
    }
}

pub fn perft(job: &Job<'_>, args: &Perft) -> Outcome {
    job.perform(|report| {
        let (depth, budget, mut counts) = (args.depth as usize, job.console.budget(), Vec::new());
        let counting = Counting { depth, budget, counts: &mut counts };
        let counted = with_game(job, args.from.as_deref(), counting);
        match counted {
            Ok(()) => counts.resize(depth, Count::ZERO),
            Err(Failure::Limit(..)) => budget.heed(),
            Err(failure) => return Err(failure),
        }
        if job.settings.json {
            report.insert("counts".into(), counts.iter().map(json).collect());
        } else {
            let mut out = job.console;
            counts.iter().try_for_each(|count| writeln!(out, "{count}"))?;
        }
        counted.map(|()| Status::Done)
    })
}

/// A count too large for 64 bits is a string, which no reader rounds.
fn json(count: &Count) -> Value {
    u64::try_from(count).map_or_else(|_| count.to_string().into(), Value::from)
}
