//! A grammar and a measure as a recursive transition network, in which errors are priced arcs.
//!
//! Each parse has just one path. To that end, tokens are deleted only on the way to a token that
//! is matched, or at the end of the text.

use std::collections::hash_map::Entry;
use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::grammar::{Nonterminal, Symbol, Terminal};
use crate::problem::{Measure, Price, Problem, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(u32);

impl State {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Reads a phrase, from its entry to its exit.
    Call(Nonterminal),
    /// Reads a token of this terminal.
    Match(Terminal),
    /// Reads any token, and pays for it besides.
    Skip,
    Insert(Terminal),
    Gap,
    Pass,
}

impl Action {
    /// The price of reading a token so, beyond that of the arc, if it can be read so.
    #[inline]
    pub fn reading(self, problem: &Problem<'_>, token: &Token) -> Option<Price> {
        match self {
            Self::Match(it) => token.terminals.contains(&it).then_some(Price::FREE),
            Self::Skip => Some(problem.skipping(token)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub action: Action,
    pub price: Price,
    pub to: State,
}

/// Where each symbol leads, short of an exit. Productions that start alike share those states.
type Prefixes = FxHashMap<(State, Symbol), State>;

/// The states start with the entry and the exit of each nonterminal. No arc leaves an exit.
pub struct Network {
    arcs: Vec<Vec<Arc>>,
    /// For each nonterminal, the one whose entry it uses.
    heads: Vec<Nonterminal>,
    /// Whether some use another's, so that a call may end in an exit which its caller cannot take.
    pub is_shared: bool,
}

impl Network {
    /// One in which each family has one entry.
    pub fn new(problem: &Problem<'_>) -> Self {
        let grammar = problem.grammar;
        Self::with_heads(problem, grammar.nonterminals().map(|it| grammar.head(it)).collect())
    }

    /// One in which each nonterminal has its own.
    pub fn unshared(problem: &Problem<'_>) -> Self {
        Self::with_heads(problem, problem.grammar.nonterminals().collect())
    }

    fn with_heads(problem: &Problem<'_>, heads: Vec<Nonterminal>) -> Self {
        let is_shared = problem.grammar.nonterminals().ne(heads.iter().copied());
        let mut network = Self { arcs: vec![Vec::new(); 2 * heads.len() + 2], heads, is_shared };
        let (first, last) = (network.first(), network.last());
        network.link(first, Action::Call(problem.start), Price::FREE, last);
        let shortest = problem.grammar.shortest_texts();
        // Edits can finish any other production, so no search has to back out of one.
        let is_dead = |it: &Symbol| {
            problem.measure == Measure::Edits
                && it.nonterminal().is_some_and(|it| shortest[it.index()].is_none())
        };
        let mut prefixes = Prefixes::default();
        for left in problem.grammar.nonterminals() {
            for right in problem.grammar.productions(left).filter(|it| !it.iter().any(is_dead)) {
                network.add_production(left, right, &mut prefixes);
            }
        }
        match problem.measure {
            Measure::Edits => network.add_edits(problem),
            Measure::Unmatched => network.add_giving_up(problem, &shortest),
        }
        network
    }

    pub fn entry(&self, nonterminal: Nonterminal) -> State {
        State(2 * self.heads[nonterminal.index()].0)
    }

    pub fn exit(nonterminal: Nonterminal) -> State {
        State(2 * nonterminal.0 + 1)
    }

    /// Where the text starts.
    pub fn first(&self) -> State {
        State(2 * self.heads.len() as u32)
    }

    /// Where it is to end.
    pub fn last(&self) -> State {
        State(self.first().0 + 1)
    }

    pub fn is_exit(&self, state: State) -> bool {
        state < self.first() && state.0 % 2 == 1
    }

    pub fn states(&self) -> impl ExactSizeIterator<Item = State> + use<> {
        (0..self.arcs.len() as u32).map(State)
    }

    fn add_production(&mut self, left: Nonterminal, right: &[Symbol], prefixes: &mut Prefixes) {
        let (mut from, exit) = (self.entry(left), Self::exit(left));
        if right.is_empty() {
            self.link(from, Action::Pass, Price::FREE, exit);
        }
        for (index, &symbol) in right.iter().enumerate() {
            let to = match prefixes.entry((from, symbol)) {
                _ if index + 1 == right.len() => exit,
                Entry::Vacant(entry) => *entry.insert(self.fresh()),
                Entry::Occupied(entry) => {
                    from = *entry.get();
                    continue;
                }
            };
            match symbol {
                Symbol::Nonterminal(it) => self.link(from, Action::Call(it), Price::FREE, to),
                Symbol::Terminal(it) => self.link(from, Action::Match(it), Price::FREE, to),
            }
            from = to;
        }
    }

    fn add_edits(&mut self, problem: &Problem<'_>) {
        let ambiguous = problem.ambiguous_keywords();
        for from in self.states() {
            let matches = Vec::from_iter(
                self[from].iter().copied().filter(|it| matches!(it.action, Action::Match(_))),
            );
            for arc in &matches {
                let Action::Match(terminal) = arc.action else { continue };
                // In `let = 1` a name is missing, and not a `let` before the name `let`.
                let doubt =
                    if ambiguous.contains(&terminal) { problem.doubt() } else { Price::FREE };
                self.link(
                    from,
                    Action::Insert(terminal),
                    problem.inserting(terminal) + doubt,
                    arc.to,
                );
            }
            if !matches.is_empty() {
                self.add_skipping(from, Price::FREE, matches);
            }
        }
        self.link(self.last(), Action::Skip, Price::FREE, self.last());
    }

    /// A helper is no phrase to the user, so it cannot be left unmatched.
    fn add_giving_up(&mut self, problem: &Problem<'_>, shortest: &[Option<u64>]) {
        for nonterminal in
            problem.grammar.nonterminals().filter(|&it| problem.grammar.is_phrase(it))
        {
            let (entry, exit) = (self.entry(nonterminal), Self::exit(nonterminal));
            let pass = Arc { action: Action::Pass, price: Price::FREE, to: exit };
            self.add_skipping(entry, problem.giving_up(), vec![pass]);
            if shortest[nonterminal.index()] != Some(0) {
                self.link(entry, Action::Gap, problem.giving_up(), exit);
            }
        }
    }

    /// Adds a way that skips one token or more, and `then` takes one of some arcs.
    fn add_skipping(&mut self, from: State, price: Price, then: Vec<Arc>) {
        let skipping = self.fresh();
        self.link(from, Action::Skip, price, skipping);
        self.arcs[skipping.index()] = then;
        self.link(skipping, Action::Skip, Price::FREE, skipping);
    }

    fn fresh(&mut self) -> State {
        self.arcs.push(Vec::new());
        State(self.arcs.len() as u32 - 1)
    }

    fn link(&mut self, from: State, action: Action, price: Price, to: State) {
        self.arcs[from.index()].push(Arc { action, price, to });
    }
}

impl Index<State> for Network {
    type Output = [Arc];

    fn index(&self, state: State) -> &[Arc] {
        &self.arcs[state.index()]
    }
}
