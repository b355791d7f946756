//! The rules that are looked for: what they do, and where.
//!
//! A context is a path of nodes, one of each player in turn, whose last is being evaluated. Each
//! node above it has the value of the children before, and unread children after. Leaving the unread
//! ones out would let through rules that are wrong in a lattice that is not distributive.

use crate::formula::{Equation, Formula, Op};
use crate::schema::{Form, Schema};

/// The most nodes in a context.
pub const MAX_DEPTH: usize = 5;

/// By variable: the nodes' values, their unread children, and the next child of the last.
pub(super) const NAMES: [&str; 2 * MAX_DEPTH + 1] =
    ["a", "b", "c", "d", "e", "t1", "t2", "t3", "t4", "t5", "u"];
const NEXT: usize = 2 * MAX_DEPTH;

/// What a rule does in the last node of its context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// If the nodes' values meet this guard, drops the unread children.
    Cut(Equation),
    /// Gives that node, which has no value yet, the value of the first.
    Will {
        /// Whether the nodes in between have values yet.
        past_values: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Candidate {
    /// The operation of the first node.
    pub op: Op,
    /// The nodes of the context.
    pub depth: usize,
    pub action: Action,
}

/// The operation of a node that is `level` below one with `first`.
pub(super) fn op_at(first: Op, level: usize) -> Op {
    if level.is_multiple_of(2) { first } else { first.dual() }
}

impl Candidate {
    pub fn schema(&self) -> Schema {
        let last = self.depth - 1;
        let value = |level| Form::Value(Formula::Var(level));
        let unread = |level| Form::Segment(MAX_DEPTH + level);
        let node = |known: Option<Form>| {
            let items = known.into_iter().chain([Form::Term(NEXT), unread(last)]);
            Form::Node(op_at(self.op, last), items.collect())
        };
        let (sides, hypotheses) = match &self.action {
            Action::Cut(guard) => ([node(Some(value(last))), value(last)], vec![guard.clone()]),
            Action::Will { .. } => ([node(None), node(Some(value(0)))], Vec::new()),
        };
        let around = |inner, level| {
            let has_value = level == 0 || self.action != Action::Will { past_values: false };
            let items = has_value.then(|| value(level)).into_iter().chain([inner, unread(level)]);
            Form::Node(op_at(self.op, level), items.collect())
        };
        let [left, right] = sides.map(|side| (0..last).rfold(side, around));
        Schema { left, right, hypotheses }
    }

    /// The rule as a system has it, after its name. `indent` starts each line but the first.
    pub fn source(&self, indent: &str) -> String {
        let Schema { left, right, .. } = self.schema();
        let kept = right.parts();
        let guard = match &self.action {
            Action::Cut(guard) => guard.source(&NAMES),
            Action::Will { .. } => format!("pending({})", NAMES[NEXT]),
        };
        let [left, right] = [&left, &right].map(|side| source(side, &kept));
        format!("{left}{indent}=> {right}{indent}when {guard}")
    }
}

/// Terms and segments that are not among `kept` need no name.
fn source(form: &Form, kept: &[&Form]) -> String {
    let name = |var: usize| if kept.contains(&form) { NAMES[var] } else { "_" };
    match form {
        Form::Value(formula) => format!("Val({})", formula.source(&NAMES)),
        Form::Term(var) => name(*var).into(),
        Form::Segment(var) => format!("..{}", name(*var)),
        Form::Node(op, items) => {
            let items: Vec<_> = items.iter().map(|item| source(item, kept)).collect();
            format!("{}([{}])", op.select("Sum", "Prod"), items.join(", "))
        }
    }
}
