//! Local confluence, by Huet's critical pair lemma.
//!
//! If no rule looks into a part that could be rewritten, and each critical pair joins, the system is
//! locally confluent. If no pair needs a step to join, it is weakly orthogonal, and so confluent.
//! What guards and calls come to is left to the prover, whose unknowns are values. So where it has a
//! part, every rule must make values of values.

use indexmap::IndexMap;
use lopper_facts::{Goal, Proof, Prover};
use lopper_program::{Clause, Expr, Guard, Program};
use lopper_signature::{Builtin, FALSE, TRUE, Type, TypeVar};

use super::overlaps::critical_pairs;
use crate::open::{Bindings, Open};
use crate::rules::{OpenRule, OpenSystem, Pair};

/// One step, by the rule with this number, at the subterm that these children lead to.
#[derive(Clone)]
pub(crate) struct Rewrite {
    pub rule: usize,
    pub path: Vec<usize>,
    pub bindings: Bindings,
}

/// A reduction from each side of a pair.
#[derive(Clone, Default)]
pub(crate) struct Valley(pub [Vec<Rewrite>; 2]);

#[derive(Clone)]
pub(crate) enum Join {
    /// The guards of the two rules never all hold.
    Impossible(Proof),
    /// Wherever they do, so do those of the steps, and the two ends are equal.
    Valley(Valley, Proof),
}

impl Join {
    /// Whether it takes no step.
    pub fn is_trivial(&self) -> bool {
        !matches!(self, Self::Valley(Valley(steps), _) if steps.iter().any(|it| !it.is_empty()))
    }
}

/// How each critical pair with two different sides joins.
#[derive(Clone, Default)]
pub(crate) struct Joins {
    pub pairs: IndexMap<Pair, Join>,
    /// By rule: that its right side has a value.
    pub totality: Vec<Proof>,
}

pub(crate) fn totality(program: &Program, rule: &OpenRule) -> Goal {
    Goal::defined(vec![rule.ty.clone()], program[rule.id].clause.clone())
}

/// Whether its right side has items after a segment. If that is stuck, no rule applies to them.
fn may_freeze(rule: &OpenRule) -> bool {
    let has_more = |items: &[Open]| items.iter().rev().skip(1).any(Open::is_splice);
    rule.right.parts().any(|part| matches!(part, Open::List(items) if has_more(items)))
}

fn equation((one, other): &(Open, Open)) -> Expr {
    match *other == Open::constant(TRUE) {
        true => one.to_expr(),
        false => Expr::App(Builtin::Equal.symbol(), [one.to_expr(), other.to_expr()].into()),
    }
}

/// That `conclusions` follow from the guards of a pair.
pub(crate) fn consequence(
    system: &OpenSystem<'_>,
    pair: &Pair,
    conclusions: &[(Open, Open)],
) -> Goal {
    let mut known = IndexMap::new();
    if pair.peak.is_typed(&pair.ty, system.signature) {
        pair.peak.type_variables(&pair.ty, system.signature, &mut known);
    }
    let types =
        (0..pair.variables).map(|var| known.get(&var).cloned().unwrap_or(Type::var(TypeVar(0))));
    let constant = |symbol| Expr::App(symbol, [].into());
    let all = conclusions.iter().rfold(constant(TRUE), |rest, it| {
        Expr::App(Builtin::If.symbol(), [equation(it), rest, constant(FALSE)].into())
    });
    let guards = pair.conditions.iter().map(|it| Guard::Test(equation(it))).collect();
    Goal::holds(types.collect(), Clause { guards, ..Clause::over(pair.variables, all) })
}

pub(crate) fn impossibility(system: &OpenSystem<'_>, pair: &Pair) -> Goal {
    consequence(system, pair, &[(Open::constant(FALSE), Open::constant(TRUE))])
}

impl Rewrite {
    /// The result of the step, if the rule fits there. Its guards go to `duties`.
    fn apply(
        &self,
        system: &OpenSystem<'_>,
        (term, ty): (&Open, &Type),
        path: &[usize],
        duties: &mut Vec<(Open, Open)>,
    ) -> Option<Open> {
        let signature = system.signature;
        (!term.is_splice() && !term.is_call(signature) && term.is_typed(ty, signature))
            .then_some(())?;
        if let Some((&index, rest)) = path.split_first() {
            let (child, ty) = term.typed_children(ty, signature).into_iter().nth(index)?;
            return Some(term.with_child(index, self.apply(system, (child, &ty), rest, duties)?));
        }
        let (rule, instance) =
            (system.rules.get(self.rule)?, |it: &Open| it.substitute(&self.bindings));
        let mut variables = rule.left.variables().chain(rule.condition_variables());
        let fits = ty.is_instance_of(&rule.ty)
            && variables.all(|var| self.bindings.contains_key(&var))
            && instance(&rule.left) == *term;
        duties.extend(rule.conditions.iter().map(|(one, other)| (instance(one), instance(other))));
        fits.then(|| instance(&rule.right))
    }
}

impl Valley {
    /// What must be proved of a pair for these steps to join it, unless they cannot be taken.
    pub fn goal(&self, system: &OpenSystem<'_>, pair: &Pair) -> Option<Goal> {
        let mut duties = Vec::new();
        let mut end = |side: usize| {
            self.0[side].iter().try_fold(pair.sides[side].clone(), |term, step| {
                step.apply(system, (&term, &pair.ty), &step.path, &mut duties)
            })
        };
        let ends = (end(0)?, end(1)?);
        duties.push(ends);
        Some(consequence(system, pair, &duties))
    }
}

impl Joins {
    /// Whether it proves the system locally confluent. Every call in a step must be known to return.
    pub fn proves(&self, program: &Program, system: &OpenSystem<'_>, prover: &Prover<'_>) -> bool {
        let mut pairs = critical_pairs(system);
        pairs.retain(|pair| pair.sides[0] != pair.sides[1]);
        let is_total = |(rule, proof)| prover.accepts(proof, &totality(program, rule));
        let are_total = || {
            self.totality.len() == system.rules.len()
                && system.rules.iter().zip(&self.totality).all(is_total)
        };
        let joins = |pair: &Pair| match self.pairs.get(pair) {
            Some(Join::Impossible(proof)) => prover.accepts(proof, &impossibility(system, pair)),
            Some(Join::Valley(valley, proof)) => {
                valley.goal(system, pair).is_some_and(|goal| prover.accepts(proof, &goal))
            }
            None => false,
        };
        system.rules.iter().all(|rule| system.is_parametric(rule))
            && ((pairs.is_empty() && !system.rules.iter().any(may_freeze)) || are_total())
            && pairs.iter().all(joins)
    }
}
