//! Regular expressions, matched by Brzozowski's derivatives.
//!
//! EBNF has the difference of two expressions, which the regex crates lack and derivatives give for
//! free. Patterns are hash-consed, and unions are sorted sets, so each has finitely many
//! derivatives: they are the states of its automaton.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use lopper_limits::{Budget, Limit, deep};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::characters::Characters;

/// The most states in an automaton that is built whole.
pub const MAX_STATES: usize = 10_000;

/// A walk over an automaton has passed [`MAX_STATES`].
#[derive(Debug)]
pub struct TooManyStates;

/// A pattern of some [`Patterns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(u32);

impl Pattern {
    /// Matches no text.
    pub const NOTHING: Self = Self(0);
    /// Matches the empty text.
    pub const EMPTY: Self = Self(1);
    /// The end of the text. It matches nothing, but to [`Patterns::closing`].
    pub const END: Self = Self(2);
}

/// How often something is repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    pub least: u32,
    pub most: Option<u32>,
}

impl Count {
    pub const OPTION: Self = Self { least: 0, most: Some(1) };
    pub const STAR: Self = Self { least: 0, most: None };
    pub const PLUS: Self = Self { least: 1, most: None };
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Set(Characters),
    Empty,
    End,
    Concat(Pattern, Pattern),
    Union(Vec<Pattern>),
    Repeat(Pattern, Count),
    Except(Pattern, Pattern),
    /// The matches that have no other as a prefix.
    Shortest(Pattern),
}

/// A state of an automaton.
pub struct State {
    pub accepts: bool,
    /// Disjoint sets, each with the number of the state that it leads to.
    pub edges: Vec<(Characters, usize)>,
}

#[derive(Clone, Debug)]
pub struct Patterns {
    /// Each with whether it matches the empty text.
    nodes: IndexMap<Node, bool, FxBuildHasher>,
    derivatives: FxHashMap<(Pattern, char), Pattern>,
    closings: FxHashMap<Pattern, Pattern>,
}

impl Default for Patterns {
    fn default() -> Self {
        let nodes =
            [(Node::Set(Characters::of([])), false), (Node::Empty, true), (Node::End, false)];
        let (derivatives, closings) = Default::default();
        Self { nodes: nodes.into_iter().collect(), derivatives, closings }
    }
}

impl Patterns {
    fn intern(&mut self, node: Node, is_nullable: bool) -> Pattern {
        Pattern(self.nodes.insert_full(node, is_nullable).0 as u32)
    }

    fn node(&self, pattern: Pattern) -> &Node {
        self.nodes.get_index(pattern.0 as usize).expect("it is one of these").0
    }

    pub fn is_nullable(&self, pattern: Pattern) -> bool {
        self.nodes[pattern.0 as usize]
    }

    /// Its characters, if each of its texts is one character.
    pub fn as_set(&self, pattern: Pattern) -> Option<&Characters> {
        if let Node::Set(set) = self.node(pattern) { Some(set) } else { None }
    }

    pub fn set(&mut self, set: Characters) -> Pattern {
        self.intern(Node::Set(set), false)
    }

    /// One character from each set in turn.
    pub fn word(&mut self, sets: impl Iterator<Item = Characters>) -> Pattern {
        let parts = sets.map(|set| self.set(set)).collect();
        self.sequence(parts)
    }

    pub fn literal(&mut self, text: &str) -> Pattern {
        self.word(text.chars().map(|it| Characters::of([it])))
    }

    pub fn sequence(&mut self, parts: Vec<Pattern>) -> Pattern {
        parts.into_iter().rfold(Pattern::EMPTY, |rest, first| self.concat(first, rest))
    }

    pub fn concat(&mut self, first: Pattern, rest: Pattern) -> Pattern {
        match (first, rest) {
            (Pattern::NOTHING, _) | (_, Pattern::NOTHING) => Pattern::NOTHING,
            (Pattern::EMPTY, only) | (only, Pattern::EMPTY) => only,
            _ => {
                let is_nullable = self.is_nullable(first) && self.is_nullable(rest);
                self.intern(Node::Concat(first, rest), is_nullable)
            }
        }
    }

    pub fn union(&mut self, options: impl IntoIterator<Item = Pattern>) -> Pattern {
        let (mut members, mut ranges) = (BTreeSet::new(), Vec::new());
        for option in options {
            for member in self.members(option) {
                match self.as_set(member) {
                    Some(set) => ranges.extend(set.ranges()),
                    None => drop(members.insert(member)),
                }
            }
        }
        if !ranges.is_empty() {
            members.insert(self.set(Characters::of_ranges(ranges)));
        }
        if members.len() <= 1 {
            return members.pop_first().unwrap_or(Pattern::NOTHING);
        }
        let is_nullable = members.iter().any(|&it| self.is_nullable(it));
        self.intern(Node::Union(members.into_iter().collect()), is_nullable)
    }

    fn members(&self, pattern: Pattern) -> Vec<Pattern> {
        if let Node::Union(members) = self.node(pattern) { members.clone() } else { vec![pattern] }
    }

