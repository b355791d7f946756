//! Yacc's automaton, and the moves that its precedences take away.
//!
//! The states are those of LR(0). A *call* is a nonterminal in a state, and the lookaheads of
//! LALR(1) are the tokens that can follow the calls.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::grammar::{Grammar, Nonterminal, Symbol};
use crate::syntax::{Associativity, Level};

/// The most productions that a grammar may have once its precedences are applied.
pub const MAX_PRODUCTIONS: usize = 1_000_000;
/// The most items that the states may have between them.
const MAX_ITEMS: usize = 10 * MAX_PRODUCTIONS;

#[derive(Default)]
pub struct Precedences {
    pub tokens: FxHashMap<Symbol, Level>,
    /// Each level has the byte at which its production stands beside it.
    pub productions: FxHashMap<(Nonterminal, Vec<Symbol>), (Level, usize)>,
}

/// The item that waits for the end of the text.
const ACCEPTING: (usize, usize) = (usize::MAX, 0);

/// Tokens, by their numbers. Those without a precedence, and the end of the text, are all 0.
pub type Tokens = BTreeSet<usize>;

pub struct Production<'g> {
    left: Nonterminal,
    pub right: &'g [Symbol],
    /// Its precedence, and where it stands in the file.
    level: Option<(Level, usize)>,
}

/// A grammar as yacc sees it. Whatever has a precedence is a token, even if a rule spells it.
pub struct Rules<'g> {
    pub productions: Vec<Production<'g>>,
    by_left: Vec<Vec<usize>>,
    /// The tokens from number 1 on.
    ranked: IndexMap<Symbol, Level, FxBuildHasher>,
    first: Vec<Tokens>,
    is_nullable: Vec<bool>,
}

/// A production, as it is parsed from some state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Way {
    pub production: usize,
    /// The call for each of its phrases.
    pub calls: SmallVec<[usize; 2]>,
    /// The tokens before which it is not reduced.
    pub barred: Tokens,
}

pub struct Call {
    pub nonterminal: Nonterminal,
    /// Those that need no shift which is ruled out.
    pub ways: Vec<Way>,
}

/// For each state, where each symbol leads.
type Moves = Vec<FxHashMap<Symbol, usize>>;

/// For each state, the productions that end there, with some tokens for each.
type Reductions = Vec<FxHashMap<usize, Tokens>>;

impl<'g> Rules<'g> {
    pub fn new(grammar: &'g Grammar, precedences: &Precedences) -> Self {
        let shortest = grammar.shortest_texts();
        let mut rules = Self {
            productions: Vec::new(),
            by_left: vec![Vec::new(); shortest.len()],
            ranked: precedences.tokens.iter().map(|(&token, &level)| (token, level)).collect(),
            first: vec![Tokens::new(); shortest.len()],
            is_nullable: shortest.iter().map(|&it| it == Some(0)).collect(),
        };
        for (left, right) in grammar.all_productions() {
            if right
                .iter()
                .filter_map(|it| it.nonterminal())
                .all(|it| shortest[it.index()].is_some())
            {
                let level = precedences.productions.get(&(left, right.to_vec())).copied();
                rules.by_left[left.index()].push(rules.productions.len());
                rules.productions.push(Production { left, right, level });
            }
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &Production { left, right, .. } in rules.productions.iter().rev() {
                let first = rules.first(right);
                has_grown |= grow(&mut rules.first[left.index()], &first);
            }
        }
        rules
    }

    /// The nonterminal, unless the symbol is a token.
    pub fn phrase(&self, symbol: Symbol) -> Option<Nonterminal> {
        symbol.nonterminal().filter(|_| !self.ranked.contains_key(&symbol))
    }

    pub fn is_nullable(&self, symbols: &[Symbol]) -> bool {
        symbols.iter().all(|&it| self.phrase(it).is_some_and(|it| self.is_nullable[it.index()]))
    }

    /// The tokens that some symbols can start with.
    pub fn first(&self, symbols: &[Symbol]) -> Tokens {
        let mut first = Tokens::new();
        for &symbol in symbols {
            match self.phrase(symbol) {
                Some(phrase) => first.extend(&self.first[phrase.index()]),
                None => _ = first.insert(self.ranked.get_index_of(&symbol).map_or(0, |it| it + 1)),
            }
            if !self.is_nullable(&[symbol]) {
                break;
            }
        }
        first
    }

    /// Every call, with that of `start` first, unless there are too many.
    pub fn calls(&self, start: Nonterminal) -> Option<Vec<Call>> {
        let mut moves = self.states(start)?;
        let mut places = IndexSet::<_, FxBuildHasher>::from_iter([(0, start)]);
        // Each way has the state in which it ends beside it.
        let mut walks = Vec::new();
        while let Some(&(from, nonterminal)) = places.get_index(walks.len()) {
            let walk = |&production: &usize| {
                let (mut state, mut calls) = (from, SmallVec::new());
                for &symbol in self.productions[production].right {
                    calls.extend(self.phrase(symbol).map(|it| places.insert_full((state, it)).0));
                    state = moves[state][&symbol];
                }
                (Way { production, calls, barred: Tokens::new() }, state)
            };
            walks.push(Vec::from_iter(self.by_left[nonterminal.index()].iter().map(walk)));
        }
        let mut reductions = self.lookaheads(&walks, moves.len());
        moves.iter_mut().zip(&mut reductions).for_each(|(moves, it)| self.settle(moves, it));
        let call = |(&(from, nonterminal), walks): (_, Vec<(Way, usize)>)| {
            let is_open = |(way, _): &(Way, usize)| {
                let mut right = self.productions[way.production].right.iter();
                right.try_fold(from, |state: usize, it| moves[state].get(it).copied()).is_some()
            };
            let ways = walks.into_iter().filter(is_open).map(|(way, end)| {
                let barred = reductions[end].get(&way.production).cloned().unwrap_or_default();
                Way { barred, ..way }
            });
            Call { nonterminal, ways: ways.collect() }
        };
        Some(places.iter().zip(walks).map(call).collect())
    }

