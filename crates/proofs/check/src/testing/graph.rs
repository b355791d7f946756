//! The reduction graph of one case: all of it if it is small, or else its start and some walks.

use std::cell::OnceCell;
use std::collections::VecDeque;

use fastrand::Rng;
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::{RuleId, SystemId};
use lopper_rewrite::Successors;
use lopper_signature::Type;
use rustc_hash::{FxHashMap, FxHashSet};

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

pub(super) struct State {
    pub term: Term,
    /// The state from which it was first reached.
    pub parent: Option<usize>,
    /// `None` until they have been found.
    pub steps: Option<Vec<(RuleId, usize)>>,
    /// The distinct states that it steps to.
    pub next: Vec<usize>,
    pub clogs: bool,
    reach: OnceCell<Option<Vec<bool>>>,
}

pub(crate) struct Graph {
    /// The first is the case.
    pub(super) states: Vec<State>,
    /// By the word of the canonical term.
    pub(super) numbers: FxHashMap<u64, usize>,
    /// Whether the steps of every state are known.
    pub(super) is_complete: bool,
    /// The states of a walk that a bound stopped.
    pub(super) runaway: Option<Vec<usize>>,
    /// A state in which a guard or a right side went over the limits.
    pub(super) overrun: Option<usize>,
}

struct Builder<'a, 'e, 'p> {
    lab: &'a Lab<'e, 'p>,
    successors: Successors<'a, 'e, 'p>,
    bounds: Bounds,
    graph: Graph,
}