    pub fn repeat(&mut self, body: Pattern, count: Count) -> Pattern {
        let least = if self.is_nullable(body) { 0 } else { count.least };
        match (body, least, count.most) {
            (_, _, Some(0)) | (Pattern::EMPTY | Pattern::NOTHING, 0, _) => Pattern::EMPTY,
            (Pattern::NOTHING, ..) | (_, 1, Some(1)) => body,
            _ => self.intern(Node::Repeat(body, Count { least, ..count }), least == 0),
        }
    }

    pub fn except(&mut self, kept: Pattern, lost: Pattern) -> Pattern {
        if let Some((kept, lost)) = self.as_set(kept).zip(self.as_set(lost)) {
            return self.set(kept.clone().without(lost));
        }
        if kept == Pattern::NOTHING || self.members(lost).contains(&kept) {
            return Pattern::NOTHING;
        }
        if lost == Pattern::NOTHING {
            return kept;
        }
        self.intern(Node::Except(kept, lost), self.is_nullable(kept) && !self.is_nullable(lost))
    }

    /// An exception, unless it depends on where the text ends. That of `char - EOF` does not.
    pub fn endless_except(&mut self, kept: Pattern, lost: Pattern) -> Option<Pattern> {
        let mut members = self.members(lost);
        members.retain(|&it| it != Pattern::END || self.is_nullable(kept));
        let lost = self.union(members);
        let is_endless = [kept, lost].into_iter().all(|it| self.closing(it) == Pattern::NOTHING);
        is_endless.then(|| self.except(kept, lost))
    }

    /// The texts that it matches by way of [`Pattern::END`], if nothing comes after them.
    pub fn closing(&mut self, pattern: Pattern) -> Pattern {
        if let Some(&known) = self.closings.get(&pattern) {
            return known;
        }
        let closing = deep(|| match self.node(pattern).clone() {
            Node::End => Pattern::EMPTY,
            Node::Concat(first, rest) => {
                let late = self.closing(rest);
                let may_stop = self.is_nullable(rest) || self.is_nullable(late);
                let early = may_stop.then(|| self.closing(first));
                let late = self.concat(first, late);
                self.union(early.into_iter().chain([late]))
            }
            Node::Union(members) => {
                let closings = Vec::from_iter(members.iter().map(|&it| self.closing(it)));
                self.union(closings)
            }
            Node::Repeat(body, Count { least, most }) => {
                let last = self.closing(body);
                let least = if self.is_nullable(last) { 0 } else { least.saturating_sub(1) };
                let others = self.repeat(body, Count { least, most: most.map(|it| it - 1) });
                self.concat(others, last)
            }
            Node::Set(_) | Node::Empty | Node::Except(..) | Node::Shortest(_) => Pattern::NOTHING,
        });
        self.closings.insert(pattern, closing);
        closing
    }

    /// What it is without its exceptions.
    pub fn kept(&self, mut pattern: Pattern) -> Pattern {
        while let Node::Except(kept, _) = *self.node(pattern) {
            pattern = kept;
        }
        pattern
    }

    pub fn shortest(&mut self, pattern: Pattern) -> Pattern {
        match pattern {
            Pattern::NOTHING => pattern,
            _ if self.is_nullable(pattern) => Pattern::EMPTY,
            _ => self.intern(Node::Shortest(pattern), false),
        }
    }

    /// What is left to match after `character`.
    pub fn derive(&mut self, pattern: Pattern, character: char) -> Pattern {
        if let Some(set) = self.as_set(pattern) {
            return if set.contains(character) { Pattern::EMPTY } else { Pattern::NOTHING };
        }
        if let Some(&known) = self.derivatives.get(&(pattern, character)) {
            return known;
        }
        let derivative = deep(|| self.derive_node(self.node(pattern).clone(), character));
        self.derivatives.insert((pattern, character), derivative);
        derivative
    }

    fn derive_node(&mut self, node: Node, character: char) -> Pattern {
        match node {
            Node::Set(_) | Node::Empty | Node::End => Pattern::NOTHING,
            Node::Concat(first, rest) => {
                let begun = self.derive(first, character);
                let within = self.concat(begun, rest);
                let beyond = self.is_nullable(first).then(|| self.derive(rest, character));
                self.union(beyond.into_iter().chain([within]))
            }
            Node::Union(members) => {
                let derived = Vec::from_iter(members.iter().map(|&it| self.derive(it, character)));
                self.union(derived)
            }
            Node::Repeat(body, Count { least, most }) => {
                let fewer = Count { least: least.saturating_sub(1), most: most.map(|it| it - 1) };
                let (begun, rest) = (self.derive(body, character), self.repeat(body, fewer));
                self.concat(begun, rest)
            }
            Node::Except(kept, lost) => {
                let (kept, lost) = (self.derive(kept, character), self.derive(lost, character));
                self.except(kept, lost)
            }
            Node::Shortest(inner) => {
                let inner = self.derive(inner, character);
                self.shortest(inner)
            }
        }
    }

