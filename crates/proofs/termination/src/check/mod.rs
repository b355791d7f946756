//! Replays a proof. This knows nothing of how one is found: it evaluates orders on whole numbers,
//! and works out for itself which rules are usable and which pairs remain.

mod flaw;
mod loops;
mod orders;
#[cfg(test)]
mod tests;
mod values;

use indexmap::{IndexMap, IndexSet};
use lopper_limits::Allowance;
use lopper_symbolic::{Rule, Signature, Symbol, Term, Trs};
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

pub use self::flaw::Flaw;
use self::flaw::{ensure, wrong};
use self::orders::{Comparer, Decrease};
use crate::order::Order;
use crate::pairs::{Problem, Strategy, System, dependency_pairs};
use crate::proof::{Processor, Proof, RelativeProof, Removal, Simplification};
use crate::uncurry::uncurry;

impl Proof {
    /// Whether this shows that `trs` terminates. Sorts are ignored, which only adds terms.
    pub fn check(&self, trs: &Trs, allowance: &Allowance) -> Result<(), Flaw> {
        ensure(trs.rules.iter().all(Rule::is_proper), "a rule is not proper")?;
        let mut trs = trs.clone();
        for simplification in &self.simplifications {
            match simplification {
                Simplification::Removal(removal) => {
                    removal.check(&trs.rules, &trs.signature, allowance)?;
                    removal.apply(&mut trs.rules);
                }
                Simplification::Uncurrying { application, rules } => {
                    trs = uncurry(&trs, *application)
                        .ok_or_else(|| wrong("a left side applies a variable"))?;
                    ensure(trs.rules == *rules, "these are not the uncurried rules")?;
                }
            }
        }
        let pairs = dependency_pairs(&trs.rules, &mut trs.signature);
        ensure(pairs.keys().eq(&self.pairs), "these are not the dependency pairs")?;
        let system = &System::new(&trs.rules);
        let mut checker = Checker { system, allowance, is_locally_confluent: false };
        let mut open = vec![Some(Problem::new(system, &self.pairs, Strategy::Full, allowance)?)];
        for step in &self.steps {
            let problem = open.get_mut(step.problem).and_then(Option::take);
            let problem = problem.ok_or_else(|| wrong("a step is about no open problem"))?;
            let rest = checker.process(problem, &step.processor)?;
            open.extend(split(&rest, &step.components)?.into_iter().map(Some));
        }
        ensure(open.iter().all(Option::is_none), "a problem is left open")
    }
}

impl RelativeProof {
    /// Whether this shows that the rules of `strict` terminate relative to `weak`.
    pub fn check(&self, strict: &Trs, weak: &[Rule], allowance: &Allowance) -> Result<(), Flaw> {
        let (mut rules, mut open) = ([&strict.rules, weak].concat(), strict.rules.clone());
        for removal in &self.removals {
            removal.check(&rules, &strict.signature, allowance)?;
            removal.apply(&mut rules);
            removal.apply(&mut open);
        }
        ensure(open.is_empty(), "a rule is left")
    }
}

impl Removal {
    fn check(
        &self,
        rules: &[Rule],
        signature: &Signature,
        allowance: &Allowance,
    ) -> Result<(), Flaw> {
        for symbol in rules.iter().flat_map(Rule::symbols).collect::<IndexSet<_>>() {
            let mut arguments = 0..signature.arity(symbol);
            let is_monotone = arguments.all(|index| self.order.is_monotone(symbol, index));
            ensure(is_monotone, "the order is not strictly monotone")?;
        }
        orient(&self.order, rules, &self.removed, allowance)
    }

    pub(crate) fn apply(&self, rules: &mut Vec<Rule>) {
        let removed: IndexSet<_> = self.removed.iter().collect();
        rules.retain(|rule| !removed.contains(rule));
    }
}

fn orient<'r>(
    order: &Order,
    weak: impl IntoIterator<Item = &'r Rule>,
    strict: &'r [Rule],
    allowance: &Allowance,
) -> Result<(), Flaw> {
    let mut comparer = Comparer::new(order, allowance)?;
    for rule in weak {
        ensure(comparer.decrease(rule)? >= Decrease::Weak, "a rule or pair may increase")?;
    }
    for rule in strict {
        ensure(comparer.decrease(rule)? == Decrease::Strict, "what is removed may not decrease")?;
    }
    Ok(())
}

