//! Dotted productions with what is known of their types, made as a parse comes to need them.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::production::{Demand, Part, Production, Rank};
use crate::shape::{Bindings, Shape};

/// A token that some production has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Terminal(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateId(u32);

/// A place in a production: an item, and how far into it if it is a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Dot {
    Before(usize),
    AfterElement(usize),
    AfterSeparator(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    production: usize,
    dot: Dot,
    goal: ShapeId,
    bindings: Bindings,
}

/// A slot that can come next.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub item: usize,
    pub goal: ShapeId,
    pub demand: Demand,
    pub takes_word: bool,
}

/// What a finished production has recognised.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Phrase {
    /// The shape that was asked for.
    pub goal: ShapeId,
    /// The shape that was found, which is within it.
    pub shape: ShapeId,
    pub rank: Rank,
}

/// What can follow a dot.
#[derive(Default)]
pub(crate) struct Moves {
    terminals: Vec<(Terminal, Dot)>,
    pub openings: Vec<Opening>,
    pub phrase: Option<Phrase>,
}

impl Moves {
    pub fn terminals(&self) -> impl Iterator<Item = Terminal> {
        self.terminals.iter().map(|&(terminal, _)| terminal)
    }
}

/// The first states of some productions, each with the rank of its phrase.
type Starts = Rc<[(StateId, Rank)]>;

pub(crate) struct Automaton<'g> {
    /// The first is the root, which only [`Self::root`] starts.
    productions: Vec<&'g Production>,
    /// The productions that start with each token, and under `None` those that start with a slot.
    by_start: FxHashMap<Option<Terminal>, Vec<usize>>,
    terminals: IndexSet<&'g str, FxBuildHasher>,
    shapes: IndexSet<Shape, FxBuildHasher>,
    states: IndexSet<Key, FxBuildHasher>,
    /// By state.
    moves: Vec<Rc<Moves>>,
    starts: FxHashMap<(ShapeId, Option<Terminal>), Starts>,
    filled: FxHashMap<(StateId, usize, ShapeId), Option<StateId>>,
}

impl<'g> Automaton<'g> {
    pub fn new(root: &'g Production, others: impl Iterator<Item = &'g Production>) -> Self {
        let productions: Vec<_> = [root].into_iter().chain(others).collect();
        let mut automaton = Self {
            terminals: productions.iter().flat_map(|it| it.literals()).collect(),
            productions,
            by_start: FxHashMap::default(),
            shapes: IndexSet::default(),
            states: IndexSet::default(),
            moves: Vec::new(),
            starts: FxHashMap::default(),
            filled: FxHashMap::default(),
        };
        for (index, production) in automaton.productions.iter().enumerate().skip(1) {
            let first = production.items[0].token().and_then(|it| automaton.terminal(it));
            automaton.by_start.entry(first).or_default().push(index);
            // Lists that are empty let a token come first.
            let next = production.items.iter().find(|item| item.list_slot().is_none());
            if let Some(token) = next.and_then(|it| automaton.terminal(it.token()?)) {
                automaton.by_start.entry(Some(token)).or_default();
            }
        }
        automaton
    }

    pub fn terminal(&self, text: &str) -> Option<Terminal> {
        self.terminals.get_index_of(text).map(|index| Terminal(index as u32))
    }

