//! `lopper verify`

mod json;
pub(super) mod laws;
pub(super) mod proofs;
mod text;

use std::path::PathBuf;

use clap::Args;
use lopper_laws::{
    Algebra, Analysis, Calculus, Class, Effort, Law, LawFinding, Refutation, SystemFinding,
    Verdict, Verification,
};
use lopper_limits::Limit;
use lopper_program::{RuleId, SystemId};
use lopper_prove::Game;
use lopper_source::wording::quote;
use lopper_syntax::Document;

use self::laws::LawChoice;
use super::check::{announce, command_line, system_name};
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome};

/// Say which laws an algebra has, and which pruning is sound for it
#[derive(Args)]
#[command(after_help = "Examples:\n  lopper verify algebra/min_plus\n  \
                        lopper verify algebra/m3 --system tropical\n  \
                        lopper verify calculus --system tropical --laws tropical --proofs")]
pub struct Verify {
    /// An algebra, a game, a file of rules, or the name of a bundled file
    pub file: PathBuf,
    /// Give the verdict on this system, and not on the algebra's tropical laws
    #[arg(long)]
    system: Option<String>,
    #[command(flatten)]
    laws: LawChoice,
    /// Print the chains of equations by which rules follow from laws
    #[arg(long)]
    proofs: bool,
    /// Test what cannot be tried in full on this many small cases, and as many random ones
    #[arg(long, value_name = "N", default_value_t = Effort::THOROUGH.cases)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Whether replays are to be typed at the prompt, where the program may be in no file.
    #[arg(skip)]
    pub at_prompt: bool,
}

/// What the rules were judged by.
enum Ground {
    Algebra(Box<Analysis>),
    Laws(Vec<Law>),
}

/// All that was found, and how to speak of it.
struct Results<'a, 'j> {
    job: &'a Job<'j>,
    args: &'a Verify,
    ground: Ground,
    systems: Vec<SystemFinding>,
}

/// The refutation of a rule of a system.
#[derive(Clone, Copy)]
struct Exhibit<'a> {
    system: SystemId,
    rule: RuleId,
    refutation: &'a Refutation,
}

impl<'a> Exhibit<'a> {
    fn of(finding: &'a SystemFinding) -> Option<Self> {
        let (rule, refutation) = finding.refutation()?;
        Some(Self { system: finding.system, rule, refutation })
    }
}

pub fn verify(job: &Job<'_>, args: &Verify) -> Outcome {
    let (calculus, laws) = (calculus(job.document)?, args.laws.chosen()?);
    let systems = systems(job, args, &calculus, laws.is_some())?;
    job.perform(|report| {
        if laws.is_none() {
            announce(job, job.document.agenda().filled)?;
        }
        let results = Results::new(job, args, &calculus, &systems, laws);
        let verdict = results.as_ref().map_or(Verdict::Unknown, Results::verdict);
        match &results {
            Ok(results) if job.settings.json => json::fill(results, report)?,
            Ok(results) => text::print(results)?,
            Err(_) => {}
        }
        job.state(report, "verdict", verdict.name())?;
        results.map_err(|limit| Failure::Limit(limit, None))?;
        Ok(match verdict {
            Verdict::Refuted => Status::Refuted,
            Verdict::Unknown => Status::Limited,
            Verdict::Tested | Verdict::Proved => Status::Done,
        })
    })
}

/// The symbols of a document's calculus and algebra.
pub(super) fn calculus(document: &Document) -> Result<Calculus, Failure> {
    let names = document.game().map_err(|error| match document.constructor("Pos") {
        Some(_) => error.into(),
        None => {
            let cure = "help: define `Value`, `plus` and `times`, or import `calculus`";
            Failure::Usage(
                "the file has no algebra, and no rules for games".into(),
                vec![cure.into()],
            )
        }
    })?;
    let Some((it, players)) = names.calculus.and_then(|it| Some((it, it.players?))) else {
        let note = "note: it needs `Sum`, `Prod`, `plus`, `times`, `succ`, `turn`, `P` and `O`";
        return Err(Failure::Usage("the file's calculus lacks a part".into(), vec![note.into()]));
    };
    let (pos, val, payoff, start) = (names.pos, names.val, names.payoff, names.start);
    let value = document.program().signature()[val].params[0].clone();
    let lopper_syntax::Calculus { plus, times, zero, one, valid, succ, turn, .. } = it;
    Ok(Calculus {
        algebra: Algebra { value, plus, times, zero, one, valid, payoffs: Vec::new() },
        game: Game { pos, val, succ, payoff, start },
        turn,
        players,
        nodes: [it.sum, it.prod],
        contexts: document.contexts(),
    })
}

