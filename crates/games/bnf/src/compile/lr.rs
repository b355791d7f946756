//! Yacc's automaton, and the moves that its precedences take away.
//!
//! The states are those of LR(0) or, if they are to be canonical, those of LR(1) as far as the
//! tokens with a precedence tell them apart. A *call* is a nonterminal in a state, and the
//! lookaheads are the tokens that can follow the calls.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::follow::Follow;
use crate::grammar::{Grammar, Lexeme, Nonterminal, Symbol};
use crate::syntax::{Associativity, Level};

/// The most productions that a grammar may have once its precedences are applied.
pub const MAX_PRODUCTIONS: usize = 1_000_000;
/// The most items that the states may have between them.
const MAX_ITEMS: usize = 10 * MAX_PRODUCTIONS;

/// The precedence of an alternative, with the byte at which that stands.
type Rank = Option<(Level, usize)>;

#[derive(Default)]
pub struct Precedences {
    pub tokens: FxHashMap<Symbol, Level>,
    /// A production that is written twice has two.
    pub productions: FxHashMap<(Nonterminal, Vec<Symbol>), Vec<Rank>>,
    /// What stands for the token `error`. It derives nothing.
    pub error: Option<Nonterminal>,
    /// What stands for the end of the text. It is empty, and is not reduced before any other token.
    pub end: Option<Nonterminal>,
}

impl Precedences {
    /// Whether they may rule out a tree of the grammar.
    pub fn matter(&self, grammar: &Grammar) -> bool {
        let is_followed = |end| !Follow::new(grammar).next(Symbol::Nonterminal(end)).is_empty();
        self.productions.values().flatten().any(Option::is_some)
            || self.end.is_some_and(is_followed)
    }

    /// The tokens that have a precedence. No bar is set inside a token, so one that holds the end
    /// of the text stays a phrase, and hands its precedence to what it starts with.
    fn ranked(&self, grammar: &Grammar) -> IndexMap<Symbol, Level, FxBuildHasher> {
        let end = self.end.filter(|_| !self.tokens.is_empty());
        let mut holders = FxHashSet::from_iter(end.map(Symbol::Nonterminal));
        let mut count = 0;
        while std::mem::replace(&mut count, holders.len()) < count {
            for (left, right) in grammar.all_productions() {
                if right.iter().any(|it| holders.contains(it)) {
                    holders.insert(Symbol::Nonterminal(left));
                }
            }
        }
        let mut ranked = IndexMap::from_iter(self.tokens.iter().map(|(&it, &level)| (it, level)));
        let mut at = 0;
        while let Some((symbol, &level)) = ranked.get_index(at) {
            let holder = symbol.nonterminal().filter(|_| holders.contains(symbol));
            for &first in
                holder.into_iter().flat_map(|it| grammar.productions(it)).flat_map(<[_]>::first)
            {
                ranked.entry(first).or_insert(level);
            }
            at += 1;
        }
        ranked.retain(|it, _| !holders.contains(it));
        ranked
    }
}

/// The item that waits for the end of the text.
const ACCEPTING: (usize, usize) = (usize::MAX, 0);

/// Tokens, by their numbers. Those without a precedence are all 0.
pub type Tokens = FixedBitSet;

/// Productions, each with a place in it and the lookahead that splits states.
type Items = BTreeMap<(usize, usize), Tokens>;

pub struct Production<'g> {
    left: Nonterminal,
    pub right: &'g [Symbol],
    level: Rank,
}

