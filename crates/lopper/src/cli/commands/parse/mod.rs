//! `lopper parse`

mod reporter;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use lopper_driver::parse::{self, Grammar, Measure, Options, Wanted};
use lopper_search::Method;
use lopper_source::{Diagnostics, Source};

use self::reporter::Reporter;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome, Status};
use crate::cli::report::{self, Report};
use crate::cli::settings::Settings;
use crate::cli::stats::Statistics;

const EXAMPLES: &str =
    "A grammar's first name is its start symbol. NUMBER, NAME and STRING are tokens.

Example:
  echo 'E ::= NUMBER | \"(\" E \")\" | E \"+\" E' | lopper parse - --text '(1 + 2'";

/// Find the least wrong parse of a text, and show its errors
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("input").required(true))]
#[command(override_usage = "lopper parse [OPTIONS] <GRAMMAR> <FILE|--text <TEXT>>")]
pub struct Parse {
    /// A grammar in BNF or EBNF (.bnf, .ebnf), ABNF (.abnf) or yacc (.y)
    grammar: PathBuf,
    /// The file to parse, or - for standard input
    #[arg(group = "input")]
    file: Option<PathBuf>,
    /// Parse this text
    #[arg(long, group = "input", allow_hyphen_values = true)]
    text: Option<String>,
    /// What counts as wrong
    #[arg(long, default_value = "edits")]
    cost: Cost,
    /// Parse the text as this nonterminal, in place of the first
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// Spell a token, in place of any rule for it; may be repeated
    #[arg(long, value_name = "NAME=REGEX")]
    token: Vec<String>,
    /// Skip this between tokens, as a comment; may be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    skip: Vec<String>,
    /// Take each character for a token, and skip nothing
    #[arg(long, conflicts_with = "skip")]
    characters: bool,
    /// List the optimal parses
    #[arg(long)]
    all: bool,
    /// List no more than this many
    #[arg(long, value_name = "N", default_value = "1000", requires = "all")]
    max_parses: NonZeroUsize,
    /// Search the parsing game, in place of the chart; for short texts
    #[arg(long, value_name = "METHOD")]
    search: Option<Search>,
    /// Let the search keep a table of phrases, as it always does for edits
    #[arg(long, requires = "search")]
    table: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cost {
    /// Tokens deleted and inserted; 0 just for a valid text
    Edits,
    /// Characters that no production fits, as in Loddo and Saiu's paper
    Unmatched,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    /// Visits every position
    Exhaustive,
    /// Tropical pruning
    Tropical,
    /// Prunes on the cost gathered over all ancestors, and stops at 0
    Gathered,
}

pub fn parse(args: &Parse, settings: &Settings, console: &Console) -> Outcome {
    if settings.changes_reading() {
        let message = "--algebra, --rules and --run-meta do not apply to a grammar";
        return Err(Failure::usage(message));
    }
    let (grammar, text) = args.sources()?;
    let (grammar, request) = (&args.read(&grammar)?, args.request());
    console.diagnose(grammar.warnings());
    let parsed = grammar.parse(console.call(), &text, request).map(|it| console.salvage(it));
    let counts = parsed.as_ref().map_or(Vec::new(), |(parsed, _)| {
        [&[("tokens", parsed.tokens() as u64)], &parsed.work[..]].concat()
    });
    let command = |report: &mut Report| {
        let (parsed, ending) = parsed?;
        let work = if args.search.is_some() { &parsed.work[..] } else { &[] };
        let reporter = Reporter { grammar, parsed: &parsed, wanted: request.wanted, work };
        match settings.json {
            true => report.extend(reporter.json()),
            false => reporter.write_text(console)?,
        }
        ending.map(|()| Status::Done)
    };
    let measure = || Statistics::new(console.budget()).with_counts(counts);
    report::perform(settings, console, command, measure)
}

impl Parse {
    /// The grammar and the text.
    fn sources(&self) -> Result<(Source, Source), Failure> {
        if self.grammar == Path::new("-") && self.file.as_ref() == Some(&self.grammar) {
            let message = "the grammar and the text cannot both come from standard input";
            return Err(Failure::usage(message));
        }
        let grammar = Grammar::source(&self.grammar)?;
        let text = match &self.file {
            Some(file) => Source::read(file),
            None => Source::new("--text", self.text.as_deref().unwrap_or_default()),
        };
        Ok((grammar, text.map_err(Diagnostics::from)?))
    }

    fn read(&self, grammar: &Source) -> Result<Grammar, Diagnostics> {
        let (start, tokens, skips) = (self.start.clone(), self.token.clone(), self.skip.clone());
        Grammar::read(grammar, &Options { start, tokens, skips, characters: self.characters })
    }

    fn request(&self) -> parse::Parse {
        parse::Parse {
            measure: match self.cost {
                Cost::Edits => Measure::Edits,
                Cost::Unmatched => Measure::Unmatched,
            },
            wanted: if self.all { Wanted::UpTo(self.max_parses.get()) } else { Wanted::One },
            search: self.search.map(|search| match search {
                Search::Exhaustive => Method::Exhaustive,
                Search::Tropical => Method::Tropical,
                Search::Gathered => Method::Gathered,
            }),
            table: self.table,
        }
    }
}
