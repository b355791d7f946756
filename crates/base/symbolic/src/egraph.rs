//! Congruence closure and equality saturation, by `egg`.
//!
//! In a term that is added, a variable is a constant. In a rule, it matches anything.

use std::time::Duration;

use egg::{ENodeOrVar, FlatTerm, Language, Pattern, RecExpr, Rewrite, Runner, SimpleScheduler};
use lopper_limits::deep;
use smallvec::SmallVec;

use crate::rule::Rule;
use crate::term::{Symbol, Term, Var, View};

/// Names a class of equal terms.
pub type Class = egg::Id;

/// The top of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Top {
    Var(Var),
    App(Symbol),
}

/// A variable, or a symbol over classes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Node(Top, SmallVec<[Class; 2]>);

impl Language for Node {
    type Discriminant = Top;

    fn discriminant(&self) -> Top {
        self.0
    }

    fn matches(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1.len() == other.1.len()
    }

    fn children(&self) -> &[Class] {
        &self.1
    }

    fn children_mut(&mut self) -> &mut [Class] {
        &mut self.1
    }
}

/// Adds the nodes of a term, arguments first.
fn add_nodes(term: &Term, add: &mut impl FnMut(Node) -> Class) -> Class {
    let node = match term.view() {
        View::Var(var) => Node(Top::Var(var), SmallVec::new()),
        View::App(symbol, args) => Node(
            Top::App(symbol),
            term.descend(|| args.iter().map(|it| add_nodes(it, add)).collect()),
        ),
    };
    add(node)
}

fn expression(term: &Term) -> RecExpr<Node> {
    let mut nodes = RecExpr::default();
    add_nodes(term, &mut |node| nodes.add(node));
    nodes
}

fn pattern(term: &Term) -> Pattern<Node> {
    let mut nodes = RecExpr::default();
    add_nodes(term, &mut |node| match node.0 {
        Top::Var(var) => nodes.add(ENodeOrVar::Var(egg::Var::from_u32(var.0))),
        Top::App(_) => nodes.add(ENodeOrVar::ENode(node)),
    });
    Pattern::new(nodes)
}

/// Each is named by its index. A rule that would have to invent a value is left out.
fn rewrites<'r>(rules: impl IntoIterator<Item = &'r Rule>) -> Vec<Rewrite<Node, ()>> {
    let rewrite = |(index, rule): (usize, &Rule)| {
        Rewrite::new(index.to_string(), pattern(&rule.lhs), pattern(&rule.rhs)).ok()
    };
    rules.into_iter().enumerate().filter_map(rewrite).collect()
}

fn rule_index(name: egg::Symbol) -> Option<usize> {
    name.as_str().parse().ok()
}

/// When saturation is given up. Time is no bound, so that no answer depends on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The rounds in which every rule is applied.
    pub iterations: usize,
    /// The size of the graph.
    pub nodes: usize,
}

impl Bounds {
    fn runner(self) -> Runner<Node, ()> {
        Runner::default()
            .with_iter_limit(self.iterations)
            .with_node_limit(self.nodes)
            .with_time_limit(Duration::MAX)
    }
}

/// Some terms, and what is known to be equal among them.
#[derive(Default)]
pub struct EGraph(egg::EGraph<Node, ()>);

impl EGraph {
    /// The class of a term, which is added if it is new.
    pub fn add(&mut self, term: &Term) -> Class {
        add_nodes(term, &mut |node| self.0.add(node))
    }

    /// Makes two classes one, and says whether they were two.
    pub fn union(&mut self, one: Class, other: Class) -> bool {
        self.0.union(one, other)
    }

    /// Draws the consequences of the unions, by congruence. The questions below need that.
    pub fn rebuild(&mut self) {
        self.0.rebuild();
    }

    /// Whether two classes have become one.
    pub fn are_equal(&self, one: Class, other: Class) -> bool {
        self.0.find(one) == self.0.find(other)
    }

    /// Each class, once.
    pub fn classes(&self) -> impl Iterator<Item = Class> {
        self.0.classes().map(|class| class.id)
    }

    /// The symbols that head the terms of a class, each with the classes of its arguments.
    pub fn applications(&self, class: Class) -> impl Iterator<Item = (Symbol, &[Class])> {
        self.0[class].iter().filter_map(|node| match node.0 {
            Top::App(symbol) => Some((symbol, &node.1[..])),
            Top::Var(_) => None,
        })
    }

    /// The class of a symbol over some classes, if it has such a term.
    pub fn lookup(&self, symbol: Symbol, args: &[Class]) -> Option<Class> {
        self.0.lookup(Node(Top::App(symbol), args.into()))
    }

    /// Applies rules to the terms so far. Returns the indices of those that changed anything.
    pub fn saturate<'r>(
        &mut self,
        rules: impl IntoIterator<Item = &'r Rule>,
        bounds: Bounds,
    ) -> Vec<usize> {
        let runner = bounds.runner().with_egraph(std::mem::take(&mut self.0)).run(&rewrites(rules));
        self.0 = runner.egraph;
        let names = runner.iterations.iter().flat_map(|it| it.applied.keys());
        let mut applied: Vec<_> = names.copied().filter_map(rule_index).collect();
        applied.sort_unstable();
        applied.dedup();
        applied
    }
}

/// One link of a chain of equations.
#[derive(Clone, Debug)]
pub struct Link {
    /// The index of the rule that it uses, at one place and in either direction. `None` is a
    /// hypothesis.
    pub rule: Option<usize>,
    /// The term reached.
    pub term: Term,
}

/// A chain from the left side of `goal` to its right, if saturation finds one within the bounds.
/// The variables of the hypotheses are constants, as are those of the goal.
pub fn explain(
    goal: &Rule,
    hypotheses: &[Rule],
    rules: &[Rule],
    bounds: Bounds,
) -> Option<Vec<Link>> {
    let [left, right] = [&goal.lhs, &goal.rhs].map(expression);
    let runner = bounds.runner().with_explanations_enabled().with_scheduler(SimpleScheduler);
    let mut runner = runner.with_expr(&left).with_expr(&right);
    for Rule { lhs, rhs } in hypotheses {
        let [one, other] = [lhs, rhs].map(|it| runner.egraph.add_expr_uncanonical(&expression(it)));
        runner.egraph.union_trusted(one, other, "hypothesis");
    }
    let is_done =
        |it: &Runner<Node, ()>| it.egraph.find(it.roots[0]) == it.egraph.find(it.roots[1]);
    let mut runner = runner
        .with_hook(move |runner| if is_done(runner) { Err("proved".into()) } else { Ok(()) })
        .run(&rewrites(rules));
    let mut explanation = is_done(&runner).then(|| runner.explain_equivalence(&left, &right))?;
    let link = |it: &FlatTerm<Node>| Some(Link { rule: rule_index(reason(it)?), term: term(it) });
    Some(explanation.make_flat_explanation().iter().filter_map(link).collect())
}

fn term(flat: &FlatTerm<Node>) -> Term {
    match flat.node.0 {
        Top::Var(var) => Term::var(var),
        Top::App(symbol) => deep(|| Term::app(symbol, flat.children.iter().map(term))),
    }
}

fn reason(flat: &FlatTerm<Node>) -> Option<egg::Symbol> {
    flat.forward_rule
        .or(flat.backward_rule)
        .or_else(|| deep(|| flat.children.iter().find_map(reason)))
}
