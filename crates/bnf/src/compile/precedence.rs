//! Yacc's precedences, as a grammar that derives only the trees which they allow.
//!
//! A conflict is between reducing a production and shifting a token. If the shift wins, the
//! production cannot end just before that token, so it is banned from the right spine of the phrase
//! there. If the reduction wins, the token cannot continue the production's last phrase, so the
//! productions that would do that are banned from its left spine. `%nonassoc` bans both. Each
//! nonterminal gets a variant for each pair of bans that it meets.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::grammar::{Grammar, Nonterminal, Symbol};
use crate::syntax::{Associativity, Level};

/// The most productions that the variants may have between them.
pub const MAX_PRODUCTIONS: usize = 1_000_000;

#[derive(Default)]
pub struct Precedences {
    pub tokens: FxHashMap<Symbol, Level>,
    pub productions: FxHashMap<(Nonterminal, Vec<Symbol>), Level>,
}

/// Some productions, by their numbers.
type Productions = BTreeSet<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Left,
    Right,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    nonterminal: Nonterminal,
    /// What is banned from its left spine, and from its right.
    bans: [Productions; 2],
}

struct Production<'g> {
    right: &'g [Symbol],
    left: Nonterminal,
    level: Option<Level>,
}

struct Conflicts<'g> {
    tokens: &'g FxHashMap<Symbol, Level>,
    productions: Vec<Production<'g>>,
    /// The numbers of each nonterminal's productions.
    by_left: Vec<Vec<usize>>,
    spines: FxHashMap<(Nonterminal, Side), Rc<Productions>>,
    /// For each production, the tokens that could be shifted where it could be reduced.
    rivals: FxHashMap<usize, FxHashSet<Symbol>>,
}

/// The grammar with its variants, and its start symbol, unless it would be too large.
pub fn apply(
    grammar: &Grammar,
    start: Nonterminal,
    precedences: &Precedences,
) -> Option<(Grammar, Nonterminal)> {
    let mut conflicts = Conflicts::new(grammar, precedences);
    let (mut refined, mut size) = (grammar.alphabet(), 0);
    let mut variants = IndexSet::<Variant, FxBuildHasher>::default();
    variants.insert(Variant { nonterminal: start, bans: Default::default() });
    let mut own_bans = FxHashMap::default();
    while let Some(Variant { nonterminal, bans }) =
        variants.get_index(refined.nonterminals().len()).cloned()
    {
        let left = refined.nonterminal(grammar.name(nonterminal), grammar.role(nonterminal));
        for number in conflicts.by_left[nonterminal.index()].clone() {
            if bans.iter().any(|it| it.contains(&number)) {
                continue;
            }
            let mut right = conflicts.productions[number].right.to_vec();
            let last = right.len().saturating_sub(1);
            for (at, symbol) in right.iter_mut().enumerate() {
                let Symbol::Nonterminal(nonterminal) = *symbol else { continue };
                let mut inner: [Productions; 2] = own_bans
                    .entry((number, at))
                    .or_insert_with(|| conflicts.bans(number, at, nonterminal))
                    .clone();
                for (side, is_on_spine) in [(Side::Left, at == 0), (Side::Right, at == last)] {
                    if is_on_spine && !bans[side as usize].is_empty() {
                        inner[side as usize].extend(
                            bans[side as usize].intersection(&conflicts.spine(nonterminal, side)),
                        );
                    }
                }
                let variant = variants.insert_full(Variant { nonterminal, bans: inner }).0;
                *symbol = Symbol::Nonterminal(Nonterminal(variant as u32));
            }
            refined.add(left, right);
            size += 1;
        }
        if size > MAX_PRODUCTIONS {
            return None;
        }
    }
    Some((refined, Nonterminal(0)))
}

impl<'g> Conflicts<'g> {
    fn new(grammar: &'g Grammar, precedences: &'g Precedences) -> Self {
        let (mut productions, mut by_left) =
            (Vec::new(), vec![Vec::new(); grammar.nonterminals().len()]);
        for (left, right) in grammar.all_productions() {
            by_left[left.index()].push(productions.len());
            productions.push(Production {
                left,
                right,
                level: precedences.productions.get(&(left, right.to_vec())).copied(),
            });
        }
        let (spines, rivals) = Default::default();
        let mut conflicts =
            Self { tokens: &precedences.tokens, productions, by_left, spines, rivals };
        for number in 0..conflicts.productions.len() {
            if conflicts.productions[number].level.is_some() {
                let rivals = conflicts.rivals(number);
                conflicts.rivals.insert(number, rivals);
            }
        }
        conflicts
    }

