//! Sets of terms, with a range for each integer in them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_signature::{CONS, FALSE, NIL, TRUE};

use super::range::Range;

/// Nothing is known of what lies deeper in a term than this.
const MAX_DEPTH: usize = 5;
/// Nor of the arguments of a constructor, if their shapes have more nodes than this.
const MAX_NODES: usize = 200;

/// Some terms. Every shape also has all stuck terms, and so has each of its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Any,
    Int(Range),
    /// Symbols passed by name.
    Names(BTreeSet<Symbol>),
    /// Constructors with the shapes of their arguments. A list has just that of its elements. Most types
    /// have none, since their fields have one shape for the whole program.
    Roots(Rc<BTreeMap<Symbol, Vec<Shape>>>),
}

impl Shape {
    /// Only the stuck terms.
    pub fn stuck() -> Self {
        Self::Roots(Rc::default())
    }

    pub fn is_stuck(&self) -> bool {
        matches!(self, Self::Roots(roots) if roots.is_empty())
    }

    pub fn root(symbol: Symbol, args: Vec<Self>) -> Self {
        let depth =
            if args.iter().map(Self::nodes).sum::<usize>() > MAX_NODES { 0 } else { MAX_DEPTH };
        let args = args.iter().map(|it| it.mapped(depth, &|range| range)).collect();
        Self::Roots(Rc::new([(symbol, args)].into()))
    }

    fn nodes(&self) -> usize {
        let Self::Roots(roots) = self else { return 1 };
        1 + roots.values().flatten().map(Self::nodes).sum::<usize>()
    }

    pub fn boolean(truth: bool) -> Self {
        Self::root(if truth { TRUE } else { FALSE }, Vec::new())
    }

    /// Lists of any length.
    pub fn list(element: Self) -> Self {
        Self::root(NIL, Vec::new()).join(&Self::root(CONS.symbol(), vec![element]))
    }

    pub fn element(&self) -> Self {
        match self {
            Self::Roots(roots) => {
                roots.get(&CONS.symbol()).map_or(Self::stuck(), |it| it[0].clone())
            }
            _ => Self::Any,
        }
    }

    pub fn may_be(&self, truth: bool) -> bool {
        !matches!(self, Self::Roots(roots) if !roots.contains_key(if truth { &TRUE } else { &FALSE }))
    }

    /// `None` if it has no integer.
    pub fn range(&self) -> Option<Range> {
        if let Self::Int(range) = self {
            Some(*range)
        } else {
            (!self.is_stuck()).then_some(Range::ALL)
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            _ if other.is_stuck() || self == other => self.clone(),
            _ if self.is_stuck() => other.clone(),
            (Self::Int(a), Self::Int(b)) => Self::Int(a.hull(*b)),
            (Self::Names(a), Self::Names(b)) => Self::Names(a | b),
            (Self::Roots(a), Self::Roots(b)) => {
                let mut roots = (**a).clone();
                for (symbol, args) in b.iter() {
                    let known = roots.entry(*symbol).or_insert_with(|| args.clone());
                    known.iter_mut().zip(args).for_each(|(it, arg)| *it = it.join(arg));
                }
                Self::Roots(Rc::new(roots))
            }
            _ => Self::Any,
        }
    }

    /// With the ends of its ranges moved out to some `marks`, so that it can grow only so often.
    pub fn widened(&self, marks: &[i64]) -> Self {
        self.mapped(MAX_DEPTH + 1, &|range| range.widened(marks))
    }

    fn mapped(&self, depth: usize, change: &impl Fn(Range) -> Range) -> Self {
        match self {
            _ if depth == 0 => Self::Any,
            Self::Int(range) => Self::Int(change(*range)),
            Self::Roots(roots) if roots.values().any(|args| !args.is_empty()) => {
                let each =
                    |args: &Vec<Self>| args.iter().map(|it| it.mapped(depth - 1, change)).collect();
                Self::Roots(Rc::new(roots.iter().map(|(it, args)| (*it, each(args))).collect()))
            }
            _ => self.clone(),
        }
    }
}
