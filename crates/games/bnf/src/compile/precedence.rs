//! Yacc's precedences, as a grammar that derives only the trees which they allow.
//!
//! Yacc's automaton tells which productions of a nonterminal can be shifted through in each state,
//! and before which tokens each is not reduced. Such a set of tokens is a *bar*. The calls that
//! behave alike are merged. Then each gets a variant for each set of bars that the token after it
//! meets, and for each set of first tokens that the bars before it tell apart.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::lalr::{Call, MAX_PRODUCTIONS, Precedences, Rules, Tokens, Way, spread};
use crate::grammar::{Grammar, Nonterminal, Symbol};

/// The bar that a variant itself sets, on the tokens that it may not start with.
const OPENING: usize = usize::MAX;

/// Some bars, by their numbers.
type Bars = BTreeSet<usize>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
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
    bars: IndexSet<&'a Tokens, FxBuildHasher>,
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
    precedences: &Precedences,
) -> Option<(Grammar, Nonterminal)> {
    let rules = &Rules::new(grammar, precedences);
    let calls = &merged(&rules.calls(start)?);
    let mut refinement = Refinement::new(rules, calls, grammar.nonterminals().len());
    let opening =
        Opening { tokens: rules.first(&[Symbol::Nonterminal(start)]), may_be_empty: true };
    let root = refinement.nonterminal(Variant { call: 0, opening, met: Bars::new() });
    // The rules that spell tokens are used as they are.
    let (mut refined, mut room) = (grammar.clone(), MAX_PRODUCTIONS);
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
    }
    Some((trimmed(&refined, root), Nonterminal(0)))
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

/// The productions that some text of `root` needs. That becomes the first nonterminal.
fn trimmed(grammar: &Grammar, root: Nonterminal) -> Grammar {
    let (shortest, mut trimmed) = (grammar.shortest_texts(), grammar.alphabet());
    let has_text = |it: &Symbol| it.nonterminal().is_none_or(|it| shortest[it.index()].is_some());
    let mut kept = IndexSet::<_, FxBuildHasher>::from_iter([root]);
    while let Some(&old) = kept.get_index(trimmed.nonterminals().len()) {
        let left = trimmed.nonterminal(grammar.name(old), grammar.role(old));
        for right in grammar.productions(old).filter(|it| it.iter().all(has_text)) {
            let renamed = |&symbol: &Symbol| match symbol.nonterminal() {
                Some(it) => Symbol::Nonterminal(Nonterminal(kept.insert_full(it).0 as u32)),
                None => symbol,
            };
            trimmed.add(left, right.iter().map(renamed).collect());
        }
    }
    trimmed
}

impl<'a> Refinement<'a> {
    fn new(rules: &'a Rules<'a>, calls: &'a [Call], offset: usize) -> Self {
        let mut bars = IndexSet::default();
        let (mut edges, mut heirs) = (vec![Bars::new(); calls.len()], vec![vec![]; calls.len()]);
        for (number, call) in calls.iter().enumerate() {
            for way in &call.ways {
                if !way.barred.is_empty() {
                    edges[number].insert(bars.insert_full(&way.barred).0);
                }
                let right = rules.productions[way.production].right.iter().rev();
                let phrases = right.take_while(|&&it| rules.phrase(it).is_some());
                for (&symbol, &inner) in phrases.zip(way.calls.iter().rev()) {
                    heirs[inner].push(number);
                    if !rules.is_nullable(&[symbol]) {
                        break;
                    }
                }
            }
        }
        spread(&mut edges, &heirs);
        Self { rules, bars, edges, variants: IndexSet::default(), offset }
    }

    fn nonterminal(&mut self, variant: Variant) -> Nonterminal {
        Nonterminal((self.offset + self.variants.insert_full(variant).0) as u32)
    }

    /// The productions of a variant for one way, unless they need more than `room`. No two derive
    /// the same tree.
    fn right_sides(&mut self, of: &Variant, way: &Way, room: usize) -> Option<Vec<Vec<Symbol>>> {
        if self.bars.get_index_of(&way.barred).is_some_and(|it| of.met.contains(&it)) {
            return Some(Vec::new());
        }
        // Each symbol with its call, and the bars that can stand just before it.
        let (mut places, mut calls, mut bars) = (vec![], way.calls.iter(), Bars::from([OPENING]));
        for &symbol in self.rules.productions[way.production].right {
            let call = self.rules.phrase(symbol).and_then(|_| calls.next().copied());
            let mut after = call.map(|it| self.edges[it].clone()).unwrap_or_default();
            if self.rules.is_nullable(&[symbol]) {
                after.extend(&bars);
            }
            places.push((symbol, call, std::mem::replace(&mut bars, after)));
        }
        // The ends of the right sides, backwards, each with the bars that its first token meets.
        let mut met = of.met.clone();
        met.extend((!of.opening.may_be_empty).then_some(OPENING));
        let mut tails = vec![(Vec::new(), met)];
        for (symbol, call, bars) in places.into_iter().rev() {
            let mut openings = BTreeMap::<Bars, Opening>::new();
            for token in self.rules.first(&[symbol]) {
                let has_token = |&bar: &usize| match bar {
                    OPENING => !of.opening.tokens.contains(&token),
                    _ => self.bars[bar].contains(&token),
                };
                let met = bars.iter().copied().filter(has_token).collect();
                openings.entry(met).or_default().tokens.insert(token);
            }
            for (tail, after) in std::mem::take(&mut tails) {
                let mut openings = openings.clone();
                if self.rules.is_nullable(&[symbol]) {
                    openings.entry(&after & &bars).or_default().may_be_empty = true;
                }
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
        let allowed = tails.into_iter().filter(|(_, met)| !met.contains(&OPENING));
        Some(allowed.map(|(tail, _)| tail.into_iter().rev().collect()).collect())
    }
}
