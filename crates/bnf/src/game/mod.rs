//! The definition: parsing as a tropical game, after Loddo and Saiu, on the generic searches.
//!
//! An optimal strategy of P is a least wrong parse.

mod arena;

use lopper_limits::{Budget, Limit};
use lopper_search::{Error, Method, MinPlus, Options, Policy, Searcher, Stats};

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
    let optimum = (cost < INFINITE).then(|| {
        let parses = Odometer::walks(|odometer| strategy(&mut searcher, odometer).map(Some));
        Optimum::gather(cost.0, problem.wanted, parses)
    });
    Ok(Searched { optimum: optimum.transpose()?, stats })
}

fn limit(error: Error<Position, Limit>) -> Limit {
    match error {
        Error::Game(limit) => limit,
        _ => unreachable!("no position of the parsing game leads to itself"),
    }
}

type Search<'a> = Searcher<ParsingGame<'a>, MinPlus>;

/// One optimal strategy, as a tree.
fn strategy(searcher: &mut Search<'_>, odometer: &mut Odometer) -> Result<Parse, Limit> {
    let mut steps = Vec::new();
    let top = match searcher.arena().root() {
        Position::Phrase(phrase) => vec![Part::Phrase(phrase)],
        text => best_layout(searcher, &text, odometer)?.expect("the text has a layout"),
    };
    // The parts that are left of each open layout.
    let mut open = vec![top.into_iter()];
    while let Some(parts) = open.last_mut() {
        match parts.next() {
            None => {
                open.pop();
                steps.extend((!open.is_empty()).then_some(Step::Close));
            }
            Some(Part::Phrase(phrase)) => {
                steps.push(Step::Open(phrase.nonterminal));
                let given_up = Vec::from_iter(searcher.arena().given_up(&phrase));
                let layout = best_layout(searcher, &Position::Phrase(phrase), odometer)?;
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
    searcher: &mut Search<'_>,
    position: &Position,
    odometer: &mut Odometer,
) -> Result<Option<Vec<Part>>, Limit> {
    let best = searcher.best_moves(position).map_err(limit)?;
    if best.is_empty() {
        return Ok(None);
    }
    let Position::Layout(parts) = &best[odometer.choose(best.len())].position else {
        unreachable!("P moves to layouts")
    };
    Ok(Some(parts.to_vec()))
}
