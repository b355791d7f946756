//! What the leaves that were read prove about the value of a node.
//!
//! The value that the rules return for a subterm is no guide, since a bound handed down by Will is
//! mixed into it. So each node gets bounds of its own, in the order in which `a ≤ b` means
//! `plus(a, b) == a`. A sum is at most any of its terms, and a product at least any of its factors.

use std::cell::Cell;

use lopper_heap::{Symbol, Term};
use lopper_language::{Calculus, GameNames};
use lopper_limits::{Budget, Limits};
use lopper_rewrite::{Engine, Memo, Options, stuck_call};
use lopper_signature::{as_cons, nil};

/// The calls that one question to the game may take.
const MAX_CALLS: u64 = 10_000_000;

/// The constructor of an expanded node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Sum,
    Prod,
    /// One of a user's own calculus, whose meaning is unknown.
    Other(Symbol),
}

/// Where a value is known to lie.
#[derive(Clone, Debug, Default)]
pub struct Bounds {
    pub lower: Option<Term>,
    pub upper: Option<Term>,
}

impl Bounds {
    pub fn exactly(value: Option<Term>) -> Self {
        Self { lower: value.clone(), upper: value }
    }

    pub fn exact(&self) -> Option<&Term> {
        self.lower.as_ref().filter(|_| self.lower == self.upper)
    }
}

/// The laws that no value read so far has broken.
#[derive(Clone, Copy)]
pub struct Laws {
    /// `plus(x, x) == x`: P chooses.
    pub plus_chooses: bool,
    /// `times(x, x) == x`: O chooses too, and does not use all its children.
    pub times_chooses: bool,
    /// `plus(x, times(x, x)) == x`: more factors never make a product better.
    pub absorbs: bool,
}

/// The functions of a game, on an engine of their own so that the run's counts stay as they are.
pub struct Algebra<'p> {
    engine: Engine<'p>,
    names: GameNames,
    laws: Cell<Laws>,
}

impl<'p> Algebra<'p> {
    pub fn new(run: &Engine<'p>, names: GameNames) -> Self {
        // Neither the clock nor Ctrl-C stops it, so a run that they cut short still gets its bounds.
        let max_memory = run.budget().limits().max_memory;
        let limits = Limits { max_steps: Some(MAX_CALLS), max_memory, ..Limits::default() };
        let options = Options { memo: Memo::Off, ..Options::default() };
        let laws = Laws { plus_chooses: true, times_chooses: true, absorbs: true };
        let engine = Engine::new(run.program(), options, Budget::start(limits));
        let algebra = Self { engine, names, laws: Cell::new(laws) };
        // Costs that are all 0 would not show that they add up.
        let value = &run.program().signature()[names.val].params[0];
        if value.symbol() == Some(lopper_signature::TypeSymbol::INT) {
            let two = Term::int(2);
            let times_chooses = algebra.times(&two, &two).is_none_or(|square| square == two);
            algebra.laws.set(Laws { times_chooses, ..laws });
        }
        algebra
    }

    pub fn laws(&self) -> Laws {
        self.laws.get()
    }

    pub fn operator(&self, constructor: Symbol) -> Operator {
        match self.names.calculus {
            Some(calculus) if constructor == calculus.sum => Operator::Sum,
            Some(calculus) if constructor == calculus.prod => Operator::Prod,
            _ => Operator::Other(constructor),
        }
    }

    /// `None` if the call is stuck or takes too long.
    fn call(&self, function: impl FnOnce(Calculus) -> Symbol, args: &[Term]) -> Option<Term> {
        self.engine.count_system_steps();
        let result = self.engine.call_function(function(self.names.calculus?), args).ok()?;
        let result = self.engine.unwrapped(result);
        stuck_call(self.engine.program().signature(), &result).is_none().then_some(result)
    }

    fn plus(&self, a: &Term, b: &Term) -> Option<Term> {
        self.call(|it| it.plus, &[a.clone(), b.clone()])
    }

    fn times(&self, a: &Term, b: &Term) -> Option<Term> {
        self.call(|it| it.times, &[a.clone(), b.clone()])
    }

    pub fn payoff(&self, position: &Term) -> Option<Term> {
        self.call(|_| self.names.payoff, std::slice::from_ref(position))
    }

    /// `None` if they are more than `most`.
    pub fn successors(&self, position: &Term, most: usize) -> Option<Vec<Term>> {
        let list = self.call(|it| it.succ, std::slice::from_ref(position))?;
        let (mut rest, mut positions) = (list.borrowed(), Vec::new());
        while let Some((first, tail)) = as_cons(rest).filter(|_| positions.len() < most) {
            positions.push(first.to_term());
            rest = tail;
        }
        (*rest == nil()).then_some(positions)
    }

    /// What the calculus expands a position to.
    pub fn turn(&self, position: &Term) -> Option<Operator> {
        let player = self.call(|it| it.turn, std::slice::from_ref(position))?.symbol()?;
        match &*self.engine.program().signature()[player].name {
            "P" => Some(Operator::Sum),
            "O" => Some(Operator::Prod),
            _ => None,
        }
    }

    /// Tests the laws on the value of a leaf.
    pub fn witness(&self, value: &Term) {
        let mut laws = self.laws.get();
        let holds = |result: Option<Term>| result.is_none_or(|result| result == *value);
        let square = self.times(value, value);
        laws.plus_chooses &= holds(self.plus(value, value));
        laws.absorbs &= holds(square.as_ref().and_then(|square| self.plus(value, square)));
        laws.times_chooses &= holds(square);
        self.laws.set(laws);
    }

    /// The bounds of a node, from those of its children.
    pub fn combine(&self, operator: Operator, children: &[&Bounds]) -> Bounds {
        let operation = match operator {
            Operator::Sum => Self::plus,
            Operator::Prod => Self::times,
            Operator::Other(_) => return Bounds::default(),
        };
        let fold = |side: fn(&Bounds) -> Option<&Term>, needs_all: bool| {
            let mut values = children.iter().filter_map(|child| side(child));
            if needs_all && values.clone().count() < children.len() {
                return None;
            }
            let first = values.next()?.clone();
            values.try_fold(first, |total, value| operation(self, &total, value))
        };
        if children.iter().all(|child| child.exact().is_some()) {
            return Bounds::exactly(fold(Bounds::exact, true));
        }
        Bounds {
            lower: fold(|it| it.lower.as_ref(), operator == Operator::Sum),
            upper: fold(|it| it.upper.as_ref(), operator == Operator::Prod),
        }
    }

    /// Whether `value` lies within `bounds`.
    pub fn admits(&self, bounds: &Bounds, value: &Term) -> bool {
        if let Some(exact) = bounds.exact() {
            return exact == value;
        }
        let at_most = |a: &Term, b: &Term| self.plus(a, b).is_some_and(|least| least == *a);
        bounds.lower.as_ref().is_none_or(|lower| at_most(lower, value))
            && bounds.upper.as_ref().is_none_or(|upper| at_most(value, upper))
    }
}