    /// The productions that can stand at one edge of a phrase.
    fn spine(&mut self, root: Nonterminal, side: Side) -> Rc<Productions> {
        let find = || {
            let (mut spine, mut seen, mut open) =
                (Productions::new(), FxHashSet::default(), vec![root]);
            while let Some(nonterminal) = open.pop() {
                for &number in
                    self.by_left[nonterminal.index()].iter().filter(|&&it| spine.insert(it))
                {
                    let right = self.productions[number].right;
                    let edge = if side == Side::Left { right.first() } else { right.last() };
                    open.extend(edge.and_then(|it| it.nonterminal()).filter(|&it| seen.insert(it)));
                }
            }
            Rc::new(spine)
        };
        Rc::clone(self.spines.entry((root, side)).or_insert_with(find))
    }

    /// The tokens that a symbol can start with. `None` stands for the empty text.
    fn openers(&mut self, symbol: Symbol) -> Vec<Option<Symbol>> {
        let Some(nonterminal) = symbol.nonterminal().filter(|_| !self.tokens.contains_key(&symbol))
        else {
            return vec![Some(symbol)];
        };
        let spine = self.spine(nonterminal, Side::Left);
        let is_token = |it: &Symbol| it.nonterminal().is_none() || self.tokens.contains_key(it);
        let phrases = spine
            .iter()
            .map(|&it| &self.productions[it])
            .filter(|it| !is_token(&Symbol::Nonterminal(it.left)));
        phrases
            .map(|it| it.right.first().copied())
            .filter(|it| it.as_ref().is_none_or(is_token))
            .collect()
    }

    /// The productions that go on after a phrase at their start, each with its next symbol.
    fn continuations(&mut self, phrase: Nonterminal) -> Vec<(usize, Symbol)> {
        let spine = self.spine(phrase, Side::Left);
        let continuation = |&number: &usize| match *self.productions[number].right {
            [first, next, ..] if first == Symbol::Nonterminal(phrase) => Some((number, next)),
            _ => None,
        };
        spine.iter().filter_map(continuation).collect()
    }

    /// Either its last phrase goes on, or a longer production does, as with a dangling `else`.
    fn rivals(&mut self, number: usize) -> FxHashSet<Symbol> {
        let Production { left, right, .. } = self.productions[number];
        let last = right.last().and_then(|it| it.nonterminal());
        let mut next =
            Vec::from_iter(last.into_iter().flat_map(|it| self.continuations(it)).map(|it| it.1));
        let siblings = self.by_left[left.index()].iter().map(|&it| self.productions[it].right);
        next.extend(siblings.filter_map(|it| it.strip_prefix(right)?.first()));
        next.into_iter().flat_map(|it| self.openers(it)).flatten().collect()
    }

    /// Whether the precedences rule out the reduction, if `side` is the right, or else the shift.
    fn rules_out(&self, side: Side, number: usize, token: Option<Symbol>) -> bool {
        let is_rival =
            |it: &Symbol| self.rivals.get(&number).is_some_and(|rivals| rivals.contains(it));
        let token = token.filter(is_rival).and_then(|it| self.tokens.get(&it));
        let Some((production, token)) = self.productions[number].level.zip(token) else {
            return false;
        };
        match (production.rank.cmp(&token.rank), token.associativity) {
            (Ordering::Less, _) | (Ordering::Equal, Associativity::Right) => side == Side::Right,
            (Ordering::Greater, _) | (Ordering::Equal, Associativity::Left) => side == Side::Left,
            (Ordering::Equal, associativity) => associativity == Associativity::Neither,
        }
    }

    /// What a production bans from the spines of its symbol `at`, which is `phrase`.
    fn bans(&mut self, number: usize, at: usize, phrase: Nonterminal) -> [Productions; 2] {
        let spine = self.spine(phrase, Side::Right);
        if let Some(&next) = self.productions[number].right.get(at + 1) {
            let tokens = self.openers(next);
            let loses = |it: &usize| {
                !tokens.is_empty()
                    && tokens.iter().all(|&token| self.rules_out(Side::Right, *it, token))
            };
            return [Productions::new(), spine.iter().copied().filter(loses).collect()];
        }
        // Only a production that can end such a phrase is sure to be followed by what continues it.
        let mut banned = Productions::new();
        if spine.contains(&number) && self.productions[number].level.is_some() {
            for (continuation, next) in self.continuations(phrase) {
                if self
                    .openers(next)
                    .into_iter()
                    .all(|token| self.rules_out(Side::Left, number, token))
                {
                    banned.insert(continuation);
                }
            }
        }
        [banned, Productions::new()]
    }
}
