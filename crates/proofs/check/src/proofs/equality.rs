//! What follows from some equations, in an e-graph: by congruence, by the meaning of the
//! comparisons, and by equality saturation with a file's laws.

use std::time::Duration;

use egg::{EGraph, ENodeOrVar, Id, Language, Pattern, RecExpr, Rewrite, Runner};
use lopper_heap::Symbol;
use lopper_program::{Formula, Literal};
use lopper_signature::{Builtin, FALSE, Role, Signature, TRUE};

use crate::open::{Bindings, Open, is_small};

const MAX_ITERATIONS: usize = 5;
const MAX_NODES: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Operator {
    Var(usize),
    Literal(Literal),
    Name(Symbol),
    App(Symbol),
    /// With so many elements, if it has no segment.
    List(Option<usize>),
    Splice,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Node(Operator, Vec<Id>);

impl Language for Node {
    type Discriminant = Operator;

    fn discriminant(&self) -> Operator {
        self.0.clone()
    }

    fn matches(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1.len() == other.1.len()
    }

    fn children(&self) -> &[Id] {
        &self.1
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.1
    }
}

/// Adds the nodes of a term. Every comparison is spelt with `<`, `==` and `!`.
fn encode(term: &Open, add: &mut impl FnMut(Node) -> Id) -> Id {
    let mut children: Vec<_> = term.children().iter().map(|child| encode(child, add)).collect();
    let operator = match term {
        Open::Var(var) => Operator::Var(*var),
        Open::Literal(literal) => Operator::Literal(literal.clone()),
        Open::Name(symbol) => Operator::Name(*symbol),
        Open::Splice(_) => Operator::Splice,
        Open::List(items) => {
            Operator::List((!items.iter().any(Open::is_splice)).then_some(items.len()))
        }
        Open::App(symbol, _) => {
            let (base, is_swapped, is_negated) = match Builtin::of(*symbol) {
                Some(Builtin::Greater) => (Builtin::Less.symbol(), true, false),
                Some(Builtin::LessOrEqual) => (Builtin::Less.symbol(), true, true),
                Some(Builtin::GreaterOrEqual) => (Builtin::Less.symbol(), false, true),
                Some(Builtin::NotEqual) => (Builtin::Equal.symbol(), false, true),
                _ => (*symbol, false, false),
            };
            if is_swapped {
                children.reverse();
            }
            if !is_negated {
                Operator::App(base)
            } else {
                children = vec![add(Node(Operator::App(base), children))];
                Operator::App(Builtin::Not.symbol())
            }
        }
    };
    add(Node(operator, children))
}

/// An equation, as a rewrite in each direction in which it can be used.
pub(crate) struct Law {
    pub name: Box<str>,
    rewrites: Vec<Rewrite<Node, ()>>,
}

impl Law {
    pub fn new(name: &str, law: &Formula) -> Option<Self> {
        is_small(&law.clause).then_some(())?;
        let equation = Open::of_expr(&law.clause.body, &mut Bindings::default())?;
        let pattern = |side: &Open| {
            let mut ast = RecExpr::default();
            encode(side, &mut |node| match node.0 {
                Operator::Var(var) => ast.add(ENodeOrVar::Var(egg::Var::from_u32(var as u32))),
                _ => ast.add(ENodeOrVar::ENode(node)),
            });
            Pattern::new(ast)
        };
        let [left, right] = equation.children() else { return None };
        // The e-graph has no types, so a variable alone would match terms of every type.
        let directions =
            [(left, right), (right, left)].into_iter().filter(|it| !matches!(it.0, Open::Var(_)));
        let rewrites = directions.enumerate().filter_map(|(direction, (from, to))| {
            Rewrite::new(format!("{name} {direction}"), pattern(from), pattern(to)).ok()
        });
        Some(Self { name: name.into(), rewrites: rewrites.collect() })
    }
}

/// Some terms, and what is known to be equal among them.
pub(crate) struct Facts<'s> {
    signature: &'s Signature,
    graph: EGraph<Node, ()>,
}

impl<'s> Facts<'s> {
    pub fn assuming(signature: &'s Signature, equations: &[(Open, Open)]) -> Self {
        let mut facts = Self { signature, graph: EGraph::default() };
        for (one, other) in equations {
            let (one, other) = (facts.add(one), facts.add(other));
            facts.graph.union(one, other);
        }
        facts.deduce();
        facts
    }

    fn add(&mut self, term: &Open) -> Id {
        encode(term, &mut |node| self.graph.add(node))
    }