/// The one that was asked for, or else all that rewrite the terms of games.
fn systems(
    job: &Job<'_>,
    args: &Verify,
    calculus: &Calculus,
    needs_one: bool,
) -> Result<Vec<SystemId>, Failure> {
    let program = job.document.program();
    let term = calculus.term_type(program.signature());
    let is_of_games = |system: &SystemId| {
        program.rules_of(*system).into_iter().any(|rule| term.is_instance_of(&program[rule].ty))
    };
    if args.system.is_none() && !needs_one {
        let mut systems: Vec<_> = program.systems().filter(is_of_games).collect();
        systems.sort_by_cached_key(|&system| program.rules_of(system).len());
        return Ok(systems);
    }
    let system = job.system(args.system.as_deref())?;
    if !is_of_games(&system) {
        let cause = format!("no rule of {} rewrites a game's `Term`", quote(&program[system].name));
        return Err(Failure::Usage(cause, vec!["help: `lopper check` examines any system".into()]));
    }
    Ok(vec![system])
}

impl<'a, 'j> Results<'a, 'j> {
    fn new(
        job: &'a Job<'j>,
        args: &'a Verify,
        calculus: &Calculus,
        systems: &[SystemId],
        laws: Option<Vec<Law>>,
    ) -> Result<Self, Limit> {
        let (program, budget) = (job.document.program(), job.console.budget());
        if let Some(laws) = laws {
            let systems = lopper_laws::verify_from_laws(program, calculus, systems, &laws, budget)?;
            return Ok(Self { job, args, ground: Ground::Laws(laws), systems });
        }
        let usual = Effort::THOROUGH;
        let calls = budget.limits().max_steps.unwrap_or(usual.calls);
        let exhaustive = usual.exhaustive.max(args.cases);
        let effort = Effort { cases: args.cases, exhaustive, calls, seed: args.seed, ..usual };
        let options = job.settings.evaluation();
        let Verification { analysis, systems } =
            lopper_laws::verify(program, calculus, systems, options, budget, effort)?;
        Ok(Self { job, args, ground: Ground::Algebra(analysis.into()), systems })
    }

    /// The algebra, if the verdict is on that and not on a system.
    fn subject(&self) -> Option<&Analysis> {
        match &self.ground {
            Ground::Algebra(analysis) if self.args.system.is_none() => Some(analysis),
            _ => None,
        }
    }

    /// The laws that the verdict on an algebra is about: the tropical ones, and its own promises.
    fn required(&self) -> impl Iterator<Item = &LawFinding> {
        let tropical = Class::Tropical.laws();
        let laws = self.subject().into_iter().flat_map(|analysis| &analysis.laws);
        laws.filter(move |it| tropical.contains(&it.law) || it.law.is_about_neutral())
    }

    fn verdict(&self) -> Verdict {
        self.required().map(|it| it.verdict).min().unwrap_or_else(|| self.systems[0].verdict())
    }

    /// The term that goes with the verdict. A law may fail without one.
    fn exhibit(&self) -> Option<Exhibit<'_>> {
        let program = self.job.document.program();
        let is_meant = |it: &&SystemFinding| {
            self.subject().is_none() || *program[it.system].name == *"tropical"
        };
        self.systems.iter().filter(is_meant).find_map(Exhibit::of)
    }

    fn system_name(&self, system: SystemId) -> String {
        system_name(self.job.document, system)
    }

    fn rule_name(&self, rule: RuleId) -> &str {
        &self.job.document.program()[rule].name
    }

    /// The command that shows both ends of a refutation in the program's own algebra.
    fn replay(&self, exhibit: Exhibit<'_>) -> Option<String> {
        let Exhibit { system, refutation: Refutation { term, algebra: None, .. }, .. } = exhibit
        else {
            return None;
        };
        let (document, file) = (self.job.document, self.args.file.display().to_string());
        let (term, system) = (document.printer().show(term), self.system_name(system));
        let words = ["lopper", "explore", &file, &term, "--system", &system].map(String::from);
        // On the command line, `explore` fills in the same as `verify` wherever the game is lacking.
        let filled = Some(document.agenda().filled).filter(|it| self.args.at_prompt || !it.game);
        Some(command_line(self.job, words.into(), filled.unwrap_or_default(), self.args.at_prompt))
    }
}
