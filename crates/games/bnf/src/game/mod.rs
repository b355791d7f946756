//! The definition: parsing as a tropical game, after Loddo and Saiu, on the generic searches.
//!
//! An optimal strategy of P is a least wrong parse.

mod arena;

use std::collections::hash_map::Entry;

use lopper_limits::{Budget, Limit};
use lopper_search::{Error, Method, MinPlus, Options, Policy, Searcher, Stats};
use rustc_hash::FxHashMap;

use self::arena::{INFINITE, ParsingGame, Part, Position};
use crate::odometer::Odometer;
use crate::problem::{Problem, Wanted};
use crate::tree::{Optimum, Parse, Step};

/// The most phrases that a cache holds.
const TABLE_ENTRIES: usize = 1 << 22;

/// What a search of the game found.
#[derive(Clone, Debug)]
pub struct Searched {
    /// The least wrong parses. There are none only if the start symbol derives no text.
    pub optimum: Option<Optimum>,
    /// The work of finding the cost, without that of finding the parses.
    pub stats: Stats,
}

/// Finds the least wrong parses by a method that is sound in min-plus.
pub fn search(
    problem: &Problem<'_>,
    method: Method,
    is_cached: bool,
    budget: &Budget,
) -> Result<Searched, Limit> {
    let policy = match problem.wanted {
        Wanted::One => Policy::FirstMinimal,
        Wanted::UpTo(_) => Policy::AllMinimals,
    };
    let entries = if is_cached { TABLE_ENTRIES } else { 0 };
    let options = Options::new(method).policy(policy).table(entries);
    let mut searcher = Searcher::new(ParsingGame::new(problem, budget), MinPlus, options);
    let root = searcher.arena().root();
    let cost = searcher.solve(&root).map_err(limit)?.value;
    let stats = searcher.stats();
    let mut strategies = Strategies { searcher, best_moves: FxHashMap::default(), budget };
    let optimum = (cost < INFINITE).then(|| {
        let parses = Odometer::walks(|odometer| strategies.tree(odometer).map(Some));
        Optimum::gather(problem, cost.0, parses)
    });
    Ok(Searched { optimum: optimum.transpose()?, stats })
}

fn limit(error: Error<Position, Limit>) -> Limit {
    match error {
        Error::Game(limit) => limit,
        _ => unreachable!("no position of the parsing game leads to itself"),
    }
}

/// P's optimal strategies, which are found move by move as they are asked for.
struct Strategies<'a> {
    searcher: Searcher<ParsingGame<'a>, MinPlus>,
    best_moves: FxHashMap<Position, Vec<Position>>,
    budget: &'a Budget,
}

impl Strategies<'_> {
    /// One of them, as a tree.
    fn tree(&mut self, odometer: &mut Odometer) -> Result<Parse, Limit> {
        let top = match self.searcher.arena().root() {
            Position::Phrase(phrase) => vec![Part::Phrase(phrase)],
            text => self.best_layout(text, odometer)?.expect("the text has a layout"),
        };
        // The parts that are left of each open layout.
        let (mut open, mut steps) = (vec![top.into_iter()], Vec::new());
        while let Some(parts) = open.last_mut() {
            match parts.next() {
                None => {
                    open.pop();
                    steps.extend((!open.is_empty()).then_some(Step::Close));
                }
                Some(Part::Phrase(phrase)) => {
                    steps.push(Step::Open(phrase.nonterminal));
                    let given_up = Vec::from_iter(self.searcher.arena().given_up(&phrase));
                    let layout = self.best_layout(Position::Phrase(phrase), odometer)?;
                    open.push(layout.unwrap_or(given_up).into_iter());
                }
                Some(Part::Matched(tokens)) => {
                    steps.extend((tokens.start..tokens.end - 1).map(Step::Skipped));
                    steps.push(Step::Matched(tokens.end - 1));
                }
                Some(Part::Inserted(terminal)) => steps.push(Step::Inserted(terminal)),
                Some(Part::Skipped(tokens)) => steps.extend(tokens.map(Step::Skipped)),
                Some(Part::Gap) => steps.push(Step::Gap),
            }
        }
        Ok(Parse::new(steps))
    }

    /// One of P's best moves. `None` at a leaf.
    fn best_layout(
        &mut self,
        position: Position,
        odometer: &mut Odometer,
    ) -> Result<Option<Vec<Part>>, Limit> {
        self.budget.check()?;
        let best = match self.best_moves.entry(position) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let choices = self.searcher.best_moves(entry.key()).map_err(limit)?;
                entry.insert(choices.into_iter().map(|choice| choice.position).collect())
            }
        };
        if best.is_empty() {
            return Ok(None);
        }
        let Position::Layout(parts) = &best[odometer.choose(best.len())] else {
            unreachable!("P moves to layouts")
        };
        Ok(Some(parts.to_vec()))
    }
}
