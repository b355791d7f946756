//! The search for the least wrong of several ways to cut a text.

use std::cell::Cell;

use lopper_limits::{Budget, Limit};

use super::brackets::Brackets;
use super::estimate::Estimate;
use super::items::{Chart, ItemId, Link};
use super::lattice::{Lattice, Text};
use super::meter::Meter;
use super::network::Network;
use super::{MAX_ITEMS, Search, Stopped, parse};
use crate::problem::{Price, Problem, Token};

/// The least wrong cut of a text, or `None` if the `usual` one is as good.
/// The tokens of `problem` are those of the lattice.
pub fn cheapest_cut(
    problem: &Problem<'_>,
    lattice: &Lattice,
    usual: &[Token],
    budget: &Budget,
) -> Result<Option<Vec<Token>>, Stopped> {
    let (network, max_steps) = (&Network::new(problem), budget.limits().max_steps);
    let shared = lattice.shared();
    let lower_bound = Brackets::among(problem, network, |at| shared[at]).bound;
    let meter = Meter::new(budget, max_steps);
    let mut search = Search { problem, network, meter, lower_bound, best: None };
    let text = Text { tokens: problem.tokens, lattice: Some(lattice) };
    search.cut(text, usual).map_err(|limit| Stopped { limit, lower_bound: search.lower_bound })
}

impl Search<'_> {
    fn cut(&mut self, text: Text<'_>, usual: &[Token]) -> Result<Option<Vec<Token>>, Limit> {
        let (problem, budget, allowance) = (self.problem, self.meter.budget, self.allowance());
        let estimate = &Estimate::sharp_over(problem, text, self.network, budget)?;
        let estimated = estimate.at(0, self.network.first()).cost();
        self.lower_bound = self.lower_bound.max(estimated);
        // A bracket that the estimate does not see would use up the allowance.
        if self.lower_bound == estimated
            && let Some(cut) =
                self.cut_under(text, estimate, Price::INFINITE, self.has_made(allowance))?
        {
            return Ok(Some(cut));
        }
        // The beams may show that the usual cut meets the bound. If not, it is the one to beat.
        let known = parse(&Problem { tokens: usual, ..*problem }, budget)?.optimum;
        let Some(cost) = known.map(|it| it.cost).filter(|&it| it > self.lower_bound) else {
            return Ok(None);
        };
        let (has_made, has_paused) = (self.has_made(allowance + MAX_ITEMS), Cell::new(false));
        let pauses = |chart: &Chart<'_>, meter: &Meter<'_>| {
            has_paused.set(budget.limits().max_steps.is_none() && has_made(chart, meter));
            has_paused.get()
        };
        let cut = self.cut_under(text, estimate, Price::of(cost).less(Price::DEMERIT), pauses)?;
        if has_paused.get() { Err(Limit::Steps(self.meter.steps)) } else { Ok(cut) }
    }

    fn cut_under(
        &mut self,
        text: Text<'_>,
        estimate: &Estimate,
        ceiling: Price,
        pauses: impl Fn(&Chart<'_>, &Meter<'_>) -> bool,
    ) -> Result<Option<Vec<Token>>, Limit> {
        let mut chart = Chart::over(self.problem, text, self.network, estimate);
        let filled = chart.fill(ceiling, &mut self.meter, pauses);
        self.lower_bound = self.lower_bound.max(chart.reached.cost());
        Ok(filled?.map(|(goal, _)| self.tokens_read(&chart, text, goal)))
    }

    fn tokens_read(&self, chart: &Chart<'_>, text: Text<'_>, goal: ItemId) -> Vec<Token> {
        let (mut tokens, mut open, mut end) = (Vec::new(), vec![goal], text.end());
        while let Some(item) = open.pop() {
            let (Link::Arc { from, arc, exit }, _) = chart.links(item) else { continue };
            open.extend([from].into_iter().chain(exit));
            let (action, seam) = chart.action(from, arc);
            let priced = text.readings(seam).filter(|it| it.end == end).filter_map(|it| {
                Some((it.toll + action.reading(self.problem, it.token)?, it.token))
            });
            if let Some((_, token)) = priced.min_by_key(|it| it.0) {
                tokens.push(token.clone());
                end = seam;
            }
        }
        tokens.reverse();
        tokens
    }
}