impl Builder<'_, '_, '_> {
    fn add(&mut self, term: Term, parent: Option<usize>) -> usize {
        let Graph { states, numbers, .. } = &mut self.graph;
        *numbers.entry(term.word()).or_insert_with(|| {
            let (next, reach) = Default::default();
            states.push(State { term, parent, steps: None, next, clogs: false, reach });
            states.len() - 1
        })
    }

    /// Finds the steps of a state. Returns the work that took, or `None` if it is too large.
    fn expand(&mut self, state: usize) -> Result<Option<usize>, Stop> {
        let State { term, steps, .. } = &self.graph.states[state];
        if steps.is_some() {
            return Ok(Some(0));
        }
        let Some(size) = size_up_to(term, self.bounds.size) else { return Ok(None) };
        let mut found = Vec::new();
        self.graph.overrun = Some(state);
        let clogs = self.lab.run(|_| self.successors.of(term, &mut found))?;
        self.graph.overrun = None;
        let steps: Vec<_> =
            found.into_iter().map(|(rule, term)| (rule, self.add(term, Some(state)))).collect();
        let state = &mut self.graph.states[state];
        state.next = steps.iter().map(|step| step.1).collect();
        state.next.sort_unstable();
        state.next.dedup();
        (state.steps, state.clogs) = (Some(steps), clogs);
        Ok(Some(size * state.next.len()))
    }

    fn build(&mut self) -> Result<(), Stop> {
        let mut done = 0;
        while done < self.graph.states.len()
            && self.graph.states.len() <= self.bounds.states
            && self.expand(done)?.is_some()
        {
            done += 1;
        }
        if done < self.graph.states.len() {
            // The seed is fixed, so that a case has the same graph when it is replayed.
            let rng = &mut Rng::with_seed(0);
            for walk in [Walk::First, Walk::Last, Walk::Random] {
                if self.graph.runaway.is_none() {
                    self.graph.runaway = self.walk(walk, rng)?;
                }
            }
        }
        self.graph.is_complete = self.graph.states.iter().all(|state| state.steps.is_some());
        Ok(())
    }

    /// Returns the walk if a bound stops it before a normal form or a cycle does.
    fn walk(&mut self, walk: Walk, rng: &mut Rng) -> Result<Option<Vec<usize>>, Stop> {
        let (mut path, mut seen, mut work) = (vec![0], FxHashSet::from_iter([0]), 0);
        while path.len() <= self.bounds.length && work <= self.bounds.work {
            let state = path[path.len() - 1];
            let Some(spent) = self.expand(state)? else { break };
            let steps = self.graph.states[state].steps.as_deref().unwrap_or_default();
            let step = match walk {
                Walk::First => steps.first(),
                Walk::Last => steps.last(),
                Walk::Random => rng.choice(steps),
            };
            let Some(&(_, next)) = step.filter(|step| seen.insert(step.1)) else { return Ok(None) };
            path.push(next);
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
        let (states, numbers) = Default::default();
        let graph = Self { states, numbers, is_complete: false, runaway: None, overrun: None };
        let mut builder = Builder { lab, successors: Successors::new(&relation), bounds, graph };
        let start = builder.successors.canonical(start);
        builder.add(start, None);
        within_limits(builder.build())?;
        Ok(builder.graph)
    }

    /// The rule of each step that was found.
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.states.iter().flat_map(|state| state.steps.iter().flatten()).map(|step| step.0)
    }

    pub(super) fn term(&self, state: usize) -> &Term {
        &self.states[state].term
    }

    pub(super) fn next(&self, state: usize) -> &[usize] {
        &self.states[state].next
    }

    pub(super) fn is_expanded(&self, state: usize) -> bool {
        self.states[state].steps.is_some()
    }

    /// The states that are known to have no step.
    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        (0..self.states.len())
            .filter(|&state| self.is_expanded(state) && self.next(state).is_empty())
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.states.len()).flat_map(|from| self.next(from).iter().map(move |&to| (from, to)))
    }

    /// For each state, whether `from` reaches it. `None` unless all that it reaches is known.
    pub(super) fn reach(&self, from: usize) -> Option<&[bool]> {
        let search = || {
            let (mut reached, mut pending) = (vec![false; self.states.len()], vec![from]);
            while let Some(state) = pending.pop() {
                if !std::mem::replace(&mut reached[state], true) {
                    self.is_expanded(state).then_some(())?;
                    pending.extend(self.next(state));
                }
            }
            Some(reached)
        };
        self.states[from].reach.get_or_init(search).as_deref()
    }

    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut before = vec![Vec::new(); self.states.len()];
        self.edges().for_each(|(from, to)| before[to].push(from));
        before
    }

    /// For each state, whether it is known to reach `to`.
    pub(super) fn reaching(&self, to: usize) -> Vec<bool> {
        let (before, mut pending) = (self.predecessors(), vec![to]);
        let mut found = vec![false; self.states.len()];
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut found[state], true) {
                pending.extend(&before[state]);
            }
        }
        found
    }

    /// A state on a cycle.
    pub(super) fn cycle(&self) -> Option<usize> {
        if self.edges().all(|(from, to)| from < to) {
            return None;
        }
        // Peel off the states that reach no cycle. Each of the rest steps to another of the rest.
        let before = self.predecessors();
        let mut open: Vec<_> = self.states.iter().map(|state| state.next.len()).collect();
        let mut peeled: Vec<_> = (0..open.len()).filter(|&state| open[state] == 0).collect();
        while let Some(state) = peeled.pop() {
            for &earlier in &before[state] {
                open[earlier] -= 1;
                peeled.extend((open[earlier] == 0).then_some(earlier));
            }
        }
        let (mut state, mut seen) = ((open[0] > 0).then_some(0)?, FxHashSet::default());
        while seen.insert(state) {
            state = *self.next(state).iter().find(|&&next| open[next] > 0)?;
        }
        Some(state)
    }

    pub(super) fn step(&self, from: usize, to: usize) -> Step {
        let mut steps = self.states[from].steps.iter().flatten();
        let rule = steps.find(|step| step.1 == to).expect("there is such a step").0;
        Step { rule, term: self.term(to).clone() }
    }

    /// A shortest reduction of at least one step, or no steps if there is none.
    pub(super) fn reduction(&self, from: usize, to: usize) -> Vec<Step> {
        let (mut came_from, mut pending) = (FxHashMap::default(), VecDeque::from([from]));
        while let Some(state) = pending.pop_front().filter(|_| !came_from.contains_key(&to)) {
            for &next in self.next(state) {
                came_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    state
                });
            }
        }
        let (mut steps, mut state) = (Vec::new(), to);
        while let Some(&earlier) =
            came_from.get(&state).filter(|_| state != from || steps.is_empty())
        {
            steps.push(self.step(earlier, state));
            state = earlier;
        }
        steps.reverse();
        steps
    }
}