    fn states(&self, start: Nonterminal) -> Option<Moves> {
        let starts = |it: Nonterminal| self.by_left[it.index()].iter().map(|&it| (it, 0));
        let mut kernels = IndexSet::<_, FxBuildHasher>::from_iter([Vec::from_iter(starts(start))]);
        let (mut moves, mut size) = (Moves::new(), 0);
        while let Some(mut items) = kernels.get_index(moves.len()).cloned() {
            let mut called = FxHashSet::from_iter(moves.is_empty().then_some(start));
            let mut next = FxHashMap::<_, Vec<_>>::default();
            if moves.is_empty() {
                next.insert(Symbol::Nonterminal(start), vec![ACCEPTING]);
            }
            while let Some((production, dot)) = items.pop() {
                size += 1;
                let right = self.productions.get(production).map(|it| it.right);
                let Some(&symbol) = right.and_then(|it| it.get(dot)) else { continue };
                next.entry(symbol).or_default().push((production, dot + 1));
                let phrase = self.phrase(symbol).filter(|&it| called.insert(it));
                items.extend(phrase.into_iter().flat_map(starts));
            }
            if size > MAX_ITEMS {
                return None;
            }
            let state = |(symbol, mut kernel): (_, Vec<_>)| {
                kernel.sort_unstable();
                (symbol, kernels.insert_full(kernel).0)
            };
            moves.push(next.into_iter().map(state).collect());
        }
        Some(moves)
    }

    fn lookaheads(&self, walks: &[Vec<(Way, usize)>], states: usize) -> Reductions {
        let mut follow = vec![Tokens::new(); walks.len()];
        // For each call, those that can end it.
        let mut heirs = vec![Vec::new(); walks.len()];
        for (call, walks) in walks.iter().enumerate() {
            for (way, _) in walks {
                let right = self.productions[way.production].right;
                let places = (0..right.len()).filter(|&at| self.phrase(right[at]).is_some());
                for (at, &inner) in places.zip(&way.calls) {
                    follow[inner].extend(self.first(&right[at + 1..]));
                    heirs[call].extend(self.is_nullable(&right[at + 1..]).then_some(inner));
                }
            }
        }
        spread(&mut follow, &heirs);
        let mut reductions = vec![FxHashMap::<_, Tokens>::default(); states];
        for (walks, follow) in walks.iter().zip(&follow) {
            for (way, end) in walks {
                let lookahead = reductions[*end].entry(way.production).or_default();
                if self.productions[way.production].level.is_some() {
                    lookahead.extend(follow);
                }
            }
        }
        reductions
    }

    /// Settles the conflicts of one state as Bison does. The shifts that lose are removed, and each
    /// lookahead is replaced by the tokens to which its reduction loses.
    fn settle(&self, moves: &mut FxHashMap<Symbol, usize>, ends: &mut FxHashMap<usize, Tokens>) {
        let mut errors = Tokens::new();
        let mut ranked =
            Vec::from_iter(ends.keys().filter_map(|&it| Some((it, self.productions[it].level?))));
        ranked.sort_by_key(|&(production, (_, place))| (place, production));
        for (production, (own, _)) in ranked {
            ends.entry(production).or_default().retain(|&token| {
                let ranked = token.checked_sub(1).and_then(|it| self.ranked.get_index(it));
                let Some((symbol, level)) = ranked.filter(|it| moves.contains_key(it.0)) else {
                    return false;
                };
                match (own.rank.cmp(&level.rank), level.associativity) {
                    (Ordering::Less, _) | (Ordering::Equal, Associativity::Right) => return true,
                    (Ordering::Equal, Associativity::Unsaid) => return false,
                    (Ordering::Equal, Associativity::Neither) => _ = errors.insert(token),
                    _ => {}
                }
                moves.remove(symbol);
                false
            });
        }
        ends.values_mut().for_each(|barred| barred.extend(&errors));
    }
}

/// Returns whether any is new.
fn grow(set: &mut BTreeSet<usize>, more: &BTreeSet<usize>) -> bool {
    let before = set.len();
    set.extend(more);
    set.len() > before
}

/// Adds each set to those of its heirs, until none grows.
pub fn spread(sets: &mut [BTreeSet<usize>], heirs: &[Vec<usize>]) {
    let mut open = BTreeSet::from_iter(0..sets.len());
    while let Some(from) = open.pop_first() {
        let set = sets[from].clone();
        open.extend(heirs[from].iter().filter(|&&heir| grow(&mut sets[heir], &set)));
    }
}
