//! Rules of the calculus, as what they say about values.
//!
//! The value of a node is the fold of its children's. Where the operations are associative, a list
//! segment therefore acts as one value or, if it is empty, as none. So a rule keeps the value of
//! every term if and only if a few equations hold, one for each choice of empty segments.

use crate::formula::{Equation, Formula, Op, Statement};

/// One side of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `Val(..)`
    Value(Formula),
    /// Any term. The variable is its value.
    Term(usize),
    /// Any terms in a row. The variable is their fold.
    Segment(usize),
    /// `Sum([..])` or `Prod([..])`
    Node(Op, Vec<Form>),
}

/// A node without children, which has no value.
pub(crate) struct Childless;

impl Form {
    pub fn dual(&self) -> Self {
        match self {
            Self::Value(formula) => Self::Value(formula.dual()),
            Self::Node(op, items) => Self::Node(op.dual(), items.iter().map(Self::dual).collect()),
            Self::Term(_) | Self::Segment(_) => self.clone(),
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::Node(_, items) = self { items } else { &[] }
    }

    /// Itself and all under it, in pre-order.
    pub fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.items().iter().flat_map(Self::parts)).collect()
    }

    /// The same without the segments that `is_empty` picks.
    fn without(&self, is_empty: &impl Fn(usize) -> bool) -> Self {
        let Self::Node(op, items) = self else { return self.clone() };
        let kept = items.iter().filter(|it| !matches!(it, Self::Segment(var) if is_empty(*var)));
        Self::Node(*op, kept.map(|item| item.without(is_empty)).collect())
    }

    /// Its value, folded from the left.
    pub fn value(&self) -> Result<Formula, Childless> {
        match self {
            Self::Value(formula) => Ok(formula.clone()),
            Self::Term(var) | Self::Segment(var) => Ok(Formula::Var(*var)),
            Self::Node(op, items) => {
                let values = items.iter().map(Self::value).collect::<Result<Vec<_>, _>>()?;
                values.into_iter().reduce(|a, b| Formula::apply(*op, a, b)).ok_or(Childless)
            }
        }
    }
}

/// A rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Schema {
    pub left: Form,
    pub right: Form,
    pub hypotheses: Vec<Equation>,
}

impl Schema {
    /// The same rule for the other player.
    pub fn dual(&self) -> Self {
        let hypotheses = self.hypotheses.iter().map(Equation::dual).collect();
        Self { left: self.left.dual(), right: self.right.dual(), hypotheses }
    }

    pub fn segments(&self) -> Vec<usize> {
        let parts = self.left.parts().into_iter();
        let mut segments: Vec<_> = parts
            .filter_map(|it| if let Form::Segment(var) = it { Some(*var) } else { None })
            .collect();
        segments.sort_unstable();
        segments.dedup();
        segments
    }

    /// The rule with each choice of empty segments that leaves a term on its left, shortest first.
    pub fn cases(&self) -> Vec<Self> {
        let segments = self.segments();
        let mut choices: Vec<u32> = (0..1 << segments.len()).collect();
        choices.sort_by_key(|choice| choice.count_ones());
        let case = |choice: u32| {
            let is_empty = |var| segments.binary_search(&var).is_ok_and(|it| choice >> it & 1 == 0);
            let [left, right] = [&self.left, &self.right].map(|side| side.without(&is_empty));
            Self { left, right, hypotheses: self.hypotheses.clone() }
        };
        choices.into_iter().map(case).filter(|case| case.left.value().is_ok()).collect()
    }

    /// That both sides have the same value, if no segment is empty.
    pub fn statement(&self) -> Result<Statement, Childless> {
        let conclusion = self.left.value()?.equals(self.right.value()?);
        Ok(Statement { hypotheses: self.hypotheses.clone(), conclusion })
    }
}
