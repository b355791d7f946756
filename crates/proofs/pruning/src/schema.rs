//! Rules of the calculus, as what they say about values.
//!
//! The value of a node is the fold of its children's. Where the operations are associative, a list
//! segment therefore acts as one value or, if it is empty, as none. So a rule keeps the value of
//! every term if and only if a few equations hold, one for each choice of empty segments.

use crate::formula::{Equation, Formula, Op, Statement};
use crate::tree::Tree;

/// One side of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `Val(..)`. On a left side it holds a variable.
    Value(Formula),
    /// Any term. The variable is its value.
    Term(usize),
    /// Any terms in a row. The variable is their fold.
    Segment(usize),
    /// `Sum([..])` or `Prod([..])`
    Node(Op, Vec<Form>),
}

impl Form {
    pub fn dual(&self) -> Self {
        match self {
            Self::Value(formula) => Self::Value(formula.dual()),
            Self::Node(op, items) => Self::Node(op.dual(), items.iter().map(Self::dual).collect()),
            Self::Term(_) | Self::Segment(_) => self.clone(),
        }
    }

    fn items(&self) -> &[Self] {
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

    /// Its value, folded from the left, unless it has a node without children.
    pub fn value(&self) -> Option<Formula> {
        match self {
            Self::Value(formula) => Some(formula.clone()),
            Self::Term(var) | Self::Segment(var) => Some(Formula::Var(*var)),
            Self::Node(op, items) => {
                let values: Option<Vec<_>> = items.iter().map(Self::value).collect();
                values?.into_iter().reduce(|a, b| Formula::apply(*op, a, b))
            }
        }
    }

    /// A left side with a tree for each variable: once as it is, and once with each term variable's
    /// tree inside a node, for a rule that wants it not to be a value yet.
    pub fn instances(&self, tree: &impl Fn(usize) -> Tree) -> [Tree; 2] {
        [false, true].map(|is_pending| self.instance(tree, is_pending))
    }

    pub fn instance(&self, tree: &impl Fn(usize) -> Tree, is_pending: bool) -> Tree {
        match self {
            Self::Node(op, items) => {
                Tree::Node(*op, items.iter().map(|it| it.instance(tree, is_pending)).collect())
            }
            Self::Term(var) if is_pending => Tree::Node(Op::Plus, vec![tree(*var)]),
            Self::Value(Formula::Var(var)) | Self::Term(var) | Self::Segment(var) => tree(*var),
            Self::Value(_) => unreachable!("a left side computes nothing"),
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

    /// The variables of its segments, in order.
    pub fn segments(&self) -> Vec<usize> {
        let variable = |it: &Form| if let Form::Segment(var) = it { Some(*var) } else { None };
        let mut segments: Vec<_> = self.left.parts().into_iter().filter_map(variable).collect();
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
        choices.into_iter().map(case).filter(|case| case.left.value().is_some()).collect()
    }

    /// That both sides of a case have the same value, unless one has a node without children.
    pub fn statement(&self) -> Option<Statement> {
        let conclusion = self.left.value()?.equals(self.right.value()?);
        Some(Statement { hypotheses: self.hypotheses.clone(), conclusion })
    }

    /// The statement of each case, unless the rule can leave a node without children.
    pub fn statements(&self) -> Option<Vec<Statement>> {
        self.cases().iter().map(Self::statement).collect()
    }

    /// Whether a case follows, given associativity, from the one with a segment fewer.
    pub fn is_implied(&self) -> bool {
        let mut segments = self.segments().into_iter().map(Form::Segment);
        segments.any(|it| self.is_margin(&it) || self.is_continuation(&it))
    }

    fn parts(&self) -> Vec<&Form> {
        [self.left.parts(), self.right.parts()].concat()
    }

    fn count(&self, form: &Form) -> usize {
        self.parts().into_iter().filter(|&it| it == form).count()
    }

    /// Whether `segment` only stands at the same end of both roots, where it is a context.
    fn is_margin(&self, segment: &Form) -> bool {
        let (Form::Node(_, left), Form::Node(_, right)) = (&self.left, &self.right) else {
            return false;
        };
        let ends = [<[Form]>::first, <[Form]>::last];
        left.len().min(right.len()) > 1
            && self.count(segment) == 2
            && ends.iter().any(|end| end(left) == Some(segment) && end(right) == Some(segment))
    }

    /// Whether `segment` and some term variable occur only together, so that they act as one.
    fn is_continuation(&self, segment: &Form) -> bool {
        let pairs = self.parts().into_iter().flat_map(|part| part.items().windows(2));
        let before: Vec<_> = pairs.filter(|it| it[1] == *segment).map(|it| &it[0]).collect();
        before.first().is_some_and(|&term| {
            matches!(term, Form::Term(_))
                && before.iter().all(|&it| it == term)
                && [term, segment].iter().all(|it| self.count(it) == before.len())
        })
    }
}
