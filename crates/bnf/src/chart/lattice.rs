//! Several ways to cut one text, and the search for the least wrong of them.
//!
//! The chart and its estimate go from seam to seam. In a plain text one token starts at each seam,
//! and ends at the next. In a lattice several may start there.

use std::cell::Cell;
use std::ops::Range;

use lopper_limits::{Budget, Limit};

use super::brackets::Brackets;
use super::estimate::Estimate;
use super::items::{Chart, ItemId, Link};
use super::meter::Meter;
use super::network::Network;
use super::{MAX_ITEMS, Search, Stopped, parse};
use crate::problem::{Price, Problem, Token};

/// Where a token of a lattice lies.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// The numbers of the seams before and after it.
    pub seams: [u32; 2],
    /// Whether it is of the usual cut, which wins a tie.
    pub is_usual: bool,
}

/// How the tokens of a problem are joined, if they are not all in a row.
pub struct Lattice {
    /// One for each token, in the order of their starts.
    stretches: Vec<Stretch>,
    /// For each seam, the tokens that start there.
    starts: Vec<Range<usize>>,
}

/// A way on from a seam.
pub struct Reading<'t> {
    pub token: &'t Token,
    pub end: u32,
    /// What taking it costs in any case.
    pub toll: Price,
}

/// A text, with or without a choice of tokens.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub tokens: &'a [Token],
    pub lattice: Option<&'a Lattice>,
}

impl<'a> Text<'a> {
    pub fn plain(problem: &Problem<'a>) -> Self {
        Self { tokens: problem.tokens, lattice: None }
    }

    /// The number of the last seam.
    pub fn end(self) -> u32 {
        self.lattice.map_or(self.tokens.len(), |it| it.starts.len() - 1) as u32
    }

    #[inline]
    pub fn readings(self, seam: u32) -> impl ExactSizeIterator<Item = Reading<'a>> {
        let at = seam as usize;
        let numbers =
            self.lattice.map_or(at..self.tokens.len().min(at + 1), |it| it.starts[at].clone());
        numbers.map(move |number| {
            let stretch = self.lattice.map(|it| it.stretches[number]);
            Reading {
                token: &self.tokens[number],
                end: stretch.map_or(seam + 1, |it| it.seams[1]),
                toll: if stretch.is_none_or(|it| it.is_usual) {
                    Price::FREE
                } else {
                    Price::DETOUR
                },
            }
        })
    }
}

impl Lattice {
    /// Some token starts at each seam but the last.
    pub fn new(stretches: Vec<Stretch>) -> Self {
        let mut starts = Vec::<Range<usize>>::new();
        for run in stretches.chunk_by(|a, b| a.seams[0] == b.seams[0]).chain([&[][..]]) {
            let first = starts.last().map_or(0, |it| it.end);
            starts.push(first..first + run.len());
        }
        Self { stretches, starts }
    }

    /// For each token, whether every cut has it.
    fn shared(&self) -> Vec<bool> {
        let mut reach = 0;
        let is_shared = |&Stretch { seams: [from, to], .. }: &Stretch| {
            let is_alone = reach <= from && self.starts[from as usize].len() == 1;
            reach = reach.max(to);
            is_alone
        };
        self.stretches.iter().map(is_shared).collect()
    }
}

/// The least wrong cut of a text that no cut makes valid, or `None` if the `usual` one is as good.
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
        self.lower_bound = self.lower_bound.max(estimate.at(0, self.network.first()).cost());
        let pauses = self.has_made(allowance);
        if let Some(cut) = self.cut_under(text, estimate, Price::INFINITE, pauses)? {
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