struct Checker<'a> {
    system: &'a System<'a>,
    allowance: &'a Allowance,
    /// Whether that has been shown already.
    is_locally_confluent: bool,
}

impl Checker<'_> {
    fn process(&mut self, problem: Problem, processor: &Processor) -> Result<Problem, Flaw> {
        let (system, allowance) = (self.system, self.allowance);
        match processor {
            Processor::Graph => Ok(problem),
            Processor::Subterm { projection, removed } => {
                check_projection(&problem, projection, removed)?;
                Ok(problem.without(removed))
            }
            Processor::ReductionPair { order, usable, removed } => {
                // Usable rules need an order with a `c` such that `c(x, y)` is at least `x` and `y`.
                // Any of ours can be given one: the maximum, with both arguments in its status.
                let sides = problem.forecasts.iter().map(|forecast| &**forecast);
                let is_regarded = |symbol, index| order.regards(symbol, index);
                let needed = system.usable_rules(sides, problem.strategy, is_regarded);
                let listed: IndexSet<_> = usable.iter().collect();
                let is_closed = needed.iter().all(|&rule| listed.contains(&system.rules()[rule]));
                ensure(is_closed, "a usable rule is missing")?;
                orient(order, problem.pairs.iter().chain(usable), removed, allowance)?;
                Ok(problem.without(removed))
            }
            Processor::Innermost => {
                self.is_locally_confluent =
                    self.is_locally_confluent || system.is_locally_confluent(allowance)?;
                ensure(self.is_locally_confluent, "the rules may not be locally confluent")?;
                problem.innermost(system, allowance)?.ok_or_else(|| wrong("a rule overlaps a pair"))
            }
            Processor::Transformation { kind, pair, replacements } => {
                let index = problem.pairs.get_index_of(pair);
                let due = index.and_then(|index| problem.transform(system, index, *kind));
                ensure(due.as_ref() == Some(replacements), "a pair is wrongly transformed")?;
                Ok(problem.without(std::slice::from_ref(pair)).with(
                    system,
                    replacements,
                    allowance,
                )?)
            }
        }
    }
}

fn check_projection(
    problem: &Problem,
    projection: &IndexMap<Symbol, usize>,
    removed: &[Rule],
) -> Result<(), Flaw> {
    let project = |side: &Term| side.args().get(*projection.get(&side.root()?)?).cloned();
    let sides = |pair: &Rule| project(&pair.lhs).zip(project(&pair.rhs));
    let is_weak = |pair| sides(pair).is_some_and(|(left, right)| left.contains(&right));
    ensure(problem.pairs.iter().all(is_weak), "a pair does not project to a subterm")?;
    let is_strict = |pair| sides(pair).is_some_and(|(left, right)| left != right);
    ensure(removed.iter().all(is_strict), "a removed pair does not project to a proper subterm")
}

/// The problems for `components`, if no cycle remains once each is drawn together into one node.
fn split(problem: &Problem, components: &[Vec<Rule>]) -> Result<Vec<Problem>, Flaw> {
    let mut graph = DiGraph::<(), ()>::new();
    let (mut home, mut parts) = (vec![None; problem.pairs.len()], Vec::new());
    for component in components {
        let members: Option<Vec<_>> =
            component.iter().map(|pair| problem.pairs.get_index_of(pair)).collect();
        let members = members.ok_or_else(|| wrong("a component has a foreign pair"))?;
        let node = graph.add_node(());
        members.iter().for_each(|&member| home[member] = Some(node));
        parts.push(problem.restricted(members));
    }
    let nodes: Vec<_> = home.iter().map(|it| it.unwrap_or_else(|| graph.add_node(()))).collect();
    for (from, successors) in problem.successors.iter().enumerate() {
        for &to in successors.iter().filter(|&&to| home[to].is_none() || home[to] != home[from]) {
            graph.add_edge(nodes[from], nodes[to], ());
        }
    }
    ensure(toposort(&graph, None).is_ok(), "a cycle lies in no component")?;
    Ok(parts)
}
