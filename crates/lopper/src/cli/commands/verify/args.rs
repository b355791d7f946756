//! The flags of `lopper verify`.

use std::path::PathBuf;

use clap::Args;
use lopper_driver::verify;

use crate::cli::commands::laws::LawChoice;

/// Say which laws an algebra has, and which pruning is sound for it
#[derive(Args)]
#[command(after_help = "Examples:\n  lopper verify algebra/min_plus\n  \
                        lopper verify algebra/m3 --system tropical\n  \
                        lopper verify calculus --system tropical --laws tropical --proofs")]
pub struct Verify {
    /// An algebra, a game, a file of rules, or the name of a bundled file
    pub file: PathBuf,
    /// Give the verdict on this system, and not on the algebra's tropical laws
    #[arg(long)]
    pub system: Option<String>,
    #[command(flatten)]
    pub laws: LawChoice,
    /// Print the chains of equations by which rules follow from laws
    #[arg(long)]
    pub proofs: bool,
    /// Test what cannot be tried in full on this many small cases, and as many random ones
    #[arg(long, value_name = "N", default_value_t = verify::Verify::USUAL.cases)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: u64,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}
