//! Context-free grammars, with no limits on the form of their productions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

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
pub struct Terminal(pub(crate) u32);

impl Terminal {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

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

/// A text in double quotes, on one line.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// A text with its control characters as escapes, such as `\n`.
pub fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.chars() {
        match character.is_control() {
            true => printable.extend(character.escape_default()),
            false => printable.push(character),
        }
    }
    printable
}

/// One element of a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// One token.
    Terminal(Terminal),
    /// A phrase.
    Nonterminal(Nonterminal),
}

impl Symbol {
    pub(crate) fn nonterminal(self) -> Option<Nonterminal> {
        if let Self::Nonterminal(it) = self { Some(it) } else { None }
    }
}

/// How a nonterminal shows in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// As a node, with its name.
    Phrase,
    /// By its parts alone. It stands for a group, an option or a repetition.
    Helper,
    /// As a helper whose characters are joined into one leaf.
    Spelling,
}

#[derive(Clone, Debug)]
struct Rule {
    name: String,
    role: Role,
    /// The first of its family.
    head: Nonterminal,
    productions: IndexSet<Vec<Symbol>>,
}

/// A context-free grammar.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    rules: Vec<Rule>,
    lexemes: Vec<Lexeme>,
}

impl Grammar {
    /// A new nonterminal. Several may have one name.
    pub fn nonterminal(&mut self, name: &str, role: Role) -> Nonterminal {
        let head = Nonterminal(self.rules.len() as u32);
        self.rules.push(Rule { name: name.into(), role, head, productions: IndexSet::new() });
        head
    }

    /// A new terminal.
    pub fn terminal(&mut self, lexeme: Lexeme) -> Terminal {
        self.lexemes.push(lexeme);
        Terminal(self.lexemes.len() as u32 - 1)
    }

    /// Adds the production `left ::= right`. Returns whether it is new.
    pub fn add(&mut self, left: Nonterminal, right: Vec<Symbol>) -> bool {
        self.rules[left.index()].productions.insert(right)
    }

    /// Puts a nonterminal in the family of `head`. A family changes no parse: it says that its
    /// members start alike and are called together, so that a parser may look for all at once.
    pub(crate) fn join(&mut self, member: Nonterminal, head: Nonterminal) {
        self.rules[member.index()].head = head;
    }

    /// The first of a nonterminal's family.
    pub(crate) fn head(&self, member: Nonterminal) -> Nonterminal {
        self.rules[member.index()].head
    }

    /// The productions that some text of `root` needs. That becomes the first nonterminal.
    pub(crate) fn trimmed(&self, root: Nonterminal) -> Self {
        let shortest = self.shortest_texts();
        let has_text =
            |it: &Symbol| it.nonterminal().is_none_or(|it| shortest[it.index()].is_some());
        let mut trimmed = Self { rules: Vec::new(), lexemes: self.lexemes.clone() };
        let (mut kept, mut heads) =
            (IndexSet::<_, FxBuildHasher>::from_iter([root]), FxHashMap::default());
        while let Some(&old) = kept.get_index(trimmed.rules.len()) {
            let left = trimmed.nonterminal(self.name(old), self.role(old));
            trimmed.join(left, *heads.entry(self.head(old)).or_insert(left));
            for right in self.productions(old).filter(|it| it.iter().all(has_text)) {
                let renamed = |&symbol: &Symbol| match symbol.nonterminal() {
                    Some(it) => Symbol::Nonterminal(Nonterminal(kept.insert_full(it).0 as u32)),
                    None => symbol,
                };
                trimmed.add(left, right.iter().map(renamed).collect());
            }
        }
        trimmed
    }

    /// The name of a nonterminal. A helper has none.
    pub fn name(&self, nonterminal: Nonterminal) -> &str {
        &self.rules[nonterminal.index()].name
    }

    /// How a nonterminal shows in a tree.
    pub fn role(&self, nonterminal: Nonterminal) -> Role {
        self.rules[nonterminal.index()].role
    }

    /// Whether a nonterminal is one of the user's own.
    pub fn is_phrase(&self, nonterminal: Nonterminal) -> bool {
        self.role(nonterminal) == Role::Phrase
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
        self.rules[left.index()].productions.iter().map(Vec::as_slice)
    }

    /// Every production, with its left side.
    pub fn all_productions(&self) -> impl Iterator<Item = (Nonterminal, &[Symbol])> {
        self.nonterminals().flat_map(|left| self.productions(left).map(move |right| (left, right)))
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
        for (left, right) in self.all_productions() {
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
        &self.lexemes[terminal.index()]
    }
}
