//! GDL's recursion restriction, which keeps every question finite.
//!
//! Each argument of a recursive condition must be ground, or an argument of the head, or bound by a
//! condition outside the recursion. A recursion that breaks it and builds no term, as a transitive
//! closure may, still has finitely many answers, and is allowed.

use rustc_hash::FxHashSet;

use crate::analysis::{Call, cycles_among, strata};
use crate::pattern::{Pattern, Var};
use crate::rules::{Atom, Literal, Rule, Rules};

/// For each recursion that may not end, a rule that breaks the restriction and a variable to blame.
pub(crate) fn endless_recursions(rules: &Rules) -> Vec<(&Rule, Var)> {
    let of_stratum = |stratum: Vec<usize>| {
        let own: Vec<&Rule> = stratum.iter().flat_map(|&it| &rules.relations[it].rules).collect();
        let members: FxHashSet<usize> = stratum.into_iter().collect();
        let calls = own
            .iter()
            .flat_map(|&rule| rule.body.iter().map(move |literal| Call { rule, literal }));
        let is_member = |atom: &Atom| members.contains(&atom.relation.index());
        let calls: Vec<Call> =
            calls.filter(|call| call.literal.atom().is_some_and(is_member)).collect();
        // Whole relations are quicker to clear than single rules are.
        culprit(rules, &calls)?;
        cycles_among(rules, &own).iter().find_map(|calls| culprit(rules, calls))
    };
    strata(rules).into_iter().filter_map(of_stratum).collect()
}

/// `calls` are those of one recursion, rule by rule.
fn culprit<'r>(rules: &Rules, calls: &[Call<'r>]) -> Option<(&'r Rule, Var)> {
    let steps: Vec<Step> = calls
        .chunk_by(|a, b| std::ptr::eq(a.rule, b.rule))
        .map(|it| Step::new(rules, it))
        .collect();
    let (builders, others): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.builds());
    builders.first()?;
    builders.iter().chain(&others).find_map(|step| Some((step.rule, step.breach()?)))
}

/// A rule, as a step of a recursion.
struct Step<'r> {
    rule: &'r Rule,
    recursive: Vec<&'r Atom>,
    /// Whether each variable is bound outside the recursion, and so has finitely many values.
    is_finite: Vec<bool>,
    /// The conditions that can make one term from another: equations, and unsafe relations.
    makers: Vec<&'r Literal>,
}

impl<'r> Step<'r> {
    fn new(rules: &Rules, calls: &[Call<'r>]) -> Self {
        let rule = calls[0].rule;
        let (mut is_finite, mut makers) = (vec![false; rule.variable_count()], Vec::new());
        for literal in &rule.body {
            match literal {
                _ if calls.iter().any(|call| std::ptr::eq(call.literal, literal)) => {}
                Literal::Holds(atom) if !rules[atom.relation].needs_input => {
                    literal.variables().iter().for_each(|var| is_finite[var.0] = true);
                }
                Literal::Holds(_) => makers.push(literal),
                Literal::Same(sides) if sides.iter().any(is_compound) => makers.push(literal),
                _ => {}
            }
        }
        let recursive = calls.iter().filter_map(|call| call.literal.atom()).collect();
        Self { rule, recursive, is_finite, makers }
    }

    /// Whether it can put a term of the recursion inside another.
    fn builds(&self) -> bool {
        let atoms = self.recursive.iter().copied().chain([&self.rule.head]);
        atoms.flat_map(arguments).any(|arg| is_compound(arg) && !arg.is_bound(&self.is_finite))
            || self.makers.iter().any(|maker| !maker.is_bound(&self.is_finite))
    }

    /// A variable of an argument that breaks the restriction.
    fn breach(&self) -> Option<Var> {
        let args = self.recursive.iter().flat_map(|atom| arguments(atom));
        let changed = args.filter(|arg| !arguments(&self.rule.head).contains(arg));
        changed.flat_map(Pattern::variables).find(|var| !self.is_finite[var.0])
    }
}

/// None, if the atom is ground.
fn arguments(atom: &Atom) -> &[Pattern] {
    if let Pattern::App(_, args) = &atom.pattern { args } else { &[] }
}

fn is_compound(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::App(..))
}
