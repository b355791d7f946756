//! Building a reduction graph: breadth first under a visitor, or state by state in any order.
//!
//! It runs on one core. Nearly all its time goes to the one table of states, and threads cannot
//! share terms.

use std::ops::ControlFlow;

use lopper_heap::Term;
use lopper_program::RuleId;

use super::graph::{Edge, ReductionGraph};
use super::relation::Relation;
use super::successors::Successors;
use crate::Stopped;
use crate::meter::Halt;

/// After so many states, it is checked that the system would let the tables double. If it refused
/// as they did, all that was found would be lost.
const GROWTH_PERIOD: usize = 1 << 10;

/// What a breadth-first search tells its visitor. For each state they come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// The steps of a state are about to be found. Every nearer state has had its turn.
    Enter {
        /// The state.
        state: usize,
        /// The length of a shortest path to it.
        depth: usize,
    },
    /// They have been found.
    Found {
        /// The state.
        state: usize,
        /// How many there are.
        steps: usize,
        /// Whether a rule clogs in it.
        clogs: bool,
    },
    /// One of them is taken.
    Step {
        /// The state.
        state: usize,
        /// The step.
        edge: Edge,
        /// Whether its target is reached for the first time.
        is_new: bool,
    },
}

/// A reduction graph, with what it takes to extend it.
pub struct Explorer<'r, 'e, 'p> {
    relation: &'r Relation<'e, 'p>,
    successors: Successors<'r, 'e, 'p>,
    graph: ReductionGraph,
}

impl<'r, 'e, 'p> Explorer<'r, 'e, 'p> {
    /// Its graph holds only `start`, which has the relation's type.
    pub fn new(relation: &'r Relation<'e, 'p>, start: &Term) -> Self {
        let mut successors = Successors::new(relation);
        Self {
            relation,
            graph: ReductionGraph::new(relation.engine.program, successors.canonical(start)),
            successors,
        }
    }

    /// The graph so far.
    pub fn graph(&self) -> &ReductionGraph {
        &self.graph
    }

    /// The same, with all else given back.
    pub fn into_graph(self) -> ReductionGraph {
        self.graph
    }

    /// Finds and keeps the [`ReductionGraph::expansion`] of a state, for a search that has an order
    /// and bounds of its own. The steps do not count against the limit.
    pub fn expand(&mut self, state: usize) -> Result<(), Stopped> {
        let (engine, mut steps) = (self.relation.engine, Vec::new());
        let clogs = engine.enter(|| self.successors.of(self.graph.term(state), &mut steps))?;
        let edges = steps.into_iter().map(|(rule, term)| self.take(state, rule, term));
        let edges = edges.collect::<Result<Vec<_>, _>>().map_err(|it| engine.meter.why(it))?;
        self.graph.keep(state, &edges, clogs);
        Ok(())
    }

    /// Searches breadth first from the start, until it has seen every state or the visitor breaks.
    /// It keeps no expansion. Depths are right unless [`Self::expand`] has been used.
    pub fn search<B>(
        &mut self,
        mut visit: impl FnMut(&ReductionGraph, Visit) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        let (relation, mut steps) = (self.relation, Vec::new());
        relation.engine.enter(|| {
            // The states before `reached` have been reached by this search, and those from `deeper`
            // on lie one step deeper than the present one.
            let (mut state, mut reached, mut depth, mut deeper) = (0, 1, 0, 1);
            while state < self.graph.states().len() {
                if state == deeper {
                    (depth, deeper) = (depth + 1, reached);
                }
                if let ControlFlow::Break(end) = visit(&self.graph, Visit::Enter { state, depth }) {
                    return Ok(ControlFlow::Break(end));
                }
                let clogs = self.successors.of(self.graph.term(state), &mut steps)?;
                let found = Visit::Found { state, steps: steps.len(), clogs };
                if let ControlFlow::Break(end) = visit(&self.graph, found) {
                    return Ok(ControlFlow::Break(end));
                }
                for (rule, term) in steps.drain(..) {
                    relation.count_step(rule)?;
                    let edge = self.take(state, rule, term)?;
                    let step = Visit::Step { state, edge, is_new: edge.target >= reached };
                    reached = reached.max(edge.target + 1);
                    if let ControlFlow::Break(end) = visit(&self.graph, step) {
                        return Ok(ControlFlow::Break(end));
                    }
                }
                state += 1;
                if state.is_multiple_of(GROWTH_PERIOD) {
                    self.reserve_growth()?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    #[inline(always)]
    fn take(&mut self, state: usize, rule: RuleId, term: Term) -> Result<Edge, Halt> {
        let meter = &self.relation.engine.meter;
        let target = self.graph.reach(state, rule, term);
        Ok(Edge {
            rule,
            target: target.ok_or_else(|| meter.stop(meter.budget.memory_limit(), None))?,
        })
    }

    fn reserve_growth(&self) -> Result<(), Halt> {
        let (meter, bytes) =
            (&self.relation.engine.meter, self.successors.next_growth() + self.graph.next_growth());
        meter.budget.reserve_mapping(bytes).map_err(|limit| meter.stop(limit, None))
    }
}
