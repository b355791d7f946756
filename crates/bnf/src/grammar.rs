//! Context-free grammars, with no limits on the form of their productions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::ops::Index;

use indexmap::{IndexMap, IndexSet};

/// A nonterminal of some [`Grammar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nonterminal(pub(crate) u32);

impl Nonterminal {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A terminal of some [`Grammar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Terminal(u32);

/// The tokens that a terminal stands for. Displays as in a grammar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lexeme {
    /// Just this text.
    Literal(String),
    /// A class of tokens, such as `NUMBER`, by its name.
    Class(String),
}

impl fmt::Display for Lexeme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(text) => f.write_str(&quoted(text)),
            Self::Class(name) => f.write_str(name),
        }
    }
}

/// A text in double quotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// One element of a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// One token.
    Terminal(Terminal),
    /// A phrase.
    Nonterminal(Nonterminal),
}

/// A context-free grammar. It starts empty, and makes each symbol when it is first asked for.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    rules: IndexMap<String, IndexSet<Vec<Symbol>>>,
    lexemes: IndexSet<Lexeme>,
}

impl Grammar {
    /// The nonterminal with this name.
    pub fn nonterminal(&mut self, name: &str) -> Nonterminal {
        let entry = self.rules.entry(name.into());
        let nonterminal = Nonterminal(entry.index() as u32);
        entry.or_default();
        nonterminal
    }

    /// The terminal for this lexeme.
    pub fn terminal(&mut self, lexeme: Lexeme) -> Terminal {
        Terminal(self.lexemes.insert_full(lexeme).0 as u32)
    }

    /// Adds the production `left ::= right`. Returns whether it is new.
    pub fn add(&mut self, left: Nonterminal, right: Vec<Symbol>) -> bool {
        self.rules[left.index()].insert(right)
    }

    /// The nonterminal with this name, if there is one.
    pub fn find(&self, name: &str) -> Option<Nonterminal> {
        self.rules.get_index_of(name).map(|index| Nonterminal(index as u32))
    }

    /// The name of a nonterminal.
    pub fn name(&self, nonterminal: Nonterminal) -> &str {
        self.rules.get_index(nonterminal.index()).expect("it is of this grammar").0
    }

    /// The nonterminals, in the order in which they were made.
    pub fn nonterminals(&self) -> impl ExactSizeIterator<Item = Nonterminal> + use<> {
        (0..self.rules.len() as u32).map(Nonterminal)
    }

    /// The terminals, each with its lexeme.
    pub fn terminals(&self) -> impl Iterator<Item = (Terminal, &Lexeme)> {
        (0..).map(Terminal).zip(&self.lexemes)
    }

    /// The right sides of a nonterminal's productions, in the order in which they were added.
    pub fn productions(&self, left: Nonterminal) -> impl Iterator<Item = &[Symbol]> {
        self.rules[left.index()].iter().map(Vec::as_slice)
    }

    /// For each nonterminal, the number of tokens in the shortest text that it derives, if it
    /// derives any. This is Knuth's generalisation of Dijkstra's algorithm.
    pub(crate) fn shortest_texts(&self) -> Vec<Option<u64>> {
        struct Tally {
            left: Nonterminal,
            length: u64,
            /// How many of the production's nonterminals are not yet in `length`.
            unknown: usize,
        }
        let mut tallies = Vec::new();
        let mut uses = vec![Vec::new(); self.rules.len()];
        for left in self.nonterminals() {
            for right in self.productions(left) {
                let mut tally = Tally { left, length: 0, unknown: 0 };
                for symbol in right {
                    match symbol {
                        Symbol::Terminal(_) => tally.length += 1,
                        Symbol::Nonterminal(used) => {
                            tally.unknown += 1;
                            uses[used.index()].push(tallies.len());
                        }
                    }
                }
                tallies.push(tally);
            }
        }
        let offer = |it: &Tally| (it.unknown == 0).then_some(Reverse((it.length, it.left)));
        let mut offers: BinaryHeap<_> = tallies.iter().filter_map(offer).collect();
        let mut shortest = vec![None; self.rules.len()];
        while let Some(Reverse((length, left))) = offers.pop() {
            shortest[left.index()].get_or_insert(length);
            for user in std::mem::take(&mut uses[left.index()]) {
                let tally = &mut tallies[user];
                tally.length = tally.length.saturating_add(length);
                tally.unknown -= 1;
                offers.extend(offer(tally));
            }
        }
        shortest
    }
}

impl Index<Terminal> for Grammar {
    type Output = Lexeme;

    fn index(&self, terminal: Terminal) -> &Lexeme {
        &self.lexemes[terminal.0 as usize]
    }
}
