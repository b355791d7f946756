//! What `verify` has found.

use lopper_limits::Limit;
use lopper_program::{RuleId, SystemId};
use lopper_pruning::{
    Analysis, Calculus, Class, Effort, Law, LawFinding, Refutation, SystemFinding, Verdict,
    Verification,
};

use super::args::Verify;
use crate::commands::replay::{command_line, system_name};
use crate::job::Job;

/// What the rules were judged by.
pub enum Ground {
    Algebra(Box<Analysis>),
    Laws(Vec<Law>),
}

/// All that was found, and how to speak of it.
pub struct Results<'a, 'j> {
    pub job: &'a Job<'j>,
    pub args: &'a Verify,
    pub ground: Ground,
    pub systems: Vec<SystemFinding>,
}

/// The refutation of a rule of a system.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    pub system: SystemId,
    pub rule: RuleId,
    pub refutation: &'a Refutation,
}

impl<'a> Exhibit<'a> {
    pub fn of(finding: &'a SystemFinding) -> Option<Self> {
        let (rule, refutation) = finding.refutation()?;
        Some(Self { system: finding.system, rule, refutation })
    }
}

impl<'a, 'j> Results<'a, 'j> {
    pub fn new(
        job: &'a Job<'j>,
        args: &'a Verify,
        calculus: &Calculus,
        systems: &[SystemId],
        laws: Option<Vec<Law>>,
    ) -> Result<Self, Limit> {
        let (program, budget) = (job.document.program(), job.console.budget());
        if let Some(laws) = laws {
            let systems =
                lopper_pruning::verify_from_laws(program, calculus, systems, &laws, budget)?;
            return Ok(Self { job, args, ground: Ground::Laws(laws), systems });
        }
        let usual = Effort::THOROUGH;
        let calls = budget.limits().max_steps.unwrap_or(usual.calls);
        let exhaustive = usual.exhaustive.max(args.cases);
        let effort = Effort { cases: args.cases, exhaustive, calls, seed: args.seed, ..usual };
        let options = job.settings.evaluation();
        let Verification { analysis, systems } =
            lopper_pruning::verify(program, calculus, systems, options, budget, effort)?;
        Ok(Self { job, args, ground: Ground::Algebra(analysis.into()), systems })
    }

    /// The algebra, if the verdict is on that and not on a system.
    pub fn subject(&self) -> Option<&Analysis> {
        match &self.ground {
            Ground::Algebra(analysis) if self.args.system.is_none() => Some(analysis),
            _ => None,
        }
    }

    /// The laws that the verdict on an algebra is about: the tropical ones, and its own promises.
    pub fn required(&self) -> impl Iterator<Item = &LawFinding> {
        let tropical = Class::Tropical.laws();
        let laws = self.subject().into_iter().flat_map(|analysis| &analysis.laws);
        laws.filter(move |it| tropical.contains(&it.law) || it.law.is_about_neutral())
    }

    pub fn verdict(&self) -> Verdict {
        let class = self.subject().map(|it| it.membership(Class::Tropical));
        let verdicts = self.required().map(|it| it.verdict).chain(class);
        verdicts.min().unwrap_or_else(|| self.systems[0].verdict())
    }

    /// The term that goes with the verdict. A law may fail without one.
    pub fn exhibit(&self) -> Option<Exhibit<'_>> {
        let program = self.job.document.program();
        let is_meant = |it: &&SystemFinding| {
            self.subject().is_none() || *program[it.system].name == *"tropical"
        };
        self.systems.iter().filter(is_meant).find_map(Exhibit::of)
    }

    pub fn system_name(&self, system: SystemId) -> String {
        system_name(self.job.document, system)
    }

    pub fn rule_name(&self, rule: RuleId) -> &str {
        &self.job.document.program()[rule].name
    }

    /// The command that shows both ends of a refutation in the program's own algebra.
    pub fn replay(&self, exhibit: Exhibit<'_>) -> Option<String> {
        let Exhibit { system, refutation: Refutation { term, algebra: None, .. }, .. } = exhibit
        else {
            return None;
        };
        let (document, file) = (self.job.document, self.args.file.display().to_string());
        let (term, system) = (document.printer().show(term), self.system_name(system));
        let words = ["lopper", "explore", &file, &term, "--system", &system].map(String::from);
        // On the command line, `explore` fills in the same as `verify` wherever the game is lacking.
        let filled =
            Some(document.agenda().filled).filter(|it| self.job.settings.at_prompt || !it.game);
        Some(command_line(self.job, words.into(), filled.unwrap_or_default()))
    }
}
