//! A lower bound on the price of the rest of the text, from each state and each token.
//!
//! It is the exact price in a network whose exits may return to any caller. That network has no
//! stack, so one pass from the right prices it. The bound sees every error but those of nesting,
//! and no arc lowers it by more than the arc costs, as A* needs.
//!
//! The bounds at one token, less their least, are a *profile*. Few profiles occur, and the step
//! from one to the next is worked out once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use lopper_limits::{Budget, Limit};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::lattice::{Reading, Text};
use super::network::{Action, Network, State};
use crate::problem::{Measure, Price, Problem, Terminals};

/// The most bounds that the profiles may hold between them, if a lower cap is left to try.
const MAX_BOUNDS: usize = 1 << 22;

#[derive(Clone, Copy)]
struct Column {
    least: Price,
    profile: usize,
}

pub struct Estimate {
    /// One before each token, and one at the end.
    columns: Vec<Column>,
    profiles: IndexSet<Box<[Price]>, FxBuildHasher>,
}

impl Estimate {
    /// One that tells only where the rest of the text is free.
    pub fn blunt(problem: &Problem<'_>, network: &Network, budget: &Budget) -> Result<Self, Limit> {
        let estimate = Self::capped(
            problem,
            Text::plain(problem),
            network,
            Price::DEMERIT,
            usize::MAX,
            budget,
        )?;
        Ok(estimate.expect("it has all the room"))
    }

    /// The best that has room. A large grammar has more profiles, and each is larger.
    pub fn sharp(problem: &Problem<'_>, network: &Network, budget: &Budget) -> Result<Self, Limit> {
        Self::sharp_over(problem, Text::plain(problem), network, budget)
    }

    /// The same, for a text that may have a choice of tokens.
    pub fn sharp_over(
        problem: &Problem<'_>,
        text: Text<'_>,
        network: &Network,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let caps = match problem.measure {
            Measure::Edits => [8, 3, 2],
            Measure::Unmatched => [64, 8, 2],
        };
        for cap in caps.map(Price::of) {
            if let Some(estimate) = Self::capped(problem, text, network, cap, MAX_BOUNDS, budget)? {
                return Ok(estimate);
            }
        }
        Self::capped(problem, text, network, Price::of(1), usize::MAX, budget)
            .map(|it| it.expect("it has all the room"))
    }

    /// No profile rises by more than `cap` above its least. Without a cap, no two would be alike.
    fn capped(
        problem: &Problem<'_>,
        text: Text<'_>,
        network: &Network,
        cap: Price,
        room: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let sources = silent_sources(network);
        let mut profiles = IndexSet::<Box<[Price]>, _>::default();
        let settle = |mut bounds: Vec<Price>, profiles: &mut IndexSet<_, _>| {
            let least = *bounds.iter().min().expect("there are states");
            spread(&mut bounds, &sources, least + cap);
            let profile = bounds.iter().map(|it| it.less(least).min(cap));
            Column { least, profile: profiles.insert_full(profile.collect()).0 }
        };
        let at_end = |state| if state == network.last() { Price::FREE } else { Price::INFINITE };
        let last = settle(network.states().map(at_end).collect(), &mut profiles);
        let (mut columns, mut known) = (vec![last; text.end() as usize + 1], FxHashMap::default());
        for seam in (0..text.end()).rev() {
            let rest = |it: &Reading<'_>| columns[it.end as usize].least + it.toll;
            let least = text.readings(seam).map(|it| rest(&it)).min().expect("a token starts here");
            let ways: SmallVec<[_; 1]> = SmallVec::from_iter(text.readings(seam).map(|it| Way {
                terminals: &it.token.terminals,
                skipping: problem.skipping(it.token),
                profile: columns[it.end as usize].profile,
                excess: rest(&it).less(least),
            }));
            let is_full = known.len() * network.states().len() > room;
            let step = match known.entry(ways) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(_) if is_full => return Ok(None),
                Entry::Vacant(entry) => {
                    budget.check()?;
                    let mut bounds = vec![Price::INFINITE; network.states().len()];
                    for way in entry.key() {
                        way.lower(&mut bounds, network, &profiles[way.profile]);
                    }
                    *entry.insert(settle(bounds, &mut profiles))
                }
            };
            columns[seam as usize] = Column { least: least + step.least, profile: step.profile };
        }
        Ok(Some(Self { columns, profiles }))
    }

    /// The bound for `state`, once so many tokens are read.
    pub fn at(&self, read: u32, state: State) -> Price {
        let Column { least, profile } = self.columns[read as usize];
        least + self.profiles[profile][state.index()]
    }
}

/// All that matters of a token, and of the text after it.
#[derive(PartialEq, Eq, Hash)]
struct Way<'t> {
    terminals: &'t Terminals,
    skipping: Price,
    profile: usize,
    /// How much dearer the rest is than after the best token from the same seam.
    excess: Price,
}

impl Way<'_> {
    /// Lowers the bound of each state to what it is if its first arc is to read this token.
    fn lower(&self, bounds: &mut [Price], network: &Network, after: &[Price]) {
        for (state, bound) in network.states().zip(bounds) {
            let offers = network[state].iter().filter_map(|arc| {
                let rest = self.excess + arc.price + after[arc.to.index()];
                match arc.action {
                    Action::Match(terminal) => self.terminals.contains(&terminal).then_some(rest),
                    Action::Skip => Some(self.skipping + rest),
                    _ => None,
                }
            });
            *bound = offers.fold(*bound, Price::min);
        }
    }
}

/// For each state, those that lead to it without reading, and at what price.
fn silent_sources(network: &Network) -> Vec<Vec<(State, Price)>> {
    let mut sources = vec![Vec::new(); network.states().len()];
    for from in network.states() {
        for arc in &network[from] {
            match arc.action {
                Action::Call(callee) => {
                    sources[network.entry(callee).index()].push((from, Price::FREE));
                    sources[arc.to.index()].push((Network::exit(callee), Price::FREE));
                }
                Action::Insert(_) | Action::Gap | Action::Pass => {
                    sources[arc.to.index()].push((from, arc.price));
                }
                Action::Match(_) | Action::Skip => {}
            }
        }
    }
    sources
}

/// Lowers the bounds along the arcs that read nothing, by Dijkstra's algorithm, where that
/// brings them under `ceiling`.
fn spread(bounds: &mut [Price], sources: &[Vec<(State, Price)>], ceiling: Price) {
    let low = bounds.iter().copied().zip(0..).filter(|&(bound, _)| bound < ceiling);
    let mut queue: BinaryHeap<_> = low.map(Reverse).collect();
    while let Some(Reverse((bound, state))) = queue.pop() {
        if bound > bounds[state] {
            continue;
        }
        for &(source, price) in &sources[state] {
            if bound + price < bounds[source.index()].min(ceiling) {
                bounds[source.index()] = bound + price;
                queue.push(Reverse((bound + price, source.index())));
            }
        }
    }
}
