//! What `verify` has found, and how to speak of it.

use lopper_driver::verify::{Exhibit, Refutation, Verified};
use lopper_driver::{RuleId, SystemId};

use super::args::Verify;
use crate::cli::commands::replay::command_line;
use crate::cli::job::Job;

pub struct Results<'a> {
    pub job: &'a Job<'a>,
    pub args: &'a Verify,
    pub found: &'a Verified,
}

impl Results<'_> {
    pub fn system_name(&self, system: SystemId) -> String {
        self.job.workspace.system_name(system)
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
