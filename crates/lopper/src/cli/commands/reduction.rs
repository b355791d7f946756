//! The arguments that name a reduction, and the note on how it ends.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lopper_driver::{Error, RuleId, Strategy, reduction};
use lopper_heap::Term;

use crate::cli::failure::Failure;
use crate::cli::job::Job;

#[derive(Args)]
pub struct Reduction {
    /// A .lop, .json, .ari, .trs or .kif file, or the name of a bundled file
    pub file: PathBuf,
    /// The first term
    #[arg(allow_negative_numbers = true)]
    pub term: String,
    /// The system; may be left out if there is only one
    #[arg(long)]
    pub system: Option<String>,
}

impl Reduction {
    pub fn read(&self, job: &Job<'_>) -> Result<reduction::Reduction, Error> {
        job.workspace.reduction(self.system.as_deref(), "TERM", &self.term)
    }
}

/// The flags that choose a strategy.
#[derive(Args)]
pub struct Order {
    /// Which redex each step takes [default: leftmost-outermost]
    #[arg(long)]
    pub strategy: Option<StrategyChoice>,
    /// Seed the random strategy, which this implies [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StrategyChoice {
    #[value(alias = "outermost")]
    LeftmostOutermost,
    #[value(alias = "innermost")]
    LeftmostInnermost,
    Random,
}

impl Order {
    pub fn strategy(&self) -> Result<Strategy, Failure> {
        use StrategyChoice::{LeftmostInnermost, LeftmostOutermost, Random};
        match (self.strategy, self.seed) {
            (None | Some(LeftmostOutermost), None) => Ok(Strategy::LeftmostOutermost),
            (Some(LeftmostInnermost), None) => Ok(Strategy::LeftmostInnermost),
            (None | Some(Random), seed) => Ok(Strategy::Random { seed: seed.unwrap_or(0) }),
            (Some(_), Some(_)) => Err(Failure::usage("only the random strategy takes a seed")),
        }
    }
}

pub fn note_clog(job: &Job<'_>, (rule, call): &(RuleId, Term)) {
    let (rule, call) = (&job.document.program()[*rule].name, job.typesetter().brief(call));
    job.console.message(&format!("note: the last term is stuck: rule `{rule}` clogs on {call}\n"));
}
