//! Runs a rule on real terms, to find a step that changes the value and to show what comes of it.

use lopper_check::{Case, Step, within_limits};
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::{RuleId, SystemId};
use lopper_rewrite::Redex;
use lopper_signature::CONS;

use super::finding::Refutation;
use crate::calculus::{Calculus, Worth};
use crate::model::{Element, Model, Structure};

/// A reduction is followed for at most this many steps.
const MAX_STEPS: usize = 200;

/// A step that changes the value of a term.
#[derive(Clone)]
pub(super) struct Fault {
    term: Term,
    step: Step,
    before: Element,
    after: Option<Element>,
}

pub(super) struct Stage<'a, 'l, 'e, 'p> {
    pub model: &'a Model<'l, 'e, 'p>,
    pub calculus: &'a Calculus,
}

impl Stage<'_, '_, '_, '_> {
    /// `None` if a guard or a right side does not return.
    fn redexes(&self, system: SystemId, term: &Term) -> Result<Option<Vec<Redex>>, Limit> {
        let lab = self.model.evaluator.lab;
        let relation = lab.relation(system, self.calculus.term_type(lab.signature()));
        Ok(within_limits(lab.run(|_| relation.survey(term)))?.map(|survey| survey.redexes))
    }

    fn worth(&self, term: &Term) -> Worth {
        self.calculus.worth(self.model, term)
    }

    /// Judges every step that `rule` can take in `term`.
    pub fn judge(&self, rule: RuleId, term: &Term) -> Result<Case<Fault>, Limit> {
        let Some(mut redexes) = self.redexes(rule.system, term)? else {
            return Ok(Case::Undecided);
        };
        redexes.retain(|redex| redex.rule == rule);
        let before = match redexes.first().map(|_| self.worth(term)) {
            Some(Worth::Value(value)) => value,
            _ => return self.model.check_limits().map(|()| Case::Outside),
        };
        let mut case = Case::Holds;
        for result in redexes.iter().map(|redex| redex.apply(term)) {
            let after = match self.worth(&result) {
                Worth::Value(after) if after == before => continue,
                Worth::Value(after) => Some(after),
                Worth::Nothing => None,
                Worth::Unknown => {
                    case = Case::Undecided;
                    continue;
                }
            };
            let step = Step { rule, term: result };
            return Ok(Case::Fails(Fault { term: term.clone(), step, before, after }));
        }
        self.model.check_limits().map(|()| case)
    }

    /// The two reductions of `system` that part at a fault.
    pub fn refutation(&self, system: SystemId, fault: &Fault) -> Result<Refutation, Limit> {
        let mut places = Vec::new();
        let earlier = self.with_payoffs(&fault.term, &mut Vec::new(), &mut places);
        let is_inside = |redex: &Redex| places.iter().any(|place| redex.path.starts_with(place));
        let approach = self.reduce(system, &earlier, is_inside)?;
        let (term, approach) = match approach.last().is_some_and(|it| it.term == fault.term) {
            true => (earlier, approach),
            false => (fault.term.clone(), Vec::new()),
        };
        let rest = self.reduce(system, &fault.step.term, |_| true)?;
        Ok(Refutation {
            term,
            approach,
            left: self.reduce(system, &fault.term, |_| true)?,
            right: [vec![fault.step.clone()], rest].concat(),
            before: self.model.term(fault.before),
            after: fault.after.map(|after| self.model.term(after)),
            algebra: None,
        })
    }

    /// `term` with a tree of valid values for each value that is not. Their paths go to `places`.
    fn with_payoffs(
        &self,
        term: &Term,
        path: &mut Vec<usize>,
        places: &mut Vec<Vec<usize>>,
    ) -> Term {
        let signature = self.model.evaluator.lab.signature();
        let Some(symbol) = term.symbol() else { return term.clone() };
        if symbol == self.calculus.game.val {
            let tree = self.model.tree(self.model.element(term.arg(0).to_term()));
            let expanded = self.calculus.term(signature, &tree);
            places.extend((expanded != *term).then(|| path.clone()));
            return expanded;
        } else if symbol != CONS.symbol() && self.calculus.node_op(symbol).is_none() {
            return term.clone();
        }
        term.args().enumerate().fold(term.clone(), |term, (index, arg)| {
            path.push(index);
            let arg = self.with_payoffs(&arg, path, places);
            path.pop();
            term.with_arg(index, arg)
        })
    }

    /// Takes steps that keep the value for as long as there is a new one that `may_take` allows.
    ///
    /// It prefers the rules of a system that extends no other, which are those that don't prune.
    fn reduce(
        &self,
        system: SystemId,
        start: &Term,
        may_take: impl Fn(&Redex) -> bool,
    ) -> Result<Vec<Step>, Limit> {
        let (program, worth) = (self.model.evaluator.lab.program, self.worth(start));
        let mut steps: Vec<Step> = Vec::new();
        while steps.len() < MAX_STEPS {
            let term = steps.last().map_or(start, |step| &step.term);
            let mut redexes = self.redexes(system, term)?.unwrap_or_default();
            redexes.retain(&may_take);
            redexes.sort_by_key(|redex| !program[redex.rule.system].extends.is_empty());
            let is_good = |next: &Step| {
                self.worth(&next.term) == worth && steps.iter().all(|it| it.term != next.term)
            };
            let mut next = redexes.iter().map(|it| Step { rule: it.rule, term: it.apply(term) });
            let Some(step) = next.find(is_good) else { break };
            steps.push(step);
        }
        self.model.check_limits().map(|()| steps)
    }
}
