//! Reduction orders whose precedence is chosen as the equations come.

use std::cmp::Ordering;

use fastrand::Rng;
use indexmap::IndexSet;
use lopper_limits::deep;
use lopper_symbolic::{Rule, Symbol, Term, View};
use rustc_hash::FxHashMap;

use crate::work::Work;

/// The greatest weight of a symbol.
const HEAVIEST: usize = 4;

enum Family {
    /// The lexicographic path order.
    Path,
    /// The Knuth-Bendix order. A symbol that is not listed weighs 1, as a variable does. A symbol
    /// of weight 0 is unary, and above all others.
    KnuthBendix(FxHashMap<Symbol, usize>),
}

/// An order that can grow: whatever is greater stays so.
pub(super) struct Order {
    family: Family,
    /// Whether arguments are compared from the last to the first.
    is_mirrored: bool,
    /// Pairs of a symbol and a lesser one. The precedence is their transitive closure.
    precedence: Vec<(Symbol, Symbol)>,
    /// Whether a comparison may add to the precedence.
    is_open: bool,
}

impl Order {
    /// One of many orders. The first seeds give the plainest.
    pub fn new(equations: &[Rule], seed: u64, rng: &mut Rng) -> Self {
        let subterms = equations.iter().flat_map(|it| it.lhs.subterms().chain(it.rhs.subterms()));
        let symbols: IndexSet<_> =
            subterms.filter_map(|it| Some((it.root()?, it.args().len()))).collect();
        let mut order = Self {
            family: Family::Path,
            is_mirrored: seed % 4 >= 2,
            precedence: Vec::new(),
            is_open: false,
        };
        if seed % 2 == 1 {
            let heaviest = if seed < 4 { 1 } else { rng.usize(1..=HEAVIEST) };
            let mut weights: FxHashMap<_, _> =
                symbols.iter().map(|it| (it.0, rng.usize(1..=heaviest))).collect();
            let unary: Vec<_> = symbols.iter().filter(|it| it.1 == 1).map(|it| it.0).collect();
            if let Some(top) = rng.choice(unary).filter(|_| seed >= 4 && rng.usize(..3) == 0) {
                weights.insert(top, 0);
                order
                    .precedence
                    .extend(symbols.iter().filter(|it| it.0 != top).map(|it| (top, it.0)));
            }
            order.family = Family::KnuthBendix(weights);
        }
        order
    }

    /// Whether the rule decreases as the order stands.
    pub fn holds(&mut self, rule: &Rule, work: &mut Work) -> bool {
        self.is_open = false;
        self.greater(&rule.lhs, &rule.rhs, work)
    }

    /// Whether the rule decreases, after the precedence has grown if need be.
    pub fn admit(&mut self, rule: &Rule, work: &mut Work) -> bool {
        self.is_open = true;
        self.greater(&rule.lhs, &rule.rhs, work)
    }

    fn is_above(&self, upper: Symbol, lower: Symbol) -> bool {
        let (mut below, mut next) = (IndexSet::from([upper]), 0);
        while let Some(&symbol) = below.get_index(next) {
            below.extend(self.precedence.iter().filter(|pair| pair.0 == symbol).map(|pair| pair.1));
            next += 1;
        }
        below.contains(&lower)
    }

    /// Whether one symbol is above a different one, or may be put there.
    fn put_above(&mut self, upper: Symbol, lower: Symbol) -> bool {
        let is_known = self.is_above(upper, lower);
        let is_new = !is_known && self.is_open && !self.is_above(lower, upper);
        if is_new {
            self.precedence.push((upper, lower));
        }
        is_known || is_new
    }

    /// Runs a comparison, and takes back its additions to the precedence if it fails.
    fn tentatively(&mut self, compare: impl FnOnce(&mut Self) -> bool) -> bool {
        let known = self.precedence.len();
        let holds = compare(self);
        if !holds {
            self.precedence.truncate(known);
        }
        holds
    }

    fn greater(&mut self, s: &Term, t: &Term, work: &mut Work) -> bool {
        if work.spend(4 + self.precedence.len()).is_none() {
            return false;
        }
        match (s.view(), t.view()) {
            (View::Var(_), _) => false,
            (_, View::Var(_)) => s.contains(t),
            (View::App(f, _), View::App(g, _)) => deep(|| match self.family {
                Family::Path => self.path_greater((f, s), (g, t), work),
                Family::KnuthBendix(_) => self.heavier((f, s), (g, t), work),
            }),
        }
    }

    fn first_difference_is_greater(&mut self, s: &Term, t: &Term, work: &mut Work) -> bool {
        let mut differing = s.args().iter().zip(t.args()).filter(|(a, b)| a != b);
        let first = if self.is_mirrored { differing.next_back() } else { differing.next() };
        first.is_some_and(|(a, b)| self.greater(a, b, work))
    }

    fn path_greater(
        &mut self,
        (f, s): (Symbol, &Term),
        (g, t): (Symbol, &Term),
        work: &mut Work,
    ) -> bool {
        if s.args().contains(t) {
            return true;
        }
        let mut wins_on_top = false;
        let by_top = self.tentatively(|order| {
            wins_on_top = if f == g {
                order.first_difference_is_greater(s, t, work)
            } else {
                order.put_above(f, g)
            };
            wins_on_top && t.args().iter().all(|arg| order.greater(s, arg, work))
        });
        // If `s` does not exceed an argument of `t`, then no argument of `s` exceeds `t`.
        by_top || !wins_on_top && s.args().iter().any(|arg| self.greater(arg, t, work))
    }

    fn weight(&self, term: &Term) -> usize {
        let Family::KnuthBendix(weights) = &self.family else { return term.size() };
        let weight =
            |it: &Term| it.root().and_then(|root| weights.get(&root)).copied().unwrap_or(1);
        term.subterms().map(weight).sum()
    }

    fn heavier(
        &mut self,
        (f, s): (Symbol, &Term),
        (g, t): (Symbol, &Term),
        work: &mut Work,
    ) -> bool {
        if work.spend(s.size() + t.size()).is_none()
            || Rule::new(s.clone(), t.clone()).is_duplicating()
        {
            return false;
        }
        match self.weight(s).cmp(&self.weight(t)) {
            Ordering::Equal if f == g => self.first_difference_is_greater(s, t, work),
            Ordering::Equal => self.put_above(f, g),
            unequal => unequal.is_gt(),
        }
    }
}