    /// What is left to match after `text`.
    pub fn after(&mut self, pattern: Pattern, text: &str) -> Pattern {
        text.chars().fold(pattern, |rest, character| self.derive(rest, character))
    }

    pub fn matches(&mut self, pattern: Pattern, text: &str) -> bool {
        let rest = self.after(pattern, text);
        self.is_nullable(rest)
    }

    /// The code points at which the derivative of `pattern` may change.
    fn cuts(&self, pattern: Pattern) -> BTreeSet<u32> {
        let (mut cuts, mut seen, mut open) = (BTreeSet::new(), FxHashSet::default(), vec![pattern]);
        while let Some(pattern) = open.pop() {
            match *self.node(pattern) {
                _ if !seen.insert(pattern) => {}
                Node::Set(ref set) => {
                    cuts.extend(set.ranges().flat_map(|(a, b)| [a as u32, b as u32 + 1]));
                }
                Node::Empty | Node::End => {}
                Node::Concat(first, rest) if self.is_nullable(first) => open.extend([first, rest]),
                Node::Except(kept, lost) => open.extend([kept, lost]),
                Node::Union(ref members) => open.extend(members),
                Node::Concat(it, _) | Node::Repeat(it, _) | Node::Shortest(it) => open.push(it),
            }
        }
        cuts
    }

    /// Its derivatives that may match something, each with the characters that lead there.
    pub fn edges(&mut self, pattern: Pattern) -> Vec<(Characters, Pattern)> {
        let cuts = Vec::from_iter(self.cuts(pattern));
        let mut edges = IndexMap::<Pattern, Vec<(char, char)>>::new();
        for pair in cuts.windows(2) {
            for range in Characters::of_codes(pair[0], pair[1] - 1).ranges() {
                edges.entry(self.derive(pattern, range.0)).or_default().push(range);
            }
        }
        edges.shift_remove(&Pattern::NOTHING);
        edges.into_iter().map(|(to, ranges)| (Characters::of_ranges(ranges), to)).collect()
    }

    /// Its deterministic automaton, which starts in state 0.
    pub fn automaton(&mut self, pattern: Pattern) -> Result<Vec<State>, TooManyStates> {
        let (mut found, mut states) = (IndexSet::from([pattern]), Vec::new());
        while let Some(&pattern) = found.get_index(states.len()) {
            let edges = self.edges(pattern).into_iter();
            let edges = edges.map(|(set, to)| (set, found.insert_full(to).0)).collect();
            states.push(State { accepts: self.is_nullable(pattern), edges });
            if found.len() > MAX_STATES {
                return Err(TooManyStates);
            }
        }
        Ok(states)
    }

    /// As much of its automaton as the parts of `text` reach.
    pub fn automaton_for(
        &mut self,
        pattern: Pattern,
        text: &str,
        budget: &Budget,
    ) -> Result<Vec<State>, Limit> {
        // Each state with its edges.
        let mut found = IndexMap::<Pattern, IndexMap<char, usize>>::default();
        found.insert(pattern, IndexMap::new());
        let mut active = BTreeSet::new();
        for character in text.chars() {
            budget.check()?;
            active.insert(0);
            for from in std::mem::take(&mut active) {
                let (&rest, _) = found.get_index(from).expect("it was found");
                let rest = self.derive(rest, character);
                if rest != Pattern::NOTHING {
                    let to = found.entry(rest).index();
                    found.entry(rest).or_default();
                    found[from].insert(character, to);
                    active.insert(to);
                }
            }
        }
        let state = |(pattern, edges): (Pattern, IndexMap<char, usize>)| State {
            accepts: self.is_nullable(pattern),
            edges: edges.into_iter().map(|(it, to)| (Characters::of([it]), to)).collect(),
        };
        Ok(found.into_iter().map(state).collect())
    }

    /// One of its shortest texts but the empty one.
    pub fn sample(&mut self, pattern: Pattern) -> Result<Option<String>, TooManyStates> {
        // Each state with the one that it was first reached from, and by what.
        let mut found = IndexMap::from([(pattern, (0, ' '))]);
        for from in 0..MAX_STATES {
            let Some((&state, _)) = found.get_index(from) else { return Ok(None) };
            let mut edges = self.edges(state);
            edges.sort_by_key(|(set, _)| {
                !set.iter().next().is_some_and(|it| it.is_ascii_alphanumeric())
            });
            for (set, to) in edges {
                let step = (from, set.sample().expect("an edge has a character"));
                if self.is_nullable(to) {
                    let back = |&(state, _): &(usize, char)| (state > 0).then(|| found[state]);
                    let path = Vec::from_iter(std::iter::successors(Some(step), back));
                    return Ok(Some(
                        path.into_iter().rev().map(|(_, character)| character).collect(),
                    ));
                }
                found.entry(to).or_insert(step);
            }
        }
        Err(TooManyStates)
    }
}
