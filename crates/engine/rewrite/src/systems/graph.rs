//! The part of a reduction graph that has been reached.
//!
//! States are numbered in the order reached, from 0. Each has the step by which it was first
//! reached, so the way back to the start is always known. The other edges are kept only on request,
//! since they outnumber the states several times over.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use lopper_heap::Term;
use lopper_program::RuleId;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, IntoNeighbors, Reversed, Visitable, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A step, from a state that is known otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Its rule.
    pub rule: RuleId,
    /// The state that it leads to.
    pub target: usize,
}

/// All that the rules do with one state.
#[derive(Debug)]
pub struct Expansion {
    /// Its steps, leftmost-outermost first.
    pub edges: Box<[Edge]>,
    /// Their distinct targets, in order.
    pub next: Box<[usize]>,
    /// Whether a rule clogs in it.
    pub clogs: bool,
}

/// There may be tens of millions, so it is two words.
#[derive(Debug)]
struct State {
    /// Canonical, so its word identifies it.
    term: Term,
    /// The start is its own parent.
    parent: u32,
    /// By its place in [`ReductionGraph::rules`].
    rule: u32,
}

/// States, their parents, and any expansions that have been kept. An [`crate::Explorer`] builds it.
#[derive(Debug)]
pub struct ReductionGraph {
    states: Vec<State>,
    numbers: HashTable<u32>,
    rules: IndexSet<RuleId, FxBuildHasher>,
    /// By state. Those at the end that have none are left off.
    expansions: Vec<Option<Expansion>>,
    /// The same edges, made when a question first needs them.
    digraph: OnceCell<DiGraph<(), ()>>,
}

fn hash(term: &Term) -> u64 {
    FxBuildHasher.hash_one(term.word())
}

impl ReductionGraph {
    /// `start` is canonical.
    pub(super) fn new(start: Term) -> Self {
        let (mut numbers, start_hash) = (HashTable::new(), hash(&start));
        numbers.insert_unique(start_hash, 0, |_| start_hash);
        let (rules, expansions, digraph) = Default::default();
        let states = vec![State { term: start, parent: 0, rule: 0 }];
        Self { states, numbers, rules, expansions, digraph }
    }

