//! What is done to the rules before their dependency pairs are made.

use indexmap::{IndexMap, IndexSet};
use lopper_limits::{Allowance, Halt};
use lopper_symbolic::{Rule, Signature, Symbol, Trs};

use super::race::race;
use super::stages::{REMOVAL, STAGES, Stage};
use crate::encode::{Template, find_removal};
use crate::pairs::{Origin, dependency_pairs};
use crate::proof::{Removal, Simplification};
use crate::uncurry::uncurry;

/// The rules of a small system.
const SMALL: usize = 20;

/// A system that terminates only if the first one does, with its dependency pairs.
pub(super) struct Simplified {
    pub steps: Vec<Simplification>,
    pub trs: Trs,
    pub pairs: IndexMap<Rule, Origin>,
    /// With the marked symbols of the pairs.
    pub signature: Signature,
}

impl Simplified {
    pub fn new(trs: &Trs, allowance: &Allowance) -> Result<Self, Halt> {
        Self::after(Vec::new(), trs.clone(), allowance)
    }

    fn after(
        mut steps: Vec<Simplification>,
        mut trs: Trs,
        allowance: &Allowance,
    ) -> Result<Self, Halt> {
        while let Some(removal) = remove_rules(&mut trs.rules, &[REMOVAL], &STAGES[0], 1, allowance)
        {
            steps.push(Simplification::Removal(Box::new(removal)));
        }
        allowance.check()?;
        let mut signature = trs.signature.clone();
        let pairs = dependency_pairs(&trs.rules, &mut signature);
        Ok(Self { steps, trs, pairs, signature })
    }

    /// With every symbol uncurried that looks like an application, if there is one.
    pub fn uncurried(&self, allowance: &Allowance) -> Result<Option<Self>, Halt> {
        let (mut steps, mut trs) = (self.steps.clone(), self.trs.clone());
        for application in applications(&self.trs.rules) {
            allowance.check()?;
            if let Some(next) = uncurry(&trs, application) {
                steps.push(Simplification::Uncurrying { application, rules: next.rules.clone() });
                trs = next;
            }
        }
        (steps.len() > self.steps.len()).then(|| Self::after(steps, trs, allowance)).transpose()
    }
}

/// The defined symbols of several arguments that are applied to themselves, or are all there is. In a
/// small system, where a second line of attack costs little, also those applied to a variable.
fn applications(rules: &[Rule]) -> IndexSet<Symbol> {
    let defined: IndexSet<_> = rules.iter().filter_map(|rule| rule.lhs.root()).collect();
    let terms = rules.iter().flat_map(|rule| rule.rhs.subterms().chain(rule.lhs.subterms()));
    let applied = terms.filter(|term| term.args().len() > 1).filter_map(|term| {
        let (symbol, head) = (term.root().filter(|it| defined.contains(it))?, &term.args()[0]);
        let is_likely = head.root() == Some(symbol) || defined.len() == 1;
        (is_likely || head.is_var() && rules.len() <= SMALL).then_some(symbol)
    });
    applied.collect()
}

/// Takes away some rules, if one of the templates has an order that allows it.
pub(super) fn remove_rules(
    rules: &mut Vec<Rule>,
    templates: &[Template],
    stage: &Stage,
    threads: usize,
    allowance: &Allowance,
) -> Option<Removal> {
    let removal = race(templates, threads, allowance, |&template, allowance| {
        find_removal(rules, template, stage.propagations, allowance)
    });
    removal.ok().inspect(|removal| removal.apply(rules))
}
