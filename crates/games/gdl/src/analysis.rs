//! What can be told of rules without running them: phases, safety and stratification.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use crate::pattern::Var;
use crate::rules::{Atom, Literal, Phase, Rule, Rules};
use crate::term::Symbol;

/// The strongly connected components of a graph on `0..size`, each after those that it points to.
pub(crate) fn components(
    size: usize,
    edges: impl Iterator<Item = (usize, usize)>,
) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(size, 0);
    for _ in 0..size {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    let numbers = |nodes: Vec<NodeIndex>| nodes.into_iter().map(NodeIndex::index).collect();
    kosaraju_scc(&graph).into_iter().map(numbers).collect()
}

fn callees(rule: &Rule) -> impl Iterator<Item = Symbol> {
    rule.body.iter().filter_map(Literal::atom).map(|atom| atom.relation)
}

/// The sets of mutually recursive relations, each after those that it uses.
pub(crate) fn strata(rules: &Rules) -> Vec<Vec<usize>> {
    let edges = rules
        .all()
        .flat_map(|rule| callees(rule).map(|callee| (rule.head.relation.index(), callee.index())));
    components(rules.relations.len(), edges)
}

/// Fills in the phase of each relation, and whether it needs input.
pub(crate) fn classify(rules: &mut Rules) {
    rules.relations[Symbol::TRUE.index()].phase = Phase::State;
    rules.relations[Symbol::DOES.index()].phase = Phase::Move;
    for stratum in strata(rules) {
        let own = stratum.iter().flat_map(|&member| &rules.relations[member].rules);
        if let Some(phase) = own.flat_map(callees).map(|callee| rules[callee].phase).max() {
            stratum.iter().for_each(|&member| rules.relations[member].phase = phase);
        }
        while mark_needs(rules, &stratum) {}
    }
}

/// One round over a stratum. Returns whether it found another relation that needs input.
fn mark_needs(rules: &mut Rules, stratum: &[usize]) -> bool {
    let mut changed = false;
    for &member in stratum {
        let relation = &rules.relations[member];
        let binds = |atom: &Atom| !rules[atom.relation].needs_input;
        let is_unsafe = |rule| unsafe_variable(rule, binds).is_some();
        if !relation.needs_input && relation.rules.iter().any(is_unsafe) {
            rules.relations[member].needs_input = true;
            changed = true;
        }
    }
    changed
}

/// A variable of `rule` that gets no value from the positive atoms that `binds` accepts.
pub(crate) fn unsafe_variable(rule: &Rule, binds: impl Fn(&Atom) -> bool) -> Option<Var> {
    let mut bound = vec![false; rule.variable_count()];
    let mut pending: Vec<&Literal> = rule.body.iter().collect();
    loop {
        let before = pending.len();
        pending.retain(|literal| {
            let gives_values = match literal {
                Literal::Holds(atom) => binds(atom),
                Literal::Same(sides) => sides.iter().any(|side| side.is_bound(&bound)),
                Literal::Fails(_) | Literal::Distinct(_) => false,
            };
            if gives_values {
                literal.variables().iter().for_each(|var| bound[var.0] = true);
            }
            !gives_values
        });
        if pending.len() == before {
            let rest = pending.into_iter().flat_map(Literal::variables);
            return rule.head.pattern.variables().into_iter().chain(rest).find(|var| !bound[var.0]);
        }
    }
}

/// Whether each relation is one of `roots`, or is used by one.
pub(crate) fn reachable(rules: &Rules, roots: &[Symbol]) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; rules.relations.len()], roots.to_vec());
    while let Some(relation) = pending.pop() {
        if !std::mem::replace(&mut reached[relation.index()], true) {
            pending.extend(rules[relation].rules.iter().flat_map(callees));
        }
    }
    reached
}

/// Rules that depend on themselves through a negation, each with the atom that it negates.
///
/// A rule depends only on the rules whose heads unify with its conditions. That lets one value of
/// `goal` be defined as the lack of another, which stratifying whole relations would forbid.
pub(crate) fn negation_cycles(rules: &Rules) -> Vec<(&Rule, &Atom)> {
    let of_stratum = |stratum: Vec<usize>| {
        let own: Vec<&Rule> = stratum.iter().flat_map(|&it| &rules.relations[it].rules).collect();
        let members: FxHashSet<usize> = stratum.into_iter().collect();
        let negates_member = |literal: &Literal| matches!(literal, Literal::Fails(atom) if members.contains(&atom.relation.index()));
        own.iter().flat_map(|rule| &rule.body).any(negates_member).then(|| {
            cycles_among(rules, &own).into_iter().flatten().find_map(|call| match call.literal {
                Literal::Fails(atom) => Some((call.rule, atom)),
                _ => None,
            })
        })?
    };
    strata(rules).into_iter().filter_map(of_stratum).collect()
}

/// A condition of a rule, from which the rules lead back to that one.
#[derive(Clone, Copy)]
pub(crate) struct Call<'r> {
    pub rule: &'r Rule,
    pub literal: &'r Literal,
}

/// The calls within each set of rules that depend on each other, in the order of `own`.
pub(crate) fn cycles_among<'r>(rules: &Rules, own: &[&'r Rule]) -> Vec<Vec<Call<'r>>> {
    let mut edges = Vec::new();
    for (caller, rule) in own.iter().enumerate() {
        for (literal, atom) in rule.body.iter().filter_map(|it| Some((it, it.atom()?))) {
            let answers = |&callee: &usize| {
                let head = &own[callee].head;
                head.relation == atom.relation && head.pattern.unifies(&atom.pattern, &rules.terms)
            };
            edges.extend((0..own.len()).filter(answers).map(|callee| (caller, callee, literal)));
        }
    }
    let mut component = vec![0; own.len()];
    let found = components(own.len(), edges.iter().map(|&(caller, callee, _)| (caller, callee)));
    for (number, members) in found.iter().enumerate() {
        members.iter().for_each(|&member| component[member] = number);
    }
    edges.retain(|&(caller, callee, _)| component[caller] == component[callee]);
    edges.dedup_by(|a, b| std::ptr::eq(a.2, b.2));
    let mut cycles = vec![Vec::new(); found.len()];
    for (caller, _, literal) in edges {
        cycles[component[caller]].push(Call { rule: own[caller], literal });
    }
    cycles
}
