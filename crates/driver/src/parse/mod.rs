//! The least wrong parses of a text.

mod errors;

use std::path::Path;

use lopper_bnf::{GrammarFile, Lexer, Optimum, Problem, Token};
pub use lopper_bnf::{Measure, Options, Wanted};
use lopper_search::Method;
use lopper_source::{Diagnostics, Source};

pub use self::errors::{Mistake, Tree};
use crate::{Call, Error, Partial};

/// A grammar that is ready to parse with.
#[derive(Debug)]
pub struct Grammar(GrammarFile);

/// A request to parse.
#[derive(Clone, Copy, Debug)]
pub struct Parse {
    /// What counts as wrong.
    pub measure: Measure,
    /// How many parses to find.
    pub wanted: Wanted,
    /// How to search the parsing game, in place of the chart.
    pub search: Option<Method>,
    /// Whether that search keeps a table of phrases, as it always does for edits.
    pub table: bool,
}

/// The least wrong parses of a text, or the best that were found within the limits.
pub struct Parsed<'g> {
    /// If a limit stopped the search, what no parse can cost less than.
    pub lower_bound: Option<u32>,
    /// What finding the cost took, as counts with their names.
    pub work: Vec<(&'static str, u64)>,
    /// The text.
    pub source: Source,
    file: &'g GrammarFile,
    lexer: Lexer<'g>,
    tokens: Vec<Token>,
    request: Parse,
    optimum: Optimum,
}

impl Grammar {
    /// The text of a grammar file, whose comments may be in any encoding.
    pub fn source(path: &Path) -> Result<Source, Diagnostics> {
        Ok(Source::read_code(path, lopper_bnf::comments)?)
    }

    /// Reads a grammar in the notation that the name of `source` says.
    pub fn read(source: &Source, options: &Options) -> Result<Self, Diagnostics> {
        lopper_bnf::read(source, options).map(Self)
    }

    /// What is allowed but likely a mistake, and what could be read in two ways.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

    /// Whether each character is a token.
    pub fn is_of_characters(&self) -> bool {
        self.0.is_of_characters()
    }

    /// Finds the least wrong parses of `text`.
    pub fn parse(
        &self,
        call: &Call,
        text: &Source,
        request: Parse,
    ) -> Result<Partial<Parsed<'_>>, Error> {
        let (file, lexer) = (&self.0, Lexer::new(&self.0));
        let source = lexer.text(text);
        let cut = lexer.best_cut(source.text(), request.measure, &call.budget);
        let problem = &problem(file, &cut.tokens, request);
        let (optimum, mut stopped, work) = match request.search {
            None => {
                let found = lopper_bnf::parse(problem, &call.budget)?;
                (found.optimum, found.stopped, vec![("steps", found.steps)])
            }
            Some(method) => {
                // Edits allow so many moves that a dozen tokens would be too many without a table.
                let is_cached = request.table || request.measure == Measure::Edits;
                let found = lopper_bnf::search(problem, method, is_cached, &call.budget)?;
                let work = vec![("calls", found.stats.positions), ("leaves", found.stats.leaves)];
                (found.optimum, None, work)
            }
        };
        let mut optimum =
            optimum.expect("the reader has seen that the start symbol derives a text");
        if let Some(doubt) = cut.stopped(optimum.cost) {
            (stopped, optimum.has_more) = (Some(doubt), request.wanted != Wanted::One);
        }
        let (lower_bound, tokens) = (stopped.map(|it| it.lower_bound), cut.tokens);
        Ok(Partial {
            found: Parsed { lower_bound, work, source, file, lexer, tokens, request, optimum },
            ending: stopped.map_or(Ok(()), |it| Err(it.limit.into())),
        })
    }
}

fn problem<'a>(file: &'a GrammarFile, tokens: &'a [Token], request: Parse) -> Problem<'a> {
    let Parse { measure, wanted, .. } = request;
    Problem { grammar: &file.grammar, start: file.start, tokens, measure, wanted }
}

impl<'g> Parsed<'g> {
    /// How wrong the parses are.
    pub fn cost(&self) -> u32 {
        self.optimum.cost
    }

    /// Whether a list of them was wanted, and is cut short.
    pub fn has_more(&self) -> bool {
        self.optimum.has_more
    }

    /// How many tokens the text has.
    pub fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// The parses. There is at least one.
    pub fn trees(&self) -> impl ExactSizeIterator<Item = Tree<'_, 'g>> {
        let problem = problem(self.file, &self.tokens, self.request);
        let (file, lexer, source) = (self.file, &self.lexer, &self.source);
        self.optimum.parses.iter().map(move |parse| {
            let faults = parse.faults(&problem);
            Tree { problem, file, lexer, source, parse, faults }
        })
    }
}
