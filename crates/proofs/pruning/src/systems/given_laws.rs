//! Judges rules in every algebra that has some laws: by a proof, or by a small algebra that has the
//! laws and in which the rule goes wrong.

use lopper_check::{Lab, Verdict, in_lab, within_limits};
use lopper_heap::Term;
use lopper_limits::{Budget, Limit};
use lopper_program::{Program, RuleId, SystemId};
use lopper_rewrite::{Options, Probe};
use lopper_signature::unknown;

use super::contexts::Core;
use super::definition::is_definition;
use super::finding::{Method, Refutation, RuleFinding, SystemFinding};
use super::reading::Reading;
use crate::algebra::Effort;
use crate::calculus::Calculus;
use crate::falsify::Failure;
use crate::law::Law;
use crate::model::Element;
use crate::proof::Theory;
use crate::schema::Schema;
use crate::tree::Tree;

/// Judges each rule of `systems` from `laws`, which include associativity. The program's own
/// algebra plays no part.
pub fn verify_from_laws(
    program: &Program,
    calculus: &Calculus,
    systems: &[SystemId],
    laws: &[Law],
    budget: &Budget,
) -> Result<Vec<SystemFinding>, Limit> {
    in_lab(program, Options::default(), budget, Effort::THOROUGH.calls, |lab| {
        let judge = Judge { lab, calculus, theory: Theory::new(laws, None, budget) };
        let system = |&system: &SystemId| {
            let rules = program.rules_of(system).into_iter().map(|rule| judge.rule(rule));
            Ok(SystemFinding { system, rules: rules.collect::<Result<_, _>>()? })
        };
        systems.iter().map(system).collect()
    })
}

struct Judge<'a, 'e, 'p> {
    lab: &'a Lab<'e, 'p>,
    calculus: &'a Calculus,
    theory: Theory<'a>,
}

impl Judge<'_, '_, '_> {
    fn rule(&self, rule: RuleId) -> Result<RuleFinding, Limit> {
        let (program, calculus) = (self.lab.program, self.calculus);
        let clause = &program[rule].clause;
        if is_definition(program, calculus, &Core::of(program, calculus, clause)) {
            return Ok(RuleFinding::new(rule, Verdict::Proved, Method::Definition));
        }
        let finding = |verdict| RuleFinding::new(rule, verdict, Method::Laws);
        let Some(reading) = Reading::of(program, calculus, clause) else {
            return Ok(finding(Verdict::Unknown));
        };
        if let derivation @ Some(_) = self.theory.derive(&reading.schema)? {
            return Ok(RuleFinding {
                derivation,
                names: reading.names,
                ..finding(Verdict::Proved)
            });
        }
        Ok(match self.refute(&reading)? {
            None => finding(Verdict::Unknown),
            refutation => RuleFinding { refutation, ..finding(Verdict::Refuted) },
        })
    }

    fn refute(&self, reading: &Reading) -> Result<Option<Refutation>, Limit> {
        for case in reading.schema.cases() {
            self.lab.budget.check()?;
            let is_wanted = reading.is_equational && !case.is_implied();
            let Some(goal) = case.statement().filter(|_| is_wanted) else { continue };
            let mut models = self.theory.models().iter();
            let found = models.find_map(|model| Some((model, model.refute(&goal)?)));
            let Some((model, Failure { values, sides })) = found else { continue };
            let Some(variant) = self.firing_instance(reading, &case)? else { continue };
            let number = |value: Element| Term::int(value.0.into());
            let trees = case.left.instances(&|var| Tree::Leaf(number(values[var])));
            return Ok(Some(Refutation {
                term: self.calculus.term(self.lab.signature(), &trees[variant]),
                approach: Vec::new(),
                left: Vec::new(),
                right: Vec::new(),
                before: number(sides[0]),
                after: Some(number(sides[1])),
                algebra: Some(model.clone()),
            }));
        }
        Ok(None)
    }

    /// Which instance of a left side the rule takes whatever its values, given the hypotheses.
    fn firing_instance(&self, reading: &Reading, case: &Schema) -> Result<Option<usize>, Limit> {
        let trees = case.left.instances(&|var| Tree::Leaf(unknown(&reading.names[var])));
        for (variant, tree) in trees.iter().enumerate() {
            let term = self.calculus.term(self.lab.signature(), tree);
            if let Some(Probe::Applies(_)) =
                within_limits(self.lab.probe(&reading.unguarded, &[term]))?
            {
                return Ok(Some(variant));
            }
        }
        Ok(None)
    }
}
