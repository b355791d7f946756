//! The flags that every command takes.

use std::time::Duration;

use clap::{Args, ValueEnum};
use lopper_formats::Document;
use lopper_language::Typesetter;
use lopper_limits::{Limits, Mebibytes};
use lopper_rewrite::{Backend, Memo};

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
    /// Print terms in the notation that the files declare
    #[arg(long, global = true, help_heading = "Output")]
    notation: bool,
    /// Report rewrites, cache hits, time and peak memory on standard error
    #[arg(long, global = true, help_heading = "Output")]
    pub stats: bool,
    /// As --stats, and by function and rule too
    #[arg(long, global = true, help_heading = "Output")]
    pub profile: bool,

    /// Supply the algebra, or replace an imported one: a bundled one, like min_plus, or a file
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
    /// Stop after this many steps of the system or, where none runs, calls of functions
    #[arg(long, global = true, value_name = "N", help_heading = "Limits")]
    max_steps: Option<u64>,
    /// Stop on using this much memory
    #[arg(long, global = true, value_name = "MIB", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_memory.0 as u32, value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,

    /// Whether the command was typed at the prompt, where the program may be in no file.
    #[arg(skip)]
    pub at_prompt: bool,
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

    pub fn reading(&self) -> lopper_language::Options {
        let (algebra, rules) = (self.algebra.clone(), self.rules.clone());
        lopper_language::Options {
            algebra,
            rules,
            run_meta: self.run_meta,
            ..crate::evaluator::reading(self.limits())
        }
    }

    /// What writes the terms of `document`. JSON is always plain.
    pub fn typesetter<'d>(&self, document: &'d Document) -> Typesetter<'d> {
        if self.notation && !self.json { document.typesetter() } else { document.printer().into() }
    }

    /// Whether a flag says how to read a file.
    pub fn changes_reading(&self) -> bool {
        self.algebra.is_some() || !self.rules.is_empty() || self.run_meta
    }

    /// The flags given that only a program, with its steps, has a use for.
    pub fn program_flags(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--algebra", self.algebra.is_some()),
            ("--rules", !self.rules.is_empty()),
            ("--run-meta", self.run_meta),
            ("--max-steps", self.max_steps.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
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
