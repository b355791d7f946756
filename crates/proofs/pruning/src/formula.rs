//! Terms and equations over the two operations of an algebra.

use std::fmt;
use std::ops::{Add, Mul};

/// One of the two operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    /// ⊕, with which P chooses.
    Plus,
    /// ⊙, with which O combines.
    Times,
}

impl Op {
    /// Both, in the order of their discriminants.
    pub const BOTH: [Self; 2] = [Self::Plus, Self::Times];

    /// The other one.
    pub fn dual(self) -> Self {
        self.select(Self::Times, Self::Plus)
    }

    /// The first argument for ⊕, and the second for ⊙.
    pub fn select<T>(self, plus: T, times: T) -> T {
        match self {
            Self::Plus => plus,
            Self::Times => times,
        }
    }

    /// The name of its function.
    pub fn name(self) -> &'static str {
        self.select("plus", "times")
    }

    /// The name of the function that gives its neutral element.
    pub fn neutral_name(self) -> &'static str {
        self.select("zero", "one")
    }
}

/// A term of an algebra. `+` and `*` build one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Formula {
    /// A variable, by its number.
    Var(usize),
    /// The neutral element of an operation.
    Neutral(Op),
    /// An operation on two terms.
    Apply(Op, Box<[Formula; 2]>),
}

pub(crate) const A: Formula = Formula::Var(0);
pub(crate) const B: Formula = Formula::Var(1);
pub(crate) const C: Formula = Formula::Var(2);

impl Add for Formula {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::apply(Op::Plus, self, other)
    }
}

impl Mul for Formula {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::apply(Op::Times, self, other)
    }
}

impl Formula {
    pub(crate) fn apply(op: Op, left: Self, right: Self) -> Self {
        Self::Apply(op, Box::new([left, right]))
    }

    pub(crate) fn equals(self, right: Self) -> Equation {
        Equation { left: self, right }
    }

    /// With the two operations exchanged.
    pub(crate) fn dual(&self) -> Self {
        match self {
            Self::Var(_) => self.clone(),
            Self::Neutral(op) => Self::Neutral(op.dual()),
            Self::Apply(op, args) => Self::apply(op.dual(), args[0].dual(), args[1].dual()),
        }
    }

    /// Itself and all under it, in pre-order.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let Self::Apply(_, args) = self else { return vec![self] };
        std::iter::once(self).chain(args.iter().flat_map(Self::parts)).collect()
    }

    pub(crate) fn size(&self) -> usize {
        self.parts().len()
    }

    /// Its variables from left to right, with repeats.
    pub(crate) fn variables(&self) -> Vec<usize> {
        let variable = |it: &Self| if let Self::Var(var) = it { Some(*var) } else { None };
        self.parts().into_iter().filter_map(variable).collect()
    }

    /// In source syntax, with `names` for the variables.
    pub fn source(&self, names: &[impl fmt::Display]) -> String {
        match self {
            Self::Var(var) => names[*var].to_string(),
            Self::Neutral(op) => format!("{}()", op.neutral_name()),
            Self::Apply(op, args) => {
                format!("{}({}, {})", op.name(), args[0].source(names), args[1].source(names))
            }
        }
    }

    /// With `+` and `*`, and every bracket but those that `*` saves by binding tighter.
    pub fn infix(&self, names: &[impl fmt::Display]) -> String {
        let Self::Apply(op, args) = self else { return self.source(names) };
        let [left, right] = args.each_ref().map(|arg| match arg {
            Self::Apply(inner, _) if inner <= op => format!("({})", arg.infix(names)),
            _ => arg.infix(names),
        });
        format!("{left} {} {right}", op.select('+', '*'))
    }
}

/// Two terms that are said to be equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    /// The left side.
    pub left: Formula,
    /// The right side.
    pub right: Formula,
}

impl Equation {
    pub(crate) fn dual(&self) -> Self {
        self.left.dual().equals(self.right.dual())
    }

    pub(crate) fn variables(&self) -> Vec<usize> {
        [self.left.variables(), self.right.variables()].concat()
    }

    /// As a Boolean term in source syntax.
    pub fn source(&self, names: &[impl fmt::Display]) -> String {
        format!("{} == {}", self.left.source(names), self.right.source(names))
    }

    /// With `+` and `*`.
    pub fn infix(&self, names: &[impl fmt::Display]) -> String {
        format!("{} = {}", self.left.infix(names), self.right.infix(names))
    }
}

/// An equation that is to hold for all values that meet some hypotheses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What is assumed.
    pub hypotheses: Vec<Equation>,
    /// What is to follow.
    pub conclusion: Equation,
}

impl From<Equation> for Statement {
    fn from(conclusion: Equation) -> Self {
        Self { hypotheses: Vec::new(), conclusion }
    }
}

impl Statement {
    pub(crate) fn dual(&self) -> Self {
        let hypotheses = self.hypotheses.iter().map(Equation::dual).collect();
        Self { hypotheses, conclusion: self.conclusion.dual() }
    }

    /// Its variables in order, each once.
    pub(crate) fn variables(&self) -> Vec<usize> {
        let equations = self.hypotheses.iter().chain([&self.conclusion]);
        let mut variables: Vec<_> = equations.flat_map(Equation::variables).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// With `+` and `*`.
    pub fn infix(&self, names: &[impl fmt::Display]) -> String {
        let hypotheses: Vec<_> = self.hypotheses.iter().map(|it| it.infix(names)).collect();
        match hypotheses.is_empty() {
            true => self.conclusion.infix(names),
            false => format!("{} if {}", self.conclusion.infix(names), hypotheses.join(" and ")),
        }
    }
}
