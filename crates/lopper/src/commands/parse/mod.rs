//! `lopper parse`

mod reporter;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use lopper_bnf::{GrammarFile, Lexer, Measure, Optimum, Options, Problem, Stopped, Wanted};
use lopper_limits::{Budget, Limit};
use lopper_search::Method;
use lopper_source::{Diagnostics, Source};

use self::reporter::Reporter;
use crate::console::Console;
use crate::failure::{Failure, Outcome, Status};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::stats::Statistics;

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

/// What a search found.
struct Solved {
    optimum: Optimum,
    stopped: Option<Stopped>,
    /// What finding the cost took, as counts with their names.
    work: Vec<(&'static str, u64)>,
}

pub fn parse(args: &Parse, settings: &Settings, console: &Console) -> Outcome {
    if settings.changes_reading() {
        let message = "--algebra, --rules and --run-meta do not apply to a grammar";
        return Err(Failure::Usage(message.into(), Vec::new()));
    }
    let (grammar, text) = args.sources()?;
    let file = args.read(&grammar)?;
    console.diagnose(&file.warnings);
    let lexer = Lexer::new(&file);
    let text = lexer.text(&text);
    let measure = match args.cost {
        Cost::Edits => Measure::Edits,
        Cost::Unmatched => Measure::Unmatched,
    };
    let cut = lexer.best_cut(text.text(), measure, console.budget());
    let problem = &Problem {
        grammar: &file.grammar,
        start: file.start,
        tokens: &cut.tokens,
        measure,
        wanted: if args.all { Wanted::UpTo(args.max_parses.get()) } else { Wanted::One },
    };
    let solved = args.solve(problem, console.budget()).map(|mut solved| {
        if let Some(stopped) = cut.stopped(solved.optimum.cost) {
            solved.stopped = Some(stopped);
            solved.optimum.has_more = args.all;
        }
        solved
    });
    let work = solved.as_ref().map_or(&[][..], |it| &it.work);
    let command = |report: &mut Report| {
        let &Solved { ref optimum, stopped, .. } =
            solved.as_ref().map_err(|&limit| Failure::Limit(limit, None))?;
        if stopped.is_some() {
            console.budget().heed();
        }
        let lower_bound = stopped.map(|it| it.lower_bound);
        let reporter =
            Reporter { problem, file: &file, lexer: &lexer, source: &text, console, lower_bound };
        let shown = if args.search.is_some() { work } else { &[] };
        match settings.json {
            true => report.extend(reporter.json(optimum, shown)),
            false => reporter.write_text(optimum, shown)?,
        }
        stopped.map_or(Ok(Status::Done), |it| Err(Failure::Limit(it.limit, None)))
    };
    let counts = [&[("tokens", problem.tokens.len() as u64)], work].concat();
    let measure = || Statistics::new(console.budget()).with_counts(counts);
    report::perform(settings, console, command, measure)
}

impl Parse {
    /// The grammar and the text.
    fn sources(&self) -> Result<(Source, Source), Failure> {
        if self.grammar == Path::new("-") && self.file.as_ref() == Some(&self.grammar) {
            let message = "the grammar and the text cannot both come from standard input";
            return Err(Failure::Usage(message.into(), Vec::new()));
        }
        let grammar =
            Source::read_code(&self.grammar, lopper_bnf::comments).map_err(Diagnostics::from)?;
        let text = match &self.file {
            Some(file) => Source::read(file),
            None => Source::new("--text", self.text.as_deref().unwrap_or_default()),
        };
        Ok((grammar, text.map_err(Diagnostics::from)?))
    }

    fn read(&self, grammar: &Source) -> Result<GrammarFile, Diagnostics> {
        let (start, tokens, skips) = (self.start.clone(), self.token.clone(), self.skip.clone());
        lopper_bnf::read(grammar, &Options { start, tokens, skips, characters: self.characters })
    }

    fn solve(&self, problem: &Problem<'_>, budget: &Budget) -> Result<Solved, Limit> {
        let method = self.search.map(|search| match search {
            Search::Exhaustive => Method::Exhaustive,
            Search::Tropical => Method::Tropical,
            Search::Gathered => Method::Gathered,
        });
        let (optimum, stopped, work) = match method {
            None => {
                let found = lopper_bnf::parse(problem, budget)?;
                (found.optimum, found.stopped, vec![("steps", found.steps)])
            }
            Some(method) => {
                // Edits allow so many moves that a dozen tokens would be too many without a table.
                let is_cached = self.table || problem.measure == Measure::Edits;
                let found = lopper_bnf::search(problem, method, is_cached, budget)?;
                let work = vec![("calls", found.stats.positions), ("leaves", found.stats.leaves)];
                (found.optimum, None, work)
            }
        };
        let optimum = optimum.expect("the reader has seen that the start symbol derives a text");
        Ok(Solved { optimum, stopped, work })
    }
}
