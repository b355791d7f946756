//! The flags of `lopper discover`.

use std::path::PathBuf;

use clap::Args;
use lopper_language::Options;
use lopper_pruning::MAX_DEPTH;

use crate::commands::verify::laws::LawChoice;

/// Find and prove pruning rules, and print them as a rule file
///
/// They follow from the laws that FILE's algebra has, or from --laws. With neither, they follow
/// from the laws of a distributive lattice.
#[derive(Args)]
#[command(after_help = "Example:\n  lopper discover algebra/min_plus > cuts.lop\n  \
                        lopper solve game/matrix_chain --rules cuts.lop --system discovered")]
pub struct Discover {
    /// An algebra, a game that has one, or the name of a bundled file
    #[arg(conflicts_with = "laws")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub laws: LawChoice,
    /// Look at paths of up to this many nodes
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=MAX_DEPTH as i64))]
    pub depth: u8,
    /// Try guards that mention values up to this many times
    #[arg(long, value_name = "N", default_value_t = 6)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=8))]
    pub guard_size: u8,
    /// Call the system this
    #[arg(long, default_value = "discovered", value_parser = system_name)]
    pub name: String,
    /// Put the chains of equations that prove the rules in comments
    #[arg(long)]
    pub proofs: bool,
    /// The same seed gives the same trees to rank the rules on
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// A name is good if the file that declares it, and nothing else, reads back.
fn system_name(name: &str) -> Result<String, &'static str> {
    let text = format!("import calculus\nsystem {name} extends base");
    let read = lopper_formats::load_text("name.lop", &text, &filling(Options::default()));
    match read.is_ok_and(|document| document.system(name).is_ok()) {
        true => Ok(name.into()),
        false => Err("expected a name such as `my_cuts`, and not `base`"),
    }
}

pub fn filling(options: Options) -> Options {
    Options { fill: true, trees: true, ..options }
}
