//! The fast path: Earley's parser with the error productions of Aho and Peterson, guided by A*.
//!
//! There are at most quadratically many items, and each is reached in linearly many ways. That is
//! too much for a long text with many errors, so the passes go from cheap to dear:
//!
//! 1. A* among the items that suppose no error, which is all that a valid text needs.
//! 2. A* among those that suppose only the errors which the estimate sees.
//! 3. The narrowest beam, so that a limit finds a parse, and then A* with a linear allowance.
//! 4. Wider beams, whose parses are the least wrong if they meet a lower bound.
//! 5. A* under the price of the best of those. If a limit stops it, that one is the answer.

mod brackets;
mod cuts;
mod estimate;
mod items;
mod lattice;
mod meter;
mod network;
mod trace;

use std::time::Duration;

use lopper_limits::{Budget, Limit, Limits};

use self::brackets::Brackets;
pub(crate) use self::cuts::cheapest_cut;
use self::estimate::Estimate;
use self::items::{Chart, Shape};
pub(crate) use self::lattice::{Lattice, Stretch};
use self::meter::Meter;
use self::network::Network;
use self::trace::trace;
use crate::grammar::{Grammar, Nonterminal};
use crate::odometer::Odometer;
use crate::problem::{Measure, Price, Problem, Token, Wanted};
use crate::tree::{Optimum, Parse};

/// The items that an early pass may make: so many, and so many more for each token.
const ALLOWANCE: (usize, usize) = (50_000, 20);
/// The most tokens on which the third pass runs whole even if the first beam has met its bound.
const SHORT_TEXT: usize = 2_000;
/// The work that a pass may do for each item that it may make.
const WORK_PER_ITEM: u64 = 50;
/// The width and the debt of each beam. A high debt suits brackets that are missing, and a low one
/// those that are too many.
const BEAMS: [(usize, u8); 5] = [(0, 250), (8, 128), (24, 250), (120, 192), (600, 128)];
/// The most by which a beam widens near an error, and the most that this times the errors may be.
const ALERT: (usize, usize) = (150, 1 << 18);
/// The most that a beam's width times the number of tokens may be.
const MAX_BEAM_AREA: usize = 1 << 21;
/// The items that the last pass may make beyond the allowance, if the steps have no limit of their
/// own.
const MAX_ITEMS: usize = 3_000_000;
/// How long a first repair is looked for after a limit. The process is ended soon after that.
const GRACE: Duration = Duration::from_millis(300);

/// What the chart found.
#[derive(Clone, Debug)]
pub struct Charted {
    /// The least wrong parses, or the best so far if it was stopped. There are none only if the
    /// start symbol derives no text.
    pub optimum: Option<Optimum>,
    /// Whether a limit stopped it.
    pub stopped: Option<Stopped>,
    /// How often an item was worked on. These are the steps that a limit counts.
    pub steps: u64,
}

/// How far a search had come at a limit.
#[derive(Clone, Copy, Debug)]
pub struct Stopped {
    /// The limit.
    pub limit: Limit,
    /// No parse costs less.
    pub lower_bound: u32,
}

/// Finds the least wrong parses. It fails only if a limit comes before any parse is known.
pub fn parse(problem: &Problem<'_>, budget: &Budget) -> Result<Charted, Limit> {
    let meter = Meter::new(budget, budget.limits().max_steps);
    let mut search =
        Search { problem, network: &Network::new(problem), meter, lower_bound: 0, best: None };
    let outcome = search.run();
    let steps = search.meter.steps;
    let limit = match outcome {
        Ok(optimum) => return Ok(Charted { optimum, stopped: None, steps }),
        Err(limit) => limit,
    };
    if search.best.is_none() {
        search.last_resort(limit).map_err(|_| limit)?;
    }
    let (_, best) = search.best.ok_or(limit)?;
    let optimum = Optimum { has_more: problem.wanted != Wanted::One, ..best };
    let stopped = Stopped { limit, lower_bound: search.lower_bound };
    Ok(Charted { optimum: Some(optimum), stopped: Some(stopped), steps })
}