    /// What stands at the root of the values in a class.
    fn roots(&self, class: Id) -> impl Iterator<Item = &Operator> {
        self.graph[class].iter().map(|node| &node.0).filter(|operator| match operator {
            Operator::App(symbol) => self.signature[*symbol].role == Role::Constructor,
            Operator::Literal(_) | Operator::List(Some(_)) => true,
            _ => false,
        })
    }

    fn clash(&self, one: Id, other: Id) -> bool {
        self.roots(one).any(|root| self.roots(other).any(|other| other != root))
    }

    /// Whether the equations cannot all hold.
    pub fn are_contradictory(&self) -> bool {
        self.graph.classes().any(|class| self.clash(class.id, class.id))
    }

    fn deduce(&mut self) {
        loop {
            let truths = [FALSE, TRUE].map(|it| self.add(&Open::constant(it)));
            self.graph.rebuild();
            let nodes =
                self.graph.classes().flat_map(|class| class.iter().map(|node| (class.id, node)));
            let unions: Vec<_> =
                nodes.flat_map(|(class, node)| self.consequences(class, node, truths)).collect();
            if unions.into_iter().filter(|&(one, other)| self.graph.union(one, other)).count() == 0
            {
                return;
            }
        }
    }

    fn consequences(&self, class: Id, node: &Node, [no, yes]: [Id; 2]) -> Vec<(Id, Id)> {
        let Operator::App(symbol) = node.0 else { return Vec::new() };
        let same = |one, other| self.graph.find(one) == self.graph.find(other);
        let literal = |class| self.roots(class).find(|it| matches!(it, Operator::Literal(_)));
        match (Builtin::of(symbol), &node.1[..]) {
            (Some(Builtin::Not), &[a]) if same(class, yes) || same(a, no) => {
                vec![(class, yes), (a, no)]
            }
            (Some(Builtin::Not), &[a]) if same(class, no) || same(a, yes) => {
                vec![(class, no), (a, yes)]
            }
            (Some(Builtin::Equal), &[a, b]) if same(class, yes) || same(a, b) => {
                vec![(class, yes), (a, b)]
            }
            (Some(Builtin::Equal), &[a, b]) if self.clash(a, b) => vec![(class, no)],
            (Some(Builtin::Less), &[a, b]) if same(a, b) => vec![(class, no)],
            (Some(Builtin::Less), &[a, b]) => match (literal(a), literal(b)) {
                (Some(a), Some(b)) => vec![(class, if a < b { yes } else { no })],
                _ => {
                    let converse = self.graph.lookup(Node(node.0.clone(), vec![b, a]));
                    converse.filter(|_| same(class, yes)).map(|it| (it, no)).into_iter().collect()
                }
            },
            (Some(Builtin::If), &[c, a, _]) if same(c, yes) => vec![(class, a)],
            (Some(Builtin::If), &[c, _, b]) if same(c, no) => vec![(class, b)],
            (Some(Builtin::If), &[c, _, b]) if same(class, yes) && same(b, no) => vec![(c, yes)],
            _ => Vec::new(),
        }
    }

    /// Whether one of `left` is known to equal one of `right`.
    pub fn meet<'a>(
        &mut self,
        left: impl IntoIterator<Item = &'a Open>,
        right: impl IntoIterator<Item = &'a Open>,
    ) -> bool {
        let left: Vec<_> = left.into_iter().map(|term| self.add(term)).collect();
        let right: Vec<_> = right.into_iter().map(|term| self.add(term)).collect();
        self.deduce();
        left.iter()
            .any(|&one| right.iter().any(|&other| self.graph.find(one) == self.graph.find(other)))
    }

    /// Applies laws to the terms so far. Returns those that changed anything.
    pub fn saturate<'l>(&mut self, laws: &'l [Law]) -> Vec<&'l str> {
        let runner = Runner::<Node, ()>::default()
            .with_egraph(std::mem::take(&mut self.graph))
            .with_iter_limit(MAX_ITERATIONS)
            .with_node_limit(MAX_NODES)
            // The other limits bound it, and the answer must not depend on the machine.
            .with_time_limit(Duration::MAX)
            .run(laws.iter().flat_map(|law| &law.rewrites));
        let was_applied = |rewrite: &Rewrite<Node, ()>| {
            runner.iterations.iter().any(|it| it.applied.contains_key(&rewrite.name))
        };
        let used = laws
            .iter()
            .filter(|law| law.rewrites.iter().any(was_applied))
            .map(|law| &*law.name)
            .collect();
        self.graph = runner.egraph;
        used
    }
}