    pub fn text(&self, terminal: Terminal) -> &'g str {
        self.terminals[terminal.0 as usize]
    }

    /// Whether some phrase can start with `terminal`.
    pub fn can_start(&self, terminal: Terminal) -> bool {
        self.by_start.contains_key(&Some(terminal))
    }

    pub fn intern(&mut self, shape: Shape) -> ShapeId {
        ShapeId(self.shapes.insert_full(shape).0 as u32)
    }

    pub fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }

    pub fn production(&self, state: StateId) -> &'g Production {
        self.productions[self.states[state.0 as usize].production]
    }

    pub fn is_root(&self, state: StateId) -> bool {
        self.states[state.0 as usize].production == 0
    }

    pub fn moves(&self, state: StateId) -> Rc<Moves> {
        Rc::clone(&self.moves[state.0 as usize])
    }

    pub fn root(&mut self, goal: ShapeId) -> StateId {
        self.start(0, goal).expect("the root has any shape")
    }

    fn start(&mut self, production: usize, goal: ShapeId) -> Option<StateId> {
        let bindings =
            Bindings::default().with(&self.productions[production].result, self.shape(goal))?;
        Some(self.state(Key { production, dot: Dot::Before(0), goal, bindings }))
    }

    /// The first states of the productions for `goal` that start with `first`, or with a slot.
    pub fn starts(&mut self, goal: ShapeId, first: Option<Terminal>) -> Starts {
        if let Some(known) = self.starts.get(&(goal, first)) {
            return Rc::clone(known);
        }
        let candidates = self.by_start.get(&first).cloned().unwrap_or_default();
        let start = |index| Some((self.start(index, goal)?, self.productions[index].rank()));
        let states: Rc<[_]> = candidates.into_iter().filter_map(start).collect();
        self.starts.insert((goal, first), Rc::clone(&states));
        states
    }

    /// The states after `terminal`. There are two where it can both separate a list and end it.
    pub fn scan(&mut self, state: StateId, terminal: Terminal) -> Vec<StateId> {
        let moves = self.moves(state);
        let dots = moves.terminals.iter().filter(|(other, _)| *other == terminal);
        dots.map(|&(_, dot)| self.state(Key { dot, ..self.states[state.0 as usize].clone() }))
            .collect()
    }

    /// The state after a phrase of the shape `found` in the slot at `item`, if it fits.
    pub fn fill(&mut self, state: StateId, item: usize, found: ShapeId) -> Option<StateId> {
        if let Some(&known) = self.filled.get(&(state, item, found)) {
            return known;
        }
        let (key, production) = (self.states[state.0 as usize].clone(), self.production(state));
        let dot = match production.items[item].list_slot() {
            Some(_) => Dot::AfterElement(item),
            None => Dot::Before(item + 1),
        };
        let bindings = key.bindings.with(production.operand(item).1, self.shape(found));
        let next = bindings.map(|bindings| self.state(Key { dot, bindings, ..key }));
        self.filled.insert((state, item, found), next);
        next
    }

    fn state(&mut self, key: Key) -> StateId {
        let index = self.states.get_index_of(&key).unwrap_or_else(|| {
            let moves = self.moves_from(&key);
            self.moves.push(moves.into());
            self.states.insert_full(key).0
        });
        StateId(index as u32)
    }

    fn moves_from(&mut self, key: &Key) -> Moves {
        let (production, mut moves) = (self.productions[key.production], Moves::default());
        let mut dot = key.dot;
        loop {
            let (Dot::Before(item) | Dot::AfterElement(item) | Dot::AfterSeparator(item)) = dot;
            let terminal = |text| self.terminal(text).expect("all tokens are known");
            match (production.items.get(item).map(|it| &it.0), dot) {
                (None, _) => return Moves { phrase: self.phrase(key), ..moves },
                (Some(Part::Token(token)), _) => {
                    moves.terminals.push((terminal(&token.text), Dot::Before(item + 1)));
                }
                (Some(Part::List { separator: Some(token), .. }), Dot::AfterElement(_)) => {
                    moves.terminals.push((terminal(&token.text), Dot::AfterSeparator(item)));
                }
                _ => moves.openings.push(Opening {
                    item,
                    goal: self.intern(key.bindings.apply(production.operand(item).1)),
                    demand: production.demand(item),
                    takes_word: production.takes_word(item),
                }),
            }
            let can_end = match dot {
                Dot::Before(_) => {
                    production.items[item].list_slot().is_some() && production.allows_empty_lists()
                }
                Dot::AfterElement(_) => true,
                Dot::AfterSeparator(_) => false,
            };
            if !can_end {
                return moves;
            }
            dot = Dot::Before(item + 1);
        }
    }

    fn phrase(&mut self, key: &Key) -> Option<Phrase> {
        let production = self.productions[key.production];
        let shape = key.bindings.apply(&production.result).meet(self.shape(key.goal))?;
        Some(Phrase { goal: key.goal, shape: self.intern(shape), rank: production.rank() })
    }
}