/// A parse without errors, if there is one. Unless the steps have a limit of their own, it fails
/// after the work that a search may do by default.
pub(crate) fn valid_parse(
    grammar: &Grammar,
    start: Nonterminal,
    tokens: &[Token],
    budget: &Budget,
) -> Result<Option<Parse>, Limit> {
    let problem = &Problem { grammar, start, tokens, measure: Measure::Edits, wanted: Wanted::One };
    let max_steps = budget.limits().max_steps;
    let meter = Meter::new(budget, max_steps);
    let mut search =
        Search { problem, network: &Network::new(problem), meter, lower_bound: 0, best: None };
    let brackets = Brackets::new(problem, search.network);
    let has_worked = search.has_worked(search.allowance() + MAX_ITEMS);
    let pauses = |meter: &Meter<'_>| max_steps.is_none() && has_worked(meter);
    match search.without_errors(&brackets, pauses)? {
        None if pauses(&search.meter) => Err(Limit::Steps(search.meter.steps)),
        found => Ok(found.and_then(|mut it| it.parses.pop())),
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    network: &'a Network,
    meter: Meter<'a>,
    /// No parse costs less.
    lower_bound: u32,
    /// The best parse of any beam, and its price.
    best: Option<(Price, Optimum)>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<Option<Optimum>, Limit> {
        let (problem, budget) = (self.problem, self.meter.budget);
        let (allowance, brackets) = (self.allowance(), &Brackets::new(problem, self.network));
        if let Some(optimum) = self.without_errors(brackets, self.has_worked(allowance))? {
            return Ok(Some(optimum));
        }
        let estimate = &Estimate::sharp(problem, self.network, budget)?;
        let estimated = estimate.at(0, self.network.first());
        self.lower_bound = brackets.bound.max(estimated.cost());
        if self.lower_bound == estimated.cost()
            && let Some(optimum) = self.under(estimate, estimated, self.has_made(allowance))?
        {
            return Ok(Some(optimum));
        }
        self.beam(estimate, brackets, BEAMS[0])?;
        // Only the exact search settles ties by the demerits, which is worth its time on a short
        // text.
        let is_worth_it = problem.tokens.len() <= SHORT_TEXT || !self.is_proven();
        if is_worth_it && let Some(optimum) = self.exact(estimate, self.has_made(allowance))? {
            return Ok(Some(optimum));
        }
        for &shape in BEAMS[1..].iter().filter(|it| it.0 * problem.tokens.len() <= MAX_BEAM_AREA) {
            if !self.is_proven() {
                self.beam(estimate, brackets, shape)?;
            }
        }
        // Whether a text is valid is always found out, however long that takes.
        let (is_bounded, is_invalid) = (budget.limits().max_steps.is_none(), self.lower_bound > 0);
        let has_made = self.has_made(allowance + MAX_ITEMS);
        let pauses = |chart: &Chart<'_>, meter: &Meter<'_>| {
            is_bounded && (is_invalid || chart.reached.cost() > 0) && has_made(chart, meter)
        };
        if !self.is_proven()
            && let Some(optimum) = self.exact(estimate, pauses)?
        {
            return Ok(Some(optimum));
        }
        if self.is_proven() || self.best.is_none() {
            return Ok(self.best.take().map(|it| it.1));
        }
        Err(Limit::Steps(self.meter.steps))
    }

    fn allowance(&self) -> usize {
        ALLOWANCE.0 + ALLOWANCE.1 * self.problem.tokens.len()
    }

    /// A test of whether a pass that starts now has done the work for so many items.
    fn has_worked(&self, items: usize) -> impl Fn(&Meter<'_>) -> bool + use<> {
        let most = self.meter.work + WORK_PER_ITEM * items as u64;
        move |meter| meter.work > most
    }

    /// The same, or whether it has made so many.
    fn has_made(&self, items: usize) -> impl Fn(&Chart<'_>, &Meter<'_>) -> bool + use<> {
        let has_worked = self.has_worked(items);
        move |chart, meter| chart.size() > items || has_worked(meter)
    }

    /// Whether the best parse of any beam is all that is wanted.
    fn is_proven(&self) -> bool {
        self.problem.wanted == Wanted::One
            && self.best.as_ref().is_some_and(|it| it.1.cost == self.lower_bound)
    }

    /// Only the work is bounded: a deep grammar makes many items for a token, and none in vain.
    fn without_errors(
        &mut self,
        brackets: &Brackets,
        pauses: impl Fn(&Meter<'_>) -> bool,
    ) -> Result<Option<Optimum>, Limit> {
        if brackets.bound > 0 {
            return Ok(None);
        }
        let estimate = Estimate::blunt(self.problem, self.network, self.meter.budget)?;
        self.under(&estimate, Price::FREE, |_, meter| pauses(meter))
    }

    fn exact(
        &mut self,
        estimate: &Estimate,
        pauses: impl Fn(&Chart<'_>, &Meter<'_>) -> bool,
    ) -> Result<Option<Optimum>, Limit> {
        self.under(estimate, self.best.as_ref().map_or(Price::INFINITE, |it| it.0), pauses)
    }

    fn under(
        &mut self,
        estimate: &Estimate,
        ceiling: Price,
        pauses: impl Fn(&Chart<'_>, &Meter<'_>) -> bool,
    ) -> Result<Option<Optimum>, Limit> {
        let mut chart = Chart::new(self.problem, self.network, estimate);
        let filled = chart.fill(ceiling, &mut self.meter, pauses);
        self.lower_bound = self.lower_bound.max(chart.reached.cost());
        let Some((goal, price)) = filled? else { return Ok(None) };
        let parses = Odometer::walks(|odometer| trace(&chart, goal, odometer, self.meter.budget));
        Optimum::gather(self.problem, price.cost(), parses).map(Some)
    }

    fn beam(
        &mut self,
        estimate: &Estimate,
        brackets: &Brackets,
        (width, debt): (usize, u8),
    ) -> Result<(), Limit> {
        let mut chart = Chart::new(self.problem, self.network, estimate);
        let alert = ALERT.0.min(ALERT.1 / (self.lower_bound as usize + 1));
        let Some((goal, price)) =
            chart.fill_beam(brackets, Shape { width, alert, debt }, &mut self.meter)?
        else {
            let is_stuck = self.network.is_shared && self.best.is_none();
            return if is_stuck { self.unshared_beam((width, debt)) } else { Ok(()) };
        };
        if self.best.as_ref().is_none_or(|it| price < it.0) {
            let parse = trace(&chart, goal, &mut Odometer::default(), self.meter.budget)?;
            let optimum =
                parse.map(|it| Optimum { cost: price.cost(), parses: vec![it], has_more: false });
            self.best = optimum.map(|it| (price, it)).or(self.best.take());
        }
        Ok(())
    }

    /// A beam cannot back out of the dead ends that shared entries have.
    fn unshared_beam(&mut self, shape: (usize, u8)) -> Result<(), Limit> {
        let (problem, network) = (self.problem, &Network::unshared(self.problem));
        let estimate = Estimate::sharp(problem, network, self.meter.budget)?;
        let mut search = Search { network, meter: self.meter.clone(), best: None, ..*self };
        let outcome = search.beam(&estimate, &Brackets::new(problem, network), shape);
        (self.meter.steps, self.meter.work) = (search.meter.steps, search.meter.work);
        self.best = search.best;
        outcome
    }

    /// The narrowest beam after a limit, and the next if there is time.
    fn last_resort(&mut self, limit: Limit) -> Result<(), Limit> {
        let grace =
            Budget::start(Limits { timeout: Some(GRACE), ..self.meter.budget.limits().clone() });
        let budget = if let Limit::Steps(_) = limit { self.meter.budget } else { &grace };
        let (problem, network) = (self.problem, self.network);
        let (estimate, brackets) =
            (Estimate::sharp(problem, network, budget)?, Brackets::new(problem, network));
        let lower_bound =
            self.lower_bound.max(brackets.bound).max(estimate.at(0, network.first()).cost());
        let mut search =
            Search { problem, network, meter: Meter::new(budget, None), lower_bound, best: None };
        search.beam(&estimate, &brackets, BEAMS[0])?;
        if !search.is_proven() {
            _ = search.beam(&estimate, &brackets, BEAMS[1]);
        }
        self.lower_bound = lower_bound;
        self.best = search.best;
        Ok(())
    }
}
