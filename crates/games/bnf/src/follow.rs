//! Which terminals can stand next to each other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::{Grammar, Nonterminal, Symbol, Terminal};

/// Symbols that come next, with the phrase that they end if that matters.
type Run<'g> = (Option<Nonterminal>, &'g [Symbol]);

pub struct Follow<'g> {
    grammar: &'g Grammar,
    shortest: Vec<Option<u64>>,
    /// Where each symbol occurs: the left side, and the symbols after it.
    places: FxHashMap<Symbol, Vec<(Nonterminal, &'g [Symbol])>>,
    known: FxHashMap<Terminal, FxHashSet<Terminal>>,
}

impl<'g> Follow<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for (left, right) in grammar.all_productions() {
            for (at, &symbol) in right.iter().enumerate() {
                places.entry(symbol).or_default().push((left, &right[at + 1..]));
            }
        }
        Self { grammar, shortest: grammar.shortest_texts(), places, known: FxHashMap::default() }
    }

    /// Whether one of `after` can follow one of `before`.
    pub fn allows(&mut self, before: &[Terminal], after: &[Terminal]) -> bool {
        before.iter().any(|&terminal| {
            if !self.known.contains_key(&terminal) {
                let found = self.next(Symbol::Terminal(terminal));
                self.known.insert(terminal, found);
            }
            after.iter().any(|it| self.known[&terminal].contains(it))
        })
    }

    /// The terminals that can follow a symbol.
    pub fn next(&self, symbol: Symbol) -> FxHashSet<Terminal> {
        self.find(self.after(symbol).collect())
    }

    /// The terminals that a phrase can start with.
    pub fn first(&self, phrase: Nonterminal) -> FxHashSet<Terminal> {
        self.find(self.grammar.productions(phrase).map(|it| (None, it)).collect())
    }

    fn after(&self, symbol: Symbol) -> impl Iterator<Item = Run<'g>> {
        self.places.get(&symbol).into_iter().flatten().map(|&(left, rest)| (Some(left), rest))
    }

    fn find(&self, mut open: Vec<Run<'g>>) -> FxHashSet<Terminal> {
        let (mut ended, mut begun) = (FxHashSet::default(), FxHashSet::default());
        while let Some((left, symbols)) = open.pop() {
            let Some((&first, rest)) = symbols.split_first() else {
                open.extend(
                    left.filter(|&it| ended.insert(it))
                        .into_iter()
                        .flat_map(|it| self.after(Symbol::Nonterminal(it))),
                );
                continue;
            };
            let is_new = begun.insert(first);
            let Symbol::Nonterminal(first) = first else { continue };
            open.extend(
                self.grammar.productions(first).take_while(|_| is_new).map(|it| (None, it)),
            );
            open.extend((self.shortest[first.index()] == Some(0)).then_some((left, rest)));
        }
        begun
            .into_iter()
            .filter_map(|it| if let Symbol::Terminal(it) = it { Some(it) } else { None })
            .collect()
    }
}
