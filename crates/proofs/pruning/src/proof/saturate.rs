//! Finds a chain of equations by equality saturation.

use lopper_symbolic::egraph::{self, Bounds, explain};
use lopper_symbolic::{self as symbolic, Symbol, Term, Var};

use super::chain::{Axiom, Link, Proof, Substitution, instances};
use crate::formula::{Equation, Formula, Op, Statement};

const MAX_ITERATIONS: usize = 12;
/// The symbols below this are the variables of the goal, which are constants here. From it on are
/// the neutral elements, and then the operations.
const FIRST_OWN: u32 = 1 << 16;

fn term(formula: &Formula, variable: &impl Fn(usize) -> Term) -> Term {
    match formula {
        Formula::Var(var) => variable(*var),
        Formula::Neutral(op) => Term::constant(Symbol(FIRST_OWN + *op as u32)),
        Formula::Apply(op, args) => {
            Term::app(Symbol(FIRST_OWN + 2 + *op as u32), args.iter().map(|it| term(it, variable)))
        }
    }
}

fn ground(formula: &Formula) -> Term {
    term(formula, &|var| Term::constant(Symbol(var as u32)))
}

fn pattern(side: &Formula, fixed: &Substitution<'_>) -> Term {
    term(side, &|var| fixed.get(&var).map_or(Term::var(Var(var as u32)), |it| ground(it)))
}

fn formula(term: &Term) -> Formula {
    let Symbol(number) = term.root().expect("the goal is ground");
    let Some(own) = number.checked_sub(FIRST_OWN) else { return Formula::Var(number as usize) };
    let op = Op::BOTH[own as usize % 2];
    match term.args() {
        [left, right] => Formula::apply(op, formula(left), formula(right)),
        _ => Formula::Neutral(op),
    }
}

/// An axiom, and how saturation may apply it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rule<'a> {
    pub axiom: &'a Axiom,
    /// Whether it is applied to make a term larger too.
    pub may_grow: bool,
}

/// The directions in which some rules may be used, and the axiom of each.
fn rewrites<'a>(rules: &[Rule<'a>], goal: &Statement) -> (Vec<symbolic::Rule>, Vec<&'a Axiom>) {
    let (mut rewrites, mut axioms) = (Vec::new(), Vec::new());
    for &Rule { axiom, may_grow } in rules {
        let Statement { hypotheses, conclusion } = &axiom.statement;
        let (left, right) = (&conclusion.left, &conclusion.right);
        for fixed in instances(hypotheses, &goal.hypotheses) {
            for (from, to) in [(left, right), (right, left)] {
                if may_grow || to.size() <= from.size() {
                    rewrites.push(symbolic::Rule::new(pattern(from, &fixed), pattern(to, &fixed)));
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
    let sides = |it: &Equation| symbolic::Rule::new(ground(&it.left), ground(&it.right));
    let hypotheses: Vec<_> = goal.hypotheses.iter().map(sides).collect();
    let bounds = Bounds { iterations: MAX_ITERATIONS, nodes };
    let chain = explain(&sides(&goal.conclusion), &hypotheses, &rewrites, bounds)?;
    let link = |it: &egraph::Link| Link {
        axiom: it.rule.map(|rule| axioms[rule].clone()),
        term: formula(&it.term),
    };
    Some(Proof { statement: goal.clone(), links: chain.iter().map(link).collect() })
}
