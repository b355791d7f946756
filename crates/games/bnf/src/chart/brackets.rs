//! Brackets: pairs of terminals that balance in every production, and so in every valid text.
//!
//! An edit changes the number of brackets without a partner by one at most. So that number is a
//! lower bound on the cost, and it sees just the errors that the [estimate](super::estimate) does
//! not.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::network::{Action, Network, State};
use crate::grammar::{Grammar, Symbol, Terminal};
use crate::problem::{Measure, Problem};

/// How many pairs steer a search.
const STEERING: usize = 4;

/// For each pair that steers, how many more brackets are opened than closed.
pub type Depths = [i32; STEERING];

pub fn sum(a: Depths, b: Depths) -> Depths {
    std::array::from_fn(|pair| a[pair] + b[pair])
}

/// The brackets without a partner in some part of a text.
#[derive(Clone, Copy, Default)]
struct Unpaired {
    closers: i32,
    openers: i32,
}

pub struct Brackets {
    /// No parse costs less.
    pub bound: u32,
    /// Before each token and at the end, for the rest of the text.
    rests: Vec<[Unpaired; STEERING]>,
    /// For each state, since the entry of its nonterminal.
    depths: Vec<Depths>,
}

impl Brackets {
    pub fn new(problem: &Problem<'_>, network: &Network) -> Self {
        Self::among(problem, network, |_| true)
    }

    /// The same, if only the tokens with some numbers are sure to be in the text.
    pub fn among(
        problem: &Problem<'_>,
        network: &Network,
        is_sure: impl Fn(usize) -> bool,
    ) -> Self {
        let pairs =
            if problem.measure == Measure::Edits { pairs(problem.grammar) } else { Vec::new() };
        let mut signs = FxHashMap::default();
        for (pair, &[opener, closer]) in pairs.iter().enumerate() {
            signs.extend([(opener, (pair, 1)), (closer, (pair, -1))]);
        }
        // Each pair's places in the text. A token that could be something else too proves nothing.
        let mut places = vec![Some(Vec::new()); pairs.len()];
        for (at, token) in problem.tokens.iter().enumerate() {
            for &(pair, sign) in token.terminals.iter().filter_map(|it| signs.get(it)) {
                match &mut places[pair] {
                    Some(list) if token.terminals.len() == 1 && is_sure(at) => {
                        list.push((at, sign))
                    }
                    unsure => *unsure = None,
                }
            }
        }
        let faults = |places: &[(usize, i32)]| {
            let whole = places.iter().rfold(Unpaired::default(), |rest, it| rest.after(it.1));
            (whole.closers + whole.openers) as u32
        };
        let mut sure = Vec::from_iter(
            pairs.into_iter().zip(places).filter_map(|(it, places)| Some((it, places?))),
        );
        sure.sort_by_cached_key(|(_, places)| Reverse((faults(places), places.len())));
        let mut rests = vec![[Unpaired::default(); STEERING]; problem.tokens.len() + 1];
        for (pair, (_, places)) in sure.iter().enumerate().take(STEERING) {
            let mut places = places.iter().rev().peekable();
            for at in (0..problem.tokens.len()).rev() {
                let rest = rests[at + 1][pair];
                rests[at][pair] =
                    places.next_if(|it| it.0 == at).map_or(rest, |it| rest.after(it.1));
            }
        }
        let steering = Vec::from_iter(sure.iter().take(STEERING).map(|it| it.0));
        let bound = sure.iter().map(|(_, places)| faults(places)).sum();
        Self { bound, rests, depths: depths(network, &steering) }
    }

    pub fn depths(&self, state: State) -> Depths {
        self.depths[state.index()]
    }

    /// How many brackets lack a partner, if so many are open once so many tokens are read.
    pub fn unpaired(&self, open: Depths, read: u32) -> u32 {
        let rests = self.rests[read as usize].iter().zip(open);
        rests.map(|(rest, open)| open.abs_diff(rest.closers) + rest.openers as u32).sum()
    }
}

impl Unpaired {
    /// The same part with a bracket before it.
    fn after(self, sign: i32) -> Self {
        match self.closers - sign {
            -1 => Self { openers: self.openers + 1, ..self },
            closers => Self { closers, ..self },
        }
    }
}

/// Openers and closers. No terminal is in two pairs.
fn pairs(grammar: &Grammar) -> Vec<[Terminal; 2]> {
    let mut places = IndexMap::<Terminal, (Vec<usize>, Vec<usize>)>::new();
    for (production, (_, right)) in grammar.all_productions().enumerate() {
        for (at, symbol) in right.iter().enumerate() {
            if let Symbol::Terminal(terminal) = *symbol {
                let (productions, offsets) = places.entry(terminal).or_default();
                productions.push(production);
                offsets.push(at);
            }
        }
    }
    let mut alike = IndexMap::<&[usize], Vec<(Terminal, &[usize])>>::new();
    for (&terminal, (productions, offsets)) in &places {
        alike.entry(productions).or_default().push((terminal, offsets));
    }
    let mut pairs = Vec::new();
    for mut terminals in alike.values().map(Vec::as_slice) {
        while let [(opener, opened), inner @ .., (closer, closed)] = terminals {
            if opened.iter().zip(*closed).all(|(a, b)| a < b) {
                pairs.push([*opener, *closer]);
            }
            terminals = inner;
        }
    }
    pairs
}

fn depths(network: &Network, pairs: &[[Terminal; 2]]) -> Vec<Depths> {
    let mut depths = vec![Depths::default(); network.states().len()];
    // Short of an exit, an arc leads to no earlier state, and all ways to a state are alike.
    for from in network.states() {
        for arc in network[from].iter().filter(|it| it.to > from) {
            let mut depth = depths[from.index()];
            if let Action::Match(terminal) | Action::Insert(terminal) = arc.action {
                for (depth, &[opener, closer]) in depth.iter_mut().zip(pairs) {
                    *depth += i32::from(terminal == opener) - i32::from(terminal == closer);
                }
            }
            depths[arc.to.index()] = depth;
        }
    }
    depths
}