/// A grammar as yacc sees it. Whatever has a precedence is a token, even if a rule spells it.
pub struct Rules<'g> {
    pub productions: Vec<Production<'g>>,
    by_left: Vec<Vec<usize>>,
    /// The tokens from number 1 on.
    ranked: IndexMap<Symbol, Level, FxBuildHasher>,
    error: Option<Nonterminal>,
    end: Option<Nonterminal>,
    is_canonical: bool,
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
    pub fn new(grammar: &'g Grammar, precedences: &Precedences, is_canonical: bool) -> Self {
        // Yacc leaves out the rules that derive nothing, but to it `error` is a token like any.
        let mut recovering = grammar.clone();
        let token = Symbol::Terminal(recovering.terminal(Lexeme::Class(String::new())));
        precedences.error.into_iter().for_each(|it| _ = recovering.add(it, vec![token]));
        let shortest = recovering.shortest_texts();
        let mut rules = Self {
            productions: Vec::new(),
            by_left: vec![Vec::new(); shortest.len()],
            ranked: precedences.ranked(grammar),
            error: precedences.error,
            end: precedences.end,
            is_canonical,
            first: Vec::new(),
            is_nullable: shortest.iter().map(|&it| it == Some(0)).collect(),
        };
        rules.first = vec![rules.no_tokens(); shortest.len()];
        let has_text =
            |it: &Symbol| it.nonterminal().is_none_or(|it| shortest[it.index()].is_some());
        for (left, right) in grammar.all_productions().filter(|it| it.1.iter().all(has_text)) {
            let levels = precedences.productions.get(&(left, right.to_vec()));
            for &level in levels.map_or(&[None][..], Vec::as_slice) {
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

    pub fn no_tokens(&self) -> Tokens {
        Tokens::with_capacity(self.ranked.len() + 1)
    }

    /// The nonterminal, unless the symbol is a token.
    pub fn phrase(&self, symbol: Symbol) -> Option<Nonterminal> {
        symbol
            .nonterminal()
            .filter(|&it| Some(it) != self.error && !self.ranked.contains_key(&symbol))
    }

    pub fn is_nullable(&self, symbols: &[Symbol]) -> bool {
        symbols.iter().all(|&it| self.phrase(it).is_some_and(|it| self.is_nullable[it.index()]))
    }

    /// The tokens that some symbols can start with.
    pub fn first(&self, symbols: &[Symbol]) -> Tokens {
        let mut first = self.no_tokens();
        for &symbol in symbols {
            match self.phrase(symbol) {
                Some(phrase) => first.union_with(&self.first[phrase.index()]),
                None => first.insert(self.ranked.get_index_of(&symbol).map_or(0, |it| it + 1)),
            }
            if !self.is_nullable(&[symbol]) {
                break;
            }
        }
        first
    }

    /// The symbols of a way, each with its call if it is a phrase.
    pub fn parts(&self, way: &Way) -> impl Iterator<Item = (Symbol, Option<usize>)> {
        let mut calls = way.calls.iter().copied();
        let right = self.productions[way.production].right;
        right.iter().map(move |&it| (it, self.phrase(it).and_then(|_| calls.next())))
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
                (Way { production, calls, barred: self.no_tokens() }, state)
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
            let barred = |(way, end): (Way, usize)| {
                let mut barred = reductions[end][&way.production].clone();
                if self.end == Some(nonterminal) {
                    barred.insert_range(..);
                    barred.difference_with(&self.first(self.productions[way.production].right));
                }
                Way { barred, ..way }
            };
            let ways = walks.into_iter().filter(is_open).map(barred);
            Call { nonterminal, ways: ways.collect() }
        };
        Some(places.iter().zip(walks).map(call).collect())
    }

    fn states(&self, start: Nonterminal) -> Option<Moves> {
        let none = if self.is_canonical { self.no_tokens() } else { Tokens::new() };
        let first = self.by_left[start.index()].iter().map(|&it| ((it, 0), none.clone()));
        let mut kernels = IndexSet::<Items, FxBuildHasher>::from_iter([first.collect()]);
        let (mut moves, mut size) = (Moves::new(), 0);
        while let Some(kernel) = kernels.get_index(moves.len()) {
            let mut next = self.successors(kernel, &mut size);
            if moves.is_empty() {
                next.entry(Symbol::Nonterminal(start)).or_default().insert(ACCEPTING, none.clone());
            }
            if size > MAX_ITEMS {
                return None;
            }
            moves.push(next.into_iter().map(|(it, to)| (it, kernels.insert_full(to).0)).collect());
        }
        Some(moves)
    }

    /// The kernel that each symbol leads to. Adds the items that this takes to `size`.
    fn successors(&self, kernel: &Items, size: &mut usize) -> FxHashMap<Symbol, Items> {
        let (mut next, mut called) = (FxHashMap::<_, Items>::default(), FxHashMap::default());
        // The phrases that are new, or have new lookaheads.
        let (mut open, mut items) = (BTreeSet::new(), Vec::from_iter(kernel.clone()));
        loop {
            *size += items.len();
            for ((production, dot), after) in items {
                let right = self.productions.get(production).map(|it| &it.right[dot..]);
                let Some((&symbol, rest)) = right.and_then(<[_]>::split_first) else { continue };
                if let Some(phrase) = self.phrase(symbol) {
                    let (follow, is_new) =
                        (self.follow(rest, &after), !called.contains_key(&phrase));
                    let has_grown = grow(called.entry(phrase).or_default(), &follow);
                    open.extend((is_new || has_grown).then_some(phrase));
                }
                let item = next.entry(symbol).or_default().entry((production, dot + 1));
                item.or_default().union_with(&after);
            }
            let Some(phrase) = open.pop_first() else { return next };
            let item = |&production: &usize| ((production, 0), called[&phrase].clone());
            items = self.by_left[phrase.index()].iter().map(item).collect();
        }
    }

    /// The lookahead that splits states, for a phrase before `rest` and then `after`.
    fn follow(&self, rest: &[Symbol], after: &Tokens) -> Tokens {
        if !self.is_canonical {
            return Tokens::new();
        }
        let mut follow =
            if self.is_nullable(rest) { &self.first(rest) | after } else { self.first(rest) };
        follow.remove(0);
        follow
    }

    fn lookaheads(&self, walks: &[Vec<(Way, usize)>], states: usize) -> Reductions {
        let mut follow = vec![self.no_tokens(); walks.len()];
        // For each call, those that can end it.
        let mut heirs = vec![Vec::new(); walks.len()];
        for (call, walks) in walks.iter().enumerate() {
            for (way, _) in walks {
                let right = self.productions[way.production].right;
                for (at, (_, inner)) in self.parts(way).enumerate() {
                    let Some(inner) = inner else { continue };
                    follow[inner].union_with(&self.first(&right[at + 1..]));
                    heirs[call].extend(self.is_nullable(&right[at + 1..]).then_some(inner));
                }
            }
        }
        spread(&mut follow, &heirs);
        let mut reductions = vec![FxHashMap::<_, Tokens>::default(); states];
        for (walks, follow) in walks.iter().zip(&follow) {
            for (way, end) in walks {
                let lookahead =
                    reductions[*end].entry(way.production).or_insert_with(|| self.no_tokens());
                if self.productions[way.production].level.is_some() {
                    lookahead.union_with(follow);
                }
            }
        }
        reductions
    }

    /// Settles the conflicts of one state as Bison does. The shifts that lose are removed, and each
    /// lookahead is replaced by the tokens to which its reduction loses.
    fn settle(&self, moves: &mut FxHashMap<Symbol, usize>, ends: &mut FxHashMap<usize, Tokens>) {
        let mut errors = self.no_tokens();
        let mut ranked =
            Vec::from_iter(ends.keys().filter_map(|&it| Some((it, self.productions[it].level?))));
        ranked.sort_by_key(|&(production, (_, place))| (place, production));
        for (production, (own, _)) in ranked {
            let lookahead = ends.insert(production, self.no_tokens()).expect("it is a key");
            let loses = |&token: &usize| {
                let ranked = token.checked_sub(1).and_then(|it| self.ranked.get_index(it));
                let Some((symbol, level)) = ranked.filter(|it| moves.contains_key(it.0)) else {
                    return false;
                };
                match (own.rank.cmp(&level.rank), level.associativity) {
                    (Ordering::Less, _) | (Ordering::Equal, Associativity::Right) => return true,
                    (Ordering::Equal, Associativity::Unsaid) => return false,
                    (Ordering::Equal, Associativity::Neither) => errors.insert(token),
                    _ => {}
                }
                moves.remove(symbol);
                false
            };
            ends.entry(production).or_default().extend(lookahead.ones().filter(loses));
        }
        ends.values_mut().for_each(|barred| barred.union_with(&errors));
    }
}

/// Returns whether any is new.
fn grow(set: &mut FixedBitSet, more: &FixedBitSet) -> bool {
    let has_more = !more.is_subset(set);
    set.union_with(more);
    has_more
}

/// Adds each set to those of its heirs, until none grows.
pub fn spread(sets: &mut [FixedBitSet], heirs: &[Vec<usize>]) {
    let mut open = BTreeSet::from_iter(0..sets.len());
    while let Some(from) = open.pop_first() {
        let set = sets[from].clone();
        open.extend(heirs[from].iter().filter(|&&heir| grow(&mut sets[heir], &set)));
    }
}
