//! Counts the leaves that some rules read on random trees.
//!
//! The search here takes the steps that the default strategy would, without building any terms.

use fastrand::Rng;

use super::candidate::{Action, Candidate, op_at};
use crate::formula::Op;
use crate::model::{Element, Structure};

const TREES: usize = 40;
const PLIES: usize = 6;
/// A payoff is one of this many of an algebra's simplest values.
const PAYOFFS: usize = 8;

/// A tree whose players take turns.
enum Game {
    Leaf(Element),
    Node(Op, Vec<Game>),
}

impl Game {
    fn random(op: Op, plies: usize, payoffs: usize, rng: &mut Rng) -> Self {
        if plies == 0 {
            return Self::Leaf(Element(rng.u32(..payoffs as u32)));
        }
        let children = (0..rng.u8(2..=3)).map(|_| Self::random(op.dual(), plies - 1, payoffs, rng));
        Self::Node(op, children.collect())
    }
}

/// One search of one tree.
struct Search<'a> {
    structure: &'a dyn Structure,
    rules: &'a [&'a Candidate],
    /// The value so far of each node on the path. Those that have none yet are undefined.
    path: Vec<Element>,
    leaves: u64,
}

impl Search<'_> {
    /// The rules whose contexts end in the last node, which has `op`, and the values in those.
    fn contexts(&self, op: Op) -> impl Iterator<Item = (&Action, &[Element])> {
        let fitting = self.rules.iter().filter(move |it| op_at(it.op, it.depth - 1) == op);
        fitting.filter_map(|it| {
            Some((&it.action, &self.path[self.path.len().checked_sub(it.depth)?..]))
        })
    }

    fn inheritance(&self, op: Op) -> Option<Element> {
        self.contexts(op).find_map(|(action, values)| {
            let (Action::Will { past_values }, [first, between @ .., _]) = (action, values) else {
                return None;
            };
            let fits = between.iter().all(|&it| (it != Element::UNDEFINED) == *past_values);
            (fits && *first != Element::UNDEFINED).then_some(*first)
        })
    }

    fn is_cut(&self, op: Op) -> bool {
        self.contexts(op).any(|(action, values)| {
            matches!(action, Action::Cut(guard)
                if !values.contains(&Element::UNDEFINED) && self.structure.holds(guard, values))
        })
    }

    fn value(&mut self, game: &Game) -> Element {
        let (op, children) = match game {
            Game::Node(op, children) => (*op, children),
            Game::Leaf(payoff) => {
                self.leaves += 1;
                return *payoff;
            }
        };
        let level = self.path.len();
        self.path.push(Element::UNDEFINED);
        self.path[level] = self.inheritance(op).unwrap_or(Element::UNDEFINED);
        for child in children {
            if self.is_cut(op) {
                break;
            }
            let value = self.value(child);
            self.path[level] = match self.path[level] {
                Element::UNDEFINED => value,
                known => self.structure.apply(op, known, value),
            };
        }
        self.path.pop().expect("it was pushed")
    }
}

/// Random trees, each over one of some algebras.
pub(super) struct Benchmark<'a>(Vec<(&'a dyn Structure, Game)>);

impl<'a> Benchmark<'a> {
    pub fn new(structures: &[&'a dyn Structure], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let roots = structures.iter().flat_map(|&it| Op::BOTH.map(|op| (it, op))).cycle();
        let tree = |(structure, op): (&'a dyn Structure, _)| {
            (structure, Game::random(op, PLIES, structure.size().min(PAYOFFS), &mut rng))
        };
        Self(roots.take(TREES).map(tree).collect())
    }

    pub fn trees(&self) -> usize {
        self.0.len()
    }

    /// The leaves that `rules` read, in all.
    pub fn leaves(&self, rules: &[&Candidate]) -> u64 {
        let leaves = |&(structure, ref game): &(&dyn Structure, Game)| {
            let mut search = Search { structure, rules, path: Vec::new(), leaves: 0 };
            search.value(game);
            search.leaves
        };
        self.0.iter().map(leaves).sum()
    }

    /// The places of `rules`, each time the one that saves most beside those before it, with the
    /// leaves that are still read after it.
    pub fn rank(&self, rules: &[&Candidate]) -> Vec<(usize, u64)> {
        let mut ranked: Vec<(usize, u64)> = Vec::new();
        loop {
            let left = (0..rules.len()).filter(|index| ranked.iter().all(|it| it.0 != *index));
            let with = |next: usize| {
                let chosen: Vec<_> =
                    ranked.iter().map(|it| rules[it.0]).chain([rules[next]]).collect();
                (next, self.leaves(&chosen))
            };
            let Some(best) = left.map(with).min_by_key(|it| it.1) else { return ranked };
            ranked.push(best);
        }
    }
}
