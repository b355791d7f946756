//! What the search hands to the checker.

use indexmap::IndexMap;
use lopper_trs::{Position, Rule, Signature, Symbol, Term};

use crate::order::Order;
use crate::pairs::Transformation;

/// An argument that a system terminates. It counts only once [`Proof::check`] has passed.
#[derive(Clone, Debug)]
pub struct Proof {
    /// With the symbols that the proof adds.
    pub(crate) signature: Signature,
    pub(crate) simplifications: Vec<Simplification>,
    /// Problem 0: the dependency pairs of the rules that remain.
    pub(crate) pairs: Vec<Rule>,
    pub(crate) steps: Vec<Step>,
}

impl Proof {
    /// Whether it needs dependency pairs.
    pub fn has_pairs(&self) -> bool {
        !self.pairs.is_empty()
    }
}

/// An argument that no reduction uses some rules infinitely often, whatever others it uses.
#[derive(Clone, Debug)]
pub struct RelativeProof {
    pub(crate) removals: Vec<Removal>,
}

/// A change of the rules. If the new ones terminate, so do the old.
#[derive(Clone, Debug)]
pub(crate) enum Simplification {
    Removal(Box<Removal>),
    Uncurrying { application: Symbol, rules: Vec<Rule> },
}

/// In a monotone order, no rule increases and these decrease.
#[derive(Clone, Debug)]
pub(crate) struct Removal {
    pub order: Order,
    pub removed: Vec<Rule>,
}

/// Replaces one open problem by others, which take the next numbers.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub problem: usize,
    pub processor: Processor,
    /// Every cycle of pairs that the processor leaves is within one of these.
    pub components: Vec<Vec<Rule>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Processor {
    /// Changes nothing, so that the step only splits the problem.
    Graph,
    Subterm {
        projection: IndexMap<Symbol, usize>,
        removed: Vec<Rule>,
    },
    ReductionPair {
        order: Order,
        usable: Vec<Rule>,
        removed: Vec<Rule>,
    },
    Innermost,
    Transformation {
        kind: Transformation,
        pair: Rule,
        replacements: Vec<Rule>,
    },
}

/// A reduction from a term to one that holds an instance of it, and so can go on for ever. It counts
/// only once [`Loop::check`] has passed.
#[derive(Clone, Debug)]
pub struct Loop {
    pub(crate) start: Term,
    pub(crate) steps: Vec<Rewrite>,
    /// Where the instance is, in the last term.
    pub(crate) position: Position,
}

#[derive(Clone, Debug)]
pub(crate) struct Rewrite {
    pub rule: Rule,
    pub position: Position,
    pub result: Term,
}
