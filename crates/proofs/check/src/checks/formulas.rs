//! Claims and laws over typed variables.

use std::cell::RefCell;

use indexmap::IndexMap;
use lopper_facts::{Goal, Outcome, Predicate};
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::{Clause, Expr, Formula};
use lopper_rewrite::{Probe, Valuation};
use lopper_signature::{Builtin, FALSE, as_bool};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::finding::{Counterexample, Exhibit, Extent, Finding, Replay, Weight};
use crate::testing::{Carriers, Effort, Generator, Judgement, within_limits};

impl Checker<'_, '_, '_> {
    pub(super) fn formula(
        &self,
        name: &str,
        formula: &Formula,
        effort: Effort,
    ) -> Result<Finding, Limit> {
        let mut finding = Finding { is_claim: true, ..Finding::new(name, Weight::Required) };
        let types: Vec<_> = formula.binders.iter().map(|binder| binder.ty.clone()).collect();
        let is_plain = formula.binders.iter().all(|binder| binder.is_plain);
        let carriers =
            if is_plain { Carriers::default() } else { self.carriers.unambiguous(self.lab) };
        let generator = |is_wide| {
            Generator::ranging(
                self.lab,
                carriers.clone(),
                &[&formula.clause],
                self.plan.seed,
                is_wide,
            )
        };
        let mut narrow = generator(false);
        let fails = |values: &[Term]| {
            formula
                .binders
                .iter()
                .zip(values)
                .all(|(it, value)| it.is_plain || narrow.admits(&it.ty, value))
                && matches!(self.instance(formula, values), Ok(Some(Judgement::Fails(_))))
        };
        self.prover.renew(lopper_facts::Effort::THOROUGH);
        let goal = self.goal(formula);
        let suspect = match self.prover.decide(&goal, fails) {
            Outcome::Proved(proof) => {
                let never = Clause { body: Expr::App(FALSE, [].into()), ..goal.clause.clone() };
                finding.prove(match proof.is_inductive() {
                    _ if self.prover.proves(&Goal { clause: never, ..goal }) => {
                        "no values meet its premises"
                    }
                    true => "by cases and induction",
                    false => "by cases",
                });
                return Ok(finding);
            }
            Outcome::Refuted(values) => Some(values),
            Outcome::Open => None,
        };
        let seen = RefCell::new(FxHashSet::default());
        let extent = narrow.examine(&types, (&[], suspect), effort, &mut finding, |values| {
            seen.borrow_mut().insert(values.to_vec());
            self.instance(formula, values)
        })?;
        if matches!(extent, Extent::Sample(_)) && finding.example.is_none() {
            // Many a good function takes too long on large values, so that counts for nothing here.
            let is_decided = |it: &Judgement| matches!(it, Judgement::Holds | Judgement::Fails(_));
            let effort = Effort {
                cases: effort.cases.saturating_sub(finding.cases).max(effort.cases / 4),
                ..effort
            };
            generator(true).examine(&types, (&[], None), effort, &mut finding, |values| {
                let is_new = !seen.borrow().contains(values);
                Ok(is_new
                    .then(|| self.instance(formula, values))
                    .transpose()?
                    .flatten()
                    .filter(is_decided))
            })?;
        }
        finding.conclude(extent);
        Ok(finding)
    }

    /// Of the variables, only those that are written as an algebra's values are taken to be valid.
    fn goal(&self, Formula { binders, clause, .. }: &Formula) -> Goal {
        let goal = Goal::holds(binders.iter().map(|it| it.ty.clone()).collect(), clause.clone());
        let Some((value, valid)) = &self.carriers.valid else { return goal };
        let values =
            (0..binders.len()).filter(|&at| binders[at].ty == *value && binders[at].is_value);
        goal.given(&Predicate::all_of([*valid]), values)
    }

    /// `None` if the values don't meet the premises.
    fn instance(&self, formula: &Formula, values: &[Term]) -> Result<Option<Judgement>, Limit> {
        let (clause, lab) = (&formula.clause, self.lab);
        let named = clause.variables.iter().cloned().zip(values.iter().cloned());
        let example = |fault: &str, expr: &Expr, valuation: &Valuation, calls| {
            let bound = valuation.variables.iter().zip(&valuation.values);
            let used = bound.filter(|(var, _)| expr.variables().any(|it| it == **var));
            let values: IndexMap<_, _> =
                used.map(|(var, value)| (var.index(), value.clone())).collect();
            let (expr, variables) = (expr.clone(), clause.variables.clone());
            Counterexample {
                fault: fault.into(),
                exhibits: vec![("values", Exhibit::Values(named.clone().collect()))],
                replay: Replay::Formula {
                    expr,
                    variables,
                    values: values.into_iter().collect(),
                    calls,
                },
            }
        };
        let valuation = match within_limits(lab.probe(clause, values))? {
            Some(Probe::Applies(valuation)) => valuation,
            Some(Probe::Rejects | Probe::Clogs) => return Ok(None),
            None => return Ok(Some(Judgement::Undecided)),
        };
        let Some(result) = within_limits(lab.evaluate(&clause.body, &valuation))? else {
            let example = example("it did not return", &clause.body, &valuation, Some(lab.calls()));
            return Ok(Some(Judgement::RunsAway(example)));
        };
        let fault = match as_bool(&result) {
            Some(true) => return Ok(Some(Judgement::Holds)),
            Some(false) => "it is false",
            None => "it is stuck",
        };
        let mut example = example(fault, &clause.body, &valuation, None);
        example.exhibits.extend(lab.stuck_call(&result).map(|call| ("call", Exhibit::Term(call))));
        if let Some((Builtin::Equal, sides)) = clause.body.as_builtin() {
            for (key, side) in ["left", "right"].into_iter().zip(sides) {
                let value = within_limits(lab.evaluate(side, &valuation))?;
                example.exhibits.extend(value.map(|value| (key, Exhibit::Term(value))));
            }
        }
        Ok(Some(Judgement::Fails(example)))
    }
}
