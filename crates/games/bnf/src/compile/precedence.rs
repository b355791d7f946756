//! Yacc's precedences, as a grammar that derives only the trees which they allow.
//!
//! Yacc's automaton tells which productions of a nonterminal can be shifted through in each state,
//! and before which tokens each is not reduced. Such a set of tokens is a *bar*. The calls that
//! behave alike are merged. Then each gets a variant for each set of bars that the token after it
//! meets, and for each set of first tokens that the bars before it tell apart. The variants that
//! differ only in the token after them are a family.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lr::{Call, MAX_PRODUCTIONS, Rules, Tokens, Way, spread};
use crate::grammar::{Grammar, Nonterminal, Symbol};

/// The bar that a variant itself sets, on the tokens that it may not start with.
const OPENING: usize = 0;

/// Some bars, by their numbers.
type Bars = FixedBitSet;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Opening {
    tokens: Tokens,
    may_be_empty: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    call: usize,
    /// How it may start.
    opening: Opening,
    /// The bars at its end that have the next token.
    met: Bars,
}

struct Refinement<'a> {
    rules: &'a Rules<'a>,
    /// The number of each bar but [`OPENING`].
    bars: FxHashMap<&'a Tokens, usize>,
    /// For each token, the bars that have it.
    meets: Vec<Bars>,
    /// For each call, the tokens that it can start with.
    firsts: Vec<Tokens>,
    /// For each call, the bars of the productions that can end where it does.
    edges: Vec<Bars>,
    variants: IndexSet<Variant, FxBuildHasher>,
    /// The number of the first variant's nonterminal.
    offset: usize,
}

/// The grammar with its variants, and its start symbol, unless it would be too large.
pub fn apply(
    grammar: &Grammar,
    start: Nonterminal,
    rules: &Rules<'_>,
) -> Option<(Grammar, Nonterminal)> {
    let calls = &merged(&rules.calls(start)?);
    let mut refinement = Refinement::new(rules, calls, grammar.nonterminals().len());
    let opening = Opening { tokens: refinement.firsts[0].clone(), may_be_empty: true };
    let root = refinement.nonterminal(Variant { call: 0, opening, met: refinement.no_bars() });
    // The rules that spell tokens are used as they are.
    let (mut refined, mut room) = (grammar.clone(), MAX_PRODUCTIONS);
    let mut families = FxHashMap::default();
    while let Some(variant) =
        refinement.variants.get_index(refined.nonterminals().len() - refinement.offset).cloned()
    {
        let Call { nonterminal, ref ways } = calls[variant.call];
        let left = refined.nonterminal(grammar.name(nonterminal), grammar.role(nonterminal));
        for way in ways {
            for right in refinement.right_sides(&variant, way, room)? {
                room = room.checked_sub(1)?;
                refined.add(left, right);
            }
        }
        refined.join(left, *families.entry((variant.call, variant.opening)).or_insert(left));
    }
    Some((refined.trimmed(root), Nonterminal(0)))
}

/// One call for all that no parse can tell apart, by Moore's refinement. The first stays first.
fn merged(calls: &[Call]) -> Vec<Call> {
    let mut classes = Vec::from_iter(calls.iter().map(|it| it.nonterminal.index()));
    let mut count = 0;
    loop {
        let mut kinds = IndexSet::<_, FxBuildHasher>::default();
        let kind = |call: &Call| {
            let way = |it: &Way| Way {
                calls: it.calls.iter().map(|&it| classes[it]).collect(),
                ..it.clone()
            };
            kinds.insert_full((call.nonterminal, Vec::from_iter(call.ways.iter().map(way)))).0
        };
        classes = calls.iter().map(kind).collect();
        if std::mem::replace(&mut count, kinds.len()) == count {
            return kinds
                .into_iter()
                .map(|(nonterminal, ways)| Call { nonterminal, ways })
                .collect();
        }
    }
}

