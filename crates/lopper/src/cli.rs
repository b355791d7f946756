//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use lopper_limits::{Limits, Mebibytes};
use lopper_rewrite::{Backend, Memo, Strategy};

use crate::commands::Check;
use crate::failure::Failure;

const STATUSES: &str = "Exit status: 0 done; 1 an assertion failed or the result is stuck; \
                        2 bad input or usage; 3 a limit stopped the run.";

/// A typed term-rewriting engine: write the rules once, then run, step and check them.
#[derive(Parser)]
#[command(version, after_help = STATUSES)]
pub struct Cli {
    #[command(subcommand)]
    pub mode: Option<Mode>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Mode {
    /// Evaluate, step and question terms at a prompt; what `lopper` alone does
    #[command(after_help = "Example:\n  lopper repl game/tic_tac_toe")]
    Repl {
        /// A .lop file, a REC specification, a JSON tree, or the name of a bundled file
        file: Option<PathBuf>,
    },
    #[command(flatten)]
    Once(Box<Command>),
}

// The first argument of each is its file. The prompt offers them all, on the file that it has.
#[derive(Subcommand)]
pub enum Command {
    /// Print the normal form of each `eval`, and check each `assert`
    #[command(after_help = "Example:\n  lopper run prelude -e 'map(abs, [-1, 2])'")]
    Run(Run),
    /// Print each step that a system takes from a term
    #[command(
        after_help = "Example:\n  lopper trace game/tree 'Pos(Node(P, [Leaf(3), Leaf(5)]))' \
                            --algebra min_max --system base"
    )]
    Trace(Trace),
    /// Visit every term that a system can reach from a term
    #[command(
        after_help = "Example:\n  lopper explore game/tree 'Pos(Node(P, [Leaf(3), Leaf(5)]))' \
                            --algebra min_max --system base"
    )]
    Explore(Explore),
    /// Evaluate a game by executing the rules of a system
    #[command(after_help = "Example:\n  lopper solve game/tic_tac_toe --system alpha_beta")]
    Solve(Solve),
    /// Test and prove a file's functions, systems and claims
    #[command(after_help = "Example:\n  lopper check calculus --system tropical --cases 100")]
    Check(Check),
    /// Write a REC specification in another language
    #[command(after_help = "Example:\n  lopper convert fibonacci.rec --to maude")]
    Convert(Convert),
}

#[derive(Args)]
pub struct Run {
    /// A .lop file, a REC specification, or the name of a bundled file
    pub file: PathBuf,
    /// Evaluate this term, and not the file's own commands; may be repeated
    #[arg(short, long = "eval", value_name = "TERM", allow_hyphen_values = true)]
    pub eval: Vec<String>,
}

#[derive(Args)]
pub struct Reduction {
    /// A .lop file, a JSON tree, or the name of a bundled file
    pub file: PathBuf,
    /// The first term
    #[arg(allow_negative_numbers = true)]
    pub term: String,
    /// The system; may be left out if there is only one
    #[arg(long)]
    pub system: Option<String>,
}

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub reduction: Reduction,
    #[command(flatten)]
    pub order: Order,
    /// Write a page that steps back and forth through the reduction
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub reduction: Reduction,
    /// Draw the reduction graph
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Write the reduction graph in the language of Graphviz
    #[arg(long, value_name = "FILE")]
    pub dot: Option<PathBuf>,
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
            (Some(_), Some(_)) => {
                Err(Failure::Usage("only the random strategy takes a seed".into(), Vec::new()))
            }
        }
    }
}

#[derive(Args)]
pub struct Solve {
    /// A .lop file, a JSON tree, or the name of a bundled game
    pub game: PathBuf,
    /// The system: base, tropical, alpha_beta, or one of your own
    #[arg(long)]
    pub system: String,
    /// Start from this position, in place of start()
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true, conflicts_with = "start")]
    pub from: Option<String>,
    /// Start from this term, in place of Pos(start())
    #[arg(long, value_name = "TERM")]
    pub start: Option<String>,
    /// Draw the game tree, with its values, its best line and what was pruned
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
}

#[derive(Args)]
pub struct Convert {
    /// A REC specification
    pub file: PathBuf,
    /// The language to write
    #[arg(long, value_name = "FORMAT")]
    pub to: Target,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Lop,
    Maude,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineChoice {
    /// Machine code for whatever turns out to be busy
    #[value(alias = "native")]
    Compiled,
    /// Machine code from the first call
    Eager,
    /// The plain rewriter alone
    Reference,
}

#[derive(Clone, Copy, ValueEnum)]
enum MemoChoice {
    /// Those for which it is seen to pay
    Auto,
    /// Only those declared `memo`
    Off,
    /// All but those declared `nomemo`
    All,
}

/// The flags that every command takes.
#[derive(Args)]
pub struct Settings {
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// Report rewrites, cache hits, time and peak memory on standard error
    #[arg(long, global = true, help_heading = "Output")]
    pub stats: bool,
    /// As --stats, and by function and rule too
    #[arg(long, global = true, help_heading = "Output")]
    pub profile: bool,

    /// Supply the algebra, or replace an imported one: min_max, min_plus or a file
    #[arg(long, global = true, help_heading = "Input")]
    algebra: Option<String>,
    /// Import this rule file too; may be repeated
    #[arg(long, global = true, value_name = "FILE", help_heading = "Input")]
    rules: Vec<String>,
    /// Run the META blocks of a REC file, which are awk programs
    #[arg(long, global = true, help_heading = "Input")]
    run_meta: bool,

    /// What evaluates
    #[arg(long, global = true, default_value = "compiled", help_heading = "Evaluation")]
    engine: EngineChoice,
    /// Which functions are cached
    #[arg(long, global = true, default_value = "auto", help_heading = "Evaluation")]
    memo: MemoChoice,

    /// Stop after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// Stop after this many steps of the system or, for `run`, calls of functions
    #[arg(long, global = true, value_name = "N", help_heading = "Limits")]
    max_steps: Option<u64>,
    /// Stop on using this much memory
    #[arg(long, global = true, value_name = "MIB", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_memory.0 as u32, value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected a number of seconds, such as 10 or 0.5")
}

impl Settings {
    pub fn limits(&self) -> Limits {
        let max_memory = Mebibytes(self.max_memory as usize);
        Limits { timeout: self.timeout, max_steps: self.max_steps, max_memory, ..Limits::default() }
    }

    pub fn reading(&self) -> lopper_syntax::Options {
        let (algebra, rules) = (self.algebra.clone(), self.rules.clone());
        lopper_syntax::Options { algebra, rules, run_meta: self.run_meta, ..Default::default() }
    }

    /// Whether a flag says how to read a file.
    pub fn changes_reading(&self) -> bool {
        self.algebra.is_some() || !self.rules.is_empty() || self.run_meta
    }

    pub fn evaluation(&self) -> lopper_rewrite::Options {
        let backend = match self.engine {
            EngineChoice::Compiled => Backend::Tiered,
            EngineChoice::Eager => Backend::Eager,
            EngineChoice::Reference => Backend::Reference,
        };
        let memo = match self.memo {
            MemoChoice::Auto => Memo::Auto,
            MemoChoice::Off => Memo::Off,
            MemoChoice::All => Memo::All,
        };
        lopper_rewrite::Options { backend, memo, profile: self.profile, ..Default::default() }
    }
}
