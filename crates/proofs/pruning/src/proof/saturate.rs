//! Finds a chain of equations by equality saturation, and reads it off egg's explanation.

use std::time::Duration;

use egg::{
    ENodeOrVar, FlatTerm, Id, Language, Pattern, PatternAst, RecExpr, Rewrite, Runner,
    SimpleScheduler, Symbol,
};

use super::chain::{Axiom, Link, Proof, Substitution, instances};
use crate::formula::{Formula, Op, Statement};

const MAX_ITERATIONS: usize = 12;
/// The justification of a union that is a hypothesis. A rewrite's is a number.
const HYPOTHESIS: &str = "hypothesis";

/// The variables of the goal are constants here.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Constant(Formula),
    Apply(Op, [Id; 2]),
}

impl Language for Node {
    type Discriminant = Option<Op>;

    fn discriminant(&self) -> Option<Op> {
        if let Self::Apply(op, _) = self { Some(*op) } else { None }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Apply(one, _), Self::Apply(other, _)) => one == other,
            _ => self == other,
        }
    }

    fn children(&self) -> &[Id] {
        if let Self::Apply(_, children) = self { children } else { &[] }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        if let Self::Apply(_, children) = self { children } else { &mut [] }
    }
}

fn add_term(term: &Formula, add: &mut impl FnMut(Node) -> Id) -> Id {
    let node = match term {
        Formula::Apply(op, args) => Node::Apply(*op, args.each_ref().map(|it| add_term(it, add))),
        constant => Node::Constant(constant.clone()),
    };
    add(node)
}

fn expression(term: &Formula) -> RecExpr<Node> {
    let mut nodes = RecExpr::default();
    add_term(term, &mut |node| nodes.add(node));
    nodes
}

fn add_pattern(side: &Formula, fixed: &Substitution<'_>, nodes: &mut PatternAst<Node>) -> Id {
    let term = match side {
        Formula::Apply(op, args) => {
            let children = args.each_ref().map(|arg| add_pattern(arg, fixed, nodes));
            return nodes.add(ENodeOrVar::ENode(Node::Apply(*op, children)));
        }
        Formula::Var(var) => match fixed.get(var) {
            Some(term) => term,
            None => return nodes.add(ENodeOrVar::Var(egg::Var::from_u32(*var as u32))),
        },
        Formula::Neutral(_) => side,
    };
    add_term(term, &mut |node| nodes.add(ENodeOrVar::ENode(node)))
}

fn pattern(side: &Formula, fixed: &Substitution<'_>) -> Pattern<Node> {
    let mut nodes = PatternAst::default();
    add_pattern(side, fixed, &mut nodes);
    Pattern::new(nodes)
}

fn formula(term: &FlatTerm<Node>) -> Formula {
    match &term.node {
        Node::Constant(constant) => constant.clone(),
        Node::Apply(op, _) => {
            Formula::apply(*op, formula(&term.children[0]), formula(&term.children[1]))
        }
    }
}

fn justification(term: &FlatTerm<Node>) -> Option<Symbol> {
    term.forward_rule
        .or(term.backward_rule)
        .or_else(|| term.children.iter().find_map(justification))
}

/// An axiom, and how saturation may apply it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rule<'a> {
    pub axiom: &'a Axiom,
    /// Whether it is applied to make a term larger too.
    pub may_grow: bool,
}

/// The rewrites of some rules, each named by its place, and the axiom of each.
fn rewrites<'a>(rules: &[Rule<'a>], goal: &Statement) -> (Vec<Rewrite<Node, ()>>, Vec<&'a Axiom>) {
    let (mut rewrites, mut axioms) = (Vec::new(), Vec::new());
    for &Rule { axiom, may_grow } in rules {
        let Statement { hypotheses, conclusion } = &axiom.statement;
        let (left, right) = (&conclusion.left, &conclusion.right);
        for fixed in instances(hypotheses, &goal.hypotheses) {
            for (from, to) in [(left, right), (right, left)] {
                let name = rewrites.len().to_string();
                // A direction that would have to invent a value is no rewrite.
                if (may_grow || to.size() <= from.size())
                    && let Ok(it) = Rewrite::new(name, pattern(from, &fixed), pattern(to, &fixed))
                {
                    rewrites.push(it);
                    axioms.push(axiom);
                }
            }
        }
    }
    (rewrites, axioms)
}

/// A proof that has not been checked yet, unless saturation ends, or has that many nodes, first.
pub(super) fn saturate(goal: &Statement, rules: &[Rule<'_>], nodes: usize) -> Option<Proof> {
    let (rewrites, axioms) = rewrites(rules, goal);
    let [left, right] = [&goal.conclusion.left, &goal.conclusion.right].map(expression);
    let mut runner = Runner::<Node, ()>::default()
        .with_explanations_enabled()
        .with_scheduler(SimpleScheduler)
        .with_iter_limit(MAX_ITERATIONS)
        .with_node_limit(nodes)
        // The other limits bound it, and the answer must not depend on the machine.
        .with_time_limit(Duration::MAX)
        .with_expr(&left)
        .with_expr(&right);
    for hypothesis in &goal.hypotheses {
        let sides = [&hypothesis.left, &hypothesis.right].map(expression);
        let [one, other] = sides.map(|side| runner.egraph.add_expr_uncanonical(&side));
        runner.egraph.union_trusted(one, other, HYPOTHESIS);
    }
    let is_done =
        |it: &Runner<Node, ()>| it.egraph.find(it.roots[0]) == it.egraph.find(it.roots[1]);
    let mut runner = runner
        .with_hook(move |runner| if is_done(runner) { Err("proved".into()) } else { Ok(()) })
        .run(&rewrites);
    let mut explanation = is_done(&runner).then(|| runner.explain_equivalence(&left, &right))?;
    let link = |term: &FlatTerm<Node>| {
        let rewrite: Option<usize> = justification(term)?.as_str().parse().ok();
        Some(Link { axiom: rewrite.map(|it| axioms[it].clone()), term: formula(term) })
    };
    let links = explanation.make_flat_explanation().iter().filter_map(link).collect();
    Some(Proof { statement: goal.clone(), links })
}