impl<'a> Refinement<'a> {
    fn new(rules: &'a Rules<'a>, calls: &'a [Call], offset: usize) -> Self {
        let ways =
            || calls.iter().enumerate().flat_map(|(n, it)| it.ways.iter().map(move |it| (n, it)));
        let bars = IndexSet::<_, FxBuildHasher>::from_iter(
            ways().map(|(_, it)| &it.barred).filter(|it| !it.is_clear()),
        );
        let none = Bars::with_capacity(bars.len() + 1);
        let bars = FxHashMap::from_iter(bars.into_iter().zip(OPENING + 1..));
        let mut meets = vec![none.clone(); rules.no_tokens().len()];
        for (tokens, &bar) in &bars {
            tokens.ones().for_each(|token| meets[token].insert(bar));
        }
        let (mut firsts, mut edges) =
            (vec![rules.no_tokens(); calls.len()], vec![none; calls.len()]);
        // For each call, those that it can start, and those that it can end.
        let (mut starts, mut ends) = (vec![vec![]; calls.len()], vec![vec![]; calls.len()]);
        for (number, way) in ways() {
            edges[number].extend(bars.get(&way.barred).copied());
            let parts = Vec::from_iter(rules.parts(way));
            let is_solid = |it: &(Symbol, _)| !rules.is_nullable(&[it.0]);
            for &(symbol, call) in parts.split_inclusive(is_solid).next().unwrap_or_default() {
                match call {
                    Some(inner) => starts[inner].push(number),
                    None => firsts[number].union_with(&rules.first(&[symbol])),
                }
            }
            let last = &parts[parts.iter().rposition(is_solid).unwrap_or(0)..];
            last.iter().filter_map(|it| it.1).for_each(|inner| ends[inner].push(number));
        }
        spread(&mut firsts, &starts);
        spread(&mut edges, &ends);
        Self { rules, bars, meets, firsts, edges, variants: IndexSet::default(), offset }
    }

    fn no_bars(&self) -> Bars {
        Bars::with_capacity(self.bars.len() + 1)
    }

    fn nonterminal(&mut self, variant: Variant) -> Nonterminal {
        Nonterminal((self.offset + self.variants.insert_full(variant).0) as u32)
    }

    /// The productions of a variant for one way, unless they need more than `room`. No two derive
    /// the same tree.
    fn right_sides(&mut self, of: &Variant, way: &Way, room: usize) -> Option<Vec<Vec<Symbol>>> {
        let right = self.rules.productions[way.production].right;
        let may_open = !self.rules.first(right).is_disjoint(&of.opening.tokens)
            || of.opening.may_be_empty && self.rules.is_nullable(right);
        if !may_open || self.bars.get(&way.barred).is_some_and(|&it| of.met[it]) {
            return Some(Vec::new());
        }
        // Each symbol with its call, and the bars that can stand just before it.
        let (mut places, mut bars) = (Vec::new(), self.no_bars());
        bars.insert(OPENING);
        for (symbol, call) in self.rules.parts(way) {
            let mut after = call.map_or_else(|| self.no_bars(), |it| self.edges[it].clone());
            if self.rules.is_nullable(&[symbol]) {
                after.union_with(&bars);
            }
            places.push((symbol, call, std::mem::replace(&mut bars, after)));
        }
        // The ends of the right sides, backwards, each with the bars that its first token meets.
        let mut met = of.met.clone();
        met.set(OPENING, !of.opening.may_be_empty);
        let mut tails = vec![(Vec::new(), met)];
        while let Some((symbol, call, bars)) = places.pop() {
            let none = || Opening { tokens: self.rules.no_tokens(), may_be_empty: false };
            let mut openings = IndexMap::<Bars, Opening, FxBuildHasher>::default();
            let first =
                call.map_or_else(|| self.rules.first(&[symbol]), |it| self.firsts[it].clone());
            for token in first.ones() {
                let mut met = &self.meets[token] & &bars;
                met.set(OPENING, bars[OPENING] && !of.opening.tokens[token]);
                openings.entry(met).or_insert_with(none).tokens.insert(token);
            }
            let none = none();
            for (tail, after) in std::mem::take(&mut tails) {
                let mut openings = openings.clone();
                if self.rules.is_nullable(&[symbol]) {
                    openings.entry(&after & &bars).or_insert(none.clone()).may_be_empty = true;
                }
                openings.retain(|before, _| !(places.is_empty() && before[OPENING]));
                for (before, opening) in openings {
                    let variant = call.map(|call| {
                        self.nonterminal(Variant { call, opening, met: &after & &self.edges[call] })
                    });
                    let symbol = variant.map_or(symbol, Symbol::Nonterminal);
                    tails.push(([&tail[..], &[symbol]].concat(), before));
                }
                if tails.len() > room {
                    return None;
                }
            }
        }
        Some(tails.into_iter().map(|(tail, _)| tail.into_iter().rev().collect()).collect())
    }
}