    /// The state of a canonical term that `parent` steps to. `None` if there is no number left.
    #[inline]
    pub(super) fn reach(&mut self, parent: usize, rule: RuleId, term: Term) -> Option<usize> {
        let states = &mut self.states;
        let is_same = |&state: &u32| states[state as usize].term.word() == term.word();
        let rehash = |&state: &u32| hash(&states[state as usize].term);
        let state = match self.numbers.entry(hash(&term), is_same, rehash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let state = u32::try_from(states.len()).ok()?;
                let rule = self.rules.insert_full(rule).0 as u32;
                states.push(State { term, parent: parent as u32, rule });
                self.digraph.take();
                *place.insert(state).get()
            }
        };
        Some(state as usize)
    }

    pub(super) fn keep(&mut self, state: usize, edges: &[Edge], clogs: bool) {
        let mut next: Vec<usize> = edges.iter().map(|edge| edge.target).collect();
        next.sort_unstable();
        next.dedup();
        self.expansions.resize_with(self.expansions.len().max(state + 1), || None);
        self.expansions[state] = Some(Expansion { edges: edges.into(), next: next.into(), clogs });
        self.digraph.take();
    }

    /// About what its tables will ask for when they next grow.
    pub(super) fn next_growth(&self) -> usize {
        2 * (self.states.capacity() * size_of::<State>() + self.numbers.allocation_size())
    }

    /// The numbers of its states. There is at least one.
    pub fn states(&self) -> std::ops::Range<usize> {
        0..self.states.len()
    }

    /// The term of a state. It is canonical, and so are its subterms.
    #[inline]
    pub fn term(&self, state: usize) -> &Term {
        &self.states[state].term
    }

    /// The state of a canonical term, if it has been reached.
    pub fn state_of(&self, term: &Term) -> Option<usize> {
        let is_same = |&state: &u32| self.term(state as usize).word() == term.word();
        self.numbers.find(hash(term), is_same).map(|&state| state as usize)
    }

    /// The parent of a state, the parent of that, and so on to the start.
    pub fn ancestors(&self, state: usize) -> impl Iterator<Item = usize> {
        let parent = |state: usize| (state > 0).then(|| self.states[state].parent as usize);
        std::iter::successors(parent(state), move |&state| parent(state))
    }

    /// The steps by which a state was first reached. If the search was breadth first, no path is
    /// shorter.
    pub fn path(&self, state: usize) -> Vec<Edge> {
        let edge =
            |target: usize| Edge { rule: self.rules[self.states[target].rule as usize], target };
        let states = [state].into_iter().chain(self.ancestors(state));
        let mut path: Vec<Edge> = states.take_while(|&state| state > 0).map(edge).collect();
        path.reverse();
        path
    }

    /// What the rules do with a state, if that has been kept.
    pub fn expansion(&self, state: usize) -> Option<&Expansion> {
        self.expansions.get(state)?.as_ref()
    }

    /// The distinct states that a state is known to step to, in order.
    pub fn next(&self, state: usize) -> &[usize] {
        self.expansion(state).map_or(&[], |expansion| &expansion.next)
    }

    /// The first known step from one state to another.
    pub fn edge(&self, from: usize, to: usize) -> Option<Edge> {
        self.expansion(from)?.edges.iter().copied().find(|edge| edge.target == to)
    }

    /// The distinct pairs of a state and one that it is known to step to.
    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.states().flat_map(|from| self.next(from).iter().map(move |&to| (from, to)))
    }

    fn digraph(&self) -> &DiGraph<(), ()> {
        self.digraph.get_or_init(|| {
            let mut digraph = DiGraph::with_capacity(self.states.len(), 0);
            self.states().for_each(|_| _ = digraph.add_node(()));
            digraph.extend_with_edges(self.arcs().map(|(from, to)| (from as u32, to as u32)));
            digraph
        })
    }

    /// For each state, whether `from` is known to reach it.
    pub fn reached_from(&self, from: usize) -> Vec<bool> {
        self.closure(self.digraph(), from)
    }

    /// For each state, whether it is known to reach `to`.
    pub fn reaching(&self, to: usize) -> Vec<bool> {
        self.closure(Reversed(self.digraph()), to)
    }

    fn closure(
        &self,
        digraph: impl IntoNeighbors<NodeId = NodeIndex> + Visitable,
        first: usize,
    ) -> Vec<bool> {
        let mut found = vec![false; self.states.len()];
        let states = Dfs::new(digraph, NodeIndex::new(first)).iter(digraph);
        states.for_each(|state| found[state.index()] = true);
        found
    }

    /// A state on a known cycle: the first that recurs, on the way from the start that always takes
    /// the earliest state from which a cycle can be reached.
    pub fn cycle(&self) -> Option<usize> {
        if self.arcs().all(|(from, to)| from < to) {
            return None;
        }
        // A component comes after all those that it reaches.
        let mut diverges = vec![false; self.states.len()];
        for component in kosaraju_scc(self.digraph()) {
            component.iter().for_each(|state| diverges[state.index()] = true);
            if let [only] = component[..] {
                diverges[only.index()] = self.next(only.index()).iter().any(|&next| diverges[next]);
            }
        }
        let (mut state, mut seen) = (0, FxHashSet::default());
        while seen.insert(state) {
            state = *self.next(state).iter().find(|&&next| diverges[next])?;
        }
        Some(state)
    }

    /// A shortest known reduction of at least one step.
    pub fn shortest_path(&self, from: usize, to: usize) -> Option<Vec<Edge>> {
        let (mut came_from, mut pending) = (FxHashMap::default(), VecDeque::from([from]));
        while !came_from.contains_key(&to) {
            let state = pending.pop_front()?;
            for &next in self.next(state) {
                came_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    state
                });
            }
        }
        let (mut path, mut state) = (Vec::new(), to);
        while state != from || path.is_empty() {
            path.push(self.edge(came_from[&state], state)?);
            state = came_from[&state];
        }
        path.reverse();
        Some(path)
    }
}
