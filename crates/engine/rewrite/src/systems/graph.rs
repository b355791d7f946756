//! The part of a reduction graph that has been reached.
//!
//! States are numbered in the order reached, from 0. Each has the step by which it was first
//! reached, so the way back to the start is always known. The other edges are kept only on request,
//! since they outnumber the states several times over.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use lopper_heap::Term;
use lopper_program::{Program, RuleId, SystemId};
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
    /// By its place among all the program's rules.
    rule: u32,
}

/// States, their parents, and any expansions that have been kept. An [`crate::Explorer`] builds it.
#[derive(Debug)]
pub struct ReductionGraph {
    states: Vec<State>,
    numbers: HashTable<u32>,
    /// By system: how many rules those before it have.
    first_rules: Vec<usize>,
    /// By state. Those at the end that have none are left off.
    expansions: Vec<Option<Expansion>>,
    /// The same edges, made when a question first needs them.
    digraph: OnceCell<DiGraph<(), ()>>,
}

#[inline]
fn hash(term: &Term) -> u64 {
    FxBuildHasher.hash_one(term.word())
}

impl ReductionGraph {
    /// `start` is canonical.
    pub(super) fn new(program: &Program, start: Term) -> Self {
        let (mut numbers, start_hash) = (HashTable::new(), hash(&start));
        numbers.insert_unique(start_hash, 0, |_| start_hash);
        let counts = program.systems().map(|system| program[system].rules.len());
        let first_rules =
            counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
        let (expansions, digraph) = Default::default();
        let states = vec![State { term: start, parent: 0, rule: 0 }];
        Self { states, numbers, first_rules, expansions, digraph }
    }

    /// The state of a canonical term that `parent` steps to. `None` if there is no number left.
    #[inline(always)]
    pub(super) fn reach(&mut self, parent: usize, rule: RuleId, term: Term) -> Option<usize> {
        self.state_of(&term).or_else(|| self.add(parent, rule, term))
    }

    fn add(&mut self, parent: usize, rule: RuleId, term: Term) -> Option<usize> {
        let (states, state) = (&self.states, u32::try_from(self.states.len()).ok()?);
        self.numbers.insert_unique(hash(&term), state, |&it| hash(&states[it as usize].term));
        let rule = (self.first_rules[rule.system.0] + rule.index) as u32;
        self.states.push(State { term, parent: parent as u32, rule });
        if self.digraph.get().is_some() {
            self.digraph.take();
        }
        Some(state as usize)
    }

    /// The step by which a state other than the start was first reached.
    fn edge_into(&self, target: usize) -> Edge {
        let rule = self.states[target].rule as usize;
        let system = self.first_rules.partition_point(|&first| first <= rule) - 1;
        let rule = RuleId { system: SystemId(system), index: rule - self.first_rules[system] };
        Edge { rule, target }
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
    #[inline]
    pub fn states(&self) -> std::ops::Range<usize> {
        0..self.states.len()
    }

    /// The term of a state. It is canonical, and so are its subterms.
    #[inline]
    pub fn term(&self, state: usize) -> &Term {
        &self.states[state].term
    }

    /// The state of a canonical term, if it has been reached.
    #[inline(always)]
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
        let states = [state].into_iter().chain(self.ancestors(state));
        let mut path: Vec<Edge> =
            states.take_while(|&state| state > 0).map(|state| self.edge_into(state)).collect();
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
