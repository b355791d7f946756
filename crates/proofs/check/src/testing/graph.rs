//! The reduction graph of one case: all of it if it is small, or else its start and some walks.

use std::cell::OnceCell;
use std::ops::Deref;

use fastrand::Rng;
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::{RuleId, SystemId};
use lopper_rewrite::{Edge, Explorer, ReductionGraph};
use lopper_signature::Type;
use rustc_hash::FxHashSet;

use super::lab::{Lab, Stop, within_limits};
use crate::finding::Step;
use crate::open::size_up_to;

/// How much of a graph is built.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// The states that are reached breadth first.
    states: usize,
    /// The steps of a walk.
    length: usize,
    /// The nodes of a term whose steps are found.
    size: usize,
    /// The nodes of all the terms that a walk sees.
    work: usize,
}

impl Bounds {
    pub const USUAL: Self = Self { states: 160, length: 100, size: 300, work: 50_000 };
    /// For a second look at a case in which a walk did not end.
    pub const PATIENT: Self = Self { states: 0, length: 100_000, size: 3000, work: 5_000_000 };
}

/// The ways in which a walk chooses its steps.
#[derive(Clone, Copy)]
enum Walk {
    First,
    Last,
    Random,
}

/// The first state is the case.
pub(crate) struct Graph {
    graph: ReductionGraph,
    /// By state, as [`Self::reach`] gives it.
    reach: Vec<OnceCell<Option<Vec<bool>>>>,
    /// Whether the steps of every state are known.
    pub(super) is_complete: bool,
    /// The states of a walk that a bound stopped.
    pub(super) runaway: Option<Vec<usize>>,
    /// A state in which a guard or a right side went over the limits.
    pub(super) overrun: Option<usize>,
}

impl Deref for Graph {
    type Target = ReductionGraph;

    fn deref(&self) -> &ReductionGraph {
        &self.graph
    }
}

struct Builder<'a, 'e, 'p> {
    lab: &'a Lab<'e, 'p>,
    explorer: Explorer<'a, 'e, 'p>,
    bounds: Bounds,
    runaway: Option<Vec<usize>>,
    overrun: Option<usize>,
}

impl Builder<'_, '_, '_> {
    fn count(&self) -> usize {
        self.explorer.graph().states().len()
    }

    /// Finds the steps of a state. Returns the work that took, or `None` if it is too large.
    fn expand(&mut self, state: usize) -> Result<Option<usize>, Stop> {
        let graph = self.explorer.graph();
        if graph.expansion(state).is_some() {
            return Ok(Some(0));
        }
        let Some(size) = size_up_to(graph.term(state), self.bounds.size) else { return Ok(None) };
        self.overrun = Some(state);
        self.lab.run(|_| self.explorer.expand(state))?;
        self.overrun = None;
        Ok(Some(size * self.explorer.graph().next(state).len()))
    }

    fn build(&mut self) -> Result<(), Stop> {
        let mut done = 0;
        while done < self.count()
            && self.count() <= self.bounds.states
            && self.expand(done)?.is_some()
        {
            done += 1;
        }
        if done < self.count() {
            // The seed is fixed, so that a case has the same graph when it is replayed.
            let rng = &mut Rng::with_seed(0);
            for walk in [Walk::First, Walk::Last, Walk::Random] {
                if self.runaway.is_none() {
                    self.runaway = self.walk(walk, rng)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the walk if a bound stops it before a normal form or a cycle does.
    fn walk(&mut self, walk: Walk, rng: &mut Rng) -> Result<Option<Vec<usize>>, Stop> {
        let (mut path, mut seen, mut work) = (vec![0], FxHashSet::from_iter([0]), 0);
        while path.len() <= self.bounds.length && work <= self.bounds.work {
            let state = path[path.len() - 1];
            let Some(spent) = self.expand(state)? else { break };
            let edges = self.explorer.graph().expansion(state).map_or(&[][..], |it| &it.edges);
            let edge = match walk {
                Walk::First => edges.first(),
                Walk::Last => edges.last(),
                Walk::Random => rng.choice(edges),
            };
            let Some(edge) = edge.filter(|edge| seen.insert(edge.target)) else { return Ok(None) };
            path.push(edge.target);
            work += spent;
        }
        Ok(Some(path))
    }
}

impl Graph {
    pub fn new(
        lab: &Lab<'_, '_>,
        system: SystemId,
        ty: &Type,
        start: &Term,
        bounds: Bounds,
    ) -> Result<Self, Limit> {
        let relation = lab.relation(system, ty);
        let explorer = Explorer::new(&relation, start);
        let mut builder = Builder { lab, explorer, bounds, runaway: None, overrun: None };
        within_limits(builder.build())?;
        let Builder { explorer, runaway, overrun, .. } = builder;
        let graph = explorer.into_graph();
        let is_complete = graph.states().all(|state| graph.expansion(state).is_some());
        let reach = vec![OnceCell::new(); graph.states().len()];
        Ok(Self { graph, reach, is_complete, runaway, overrun })
    }

    /// The rule of each step that was found.
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        let expansions = self.states().filter_map(|state| self.expansion(state));
        expansions.flat_map(|expansion| &expansion.edges).map(|edge| edge.rule)
    }

    pub(super) fn is_expanded(&self, state: usize) -> bool {
        self.expansion(state).is_some()
    }

    pub(super) fn clogs(&self, state: usize) -> bool {
        self.expansion(state).is_some_and(|expansion| expansion.clogs)
    }

    /// The states that are known to have no step.
    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        self.states().filter(|&state| self.is_expanded(state) && self.next(state).is_empty())
    }

    /// For each state, whether `from` reaches it. `None` unless all that it reaches is known.
    pub(super) fn reach(&self, from: usize) -> Option<&[bool]> {
        let search = || {
            let reached = self.is_expanded(from).then(|| self.reached_from(from))?;
            self.states().all(|state| !reached[state] || self.is_expanded(state)).then_some(reached)
        };
        self.reach[from].get_or_init(search).as_deref()
    }

    fn shown(&self, Edge { rule, target }: Edge) -> Step {
        Step { rule, term: self.term(target).clone() }
    }

    pub(super) fn step(&self, from: usize, to: usize) -> Step {
        self.shown(self.edge(from, to).expect("there is such a step"))
    }

    /// A shortest reduction of at least one step, or no steps if there is none.
    pub(super) fn reduction(&self, from: usize, to: usize) -> Vec<Step> {
        self.shortest_path(from, to).into_iter().flatten().map(|edge| self.shown(edge)).collect()
    }
}
