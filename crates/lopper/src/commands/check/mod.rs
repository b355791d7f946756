//! `lopper check`

mod replay;
mod report;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lopper_heap::Symbol;
use lopper_program::{Claim, Statement, SystemId};
use lopper_prove::{Conventions, Effort, Finding, Game, Plan, Verdict, Weight};
use lopper_syntax::{Document, Filled};
use lopper_term::{Type, TypeSymbol};
use serde_json::Value;

pub(super) use self::replay::{command_line, system_name};
use self::report::Reporter;
pub(super) use self::report::announce;
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome};
use crate::settings::seconds;

const CASES: u64 = 1000;

/// Test and prove a file's functions, systems and claims
#[derive(Args)]
#[command(after_help = "Example:\n  lopper check calculus --system tropical --cases 100")]
pub struct Check {
    /// A .lop file, a REC specification, or the name of a bundled file
    pub file: PathBuf,
    /// Check only this system, the claims on it, and the laws; may be repeated
    #[arg(long)]
    system: Vec<String>,
    /// Check only this claim; may be repeated
    #[arg(long, value_name = "NAME")]
    claim: Vec<String>,
    /// Check the systems on this one term, and generate none
    #[arg(long, allow_hyphen_values = true)]
    term: Option<String>,
    /// Try this many cases in each search [default: 1000, or no bound with --time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Share this much time among the searches
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop at the first refutation that fails the check
    #[arg(long)]
    fail_fast: bool,
    /// Whether replays are to be typed at the prompt, where the program may be in no file.
    #[arg(skip)]
    pub at_prompt: bool,
}

pub fn check(job: &Job<'_>, args: &Check) -> Outcome {
    let (document, agenda) = (job.document, job.document.agenda());
    let claims = claims(&agenda.claims, args)?;
    let systems = systems(document, &claims, args)?;
    let case = args.term.as_ref().map(|term| document.query("--term", term, None)).transpose()?;
    let is_narrowed = !args.system.is_empty() || !args.claim.is_empty() || case.is_some();
    let cases = args.cases.unwrap_or(if args.time.is_some() { u64::MAX } else { CASES });
    let plan = Plan {
        functions: if is_narrowed { &[] } else { &agenda.functions },
        claims: &claims,
        systems: &systems,
        claims_only: !args.claim.is_empty(),
        case: case.as_ref(),
        conventions: conventions(document),
        effort: Effort { cases, time: args.time },
        seed: args.seed,
        fail_fast: args.fail_fast,
    };
    job.perform(|report| {
        let (mut reporter, mut findings, mut written) =
            (Reporter::new(job, args), Vec::new(), Ok(()));
        announce(job, agenda.filled)?;
        let (options, budget) = (job.settings.evaluation(), job.console.budget());
        let ended = lopper_prove::check(document.program(), &plan, options, budget, |section| {
            if written.is_ok() {
                written = reporter.section(&section);
            }
            findings.extend(section.findings);
        });
        written?;
        if findings.is_empty() && is_narrowed && ended.is_ok() {
            let cure = "help: a term must have the system's type, and fit the claim's `for`";
            return Err(Failure::Usage("nothing was checked".into(), vec![cure.into()]));
        }
        let counted = findings.iter().filter(|it| it.weight != Weight::Note).map(|it| it.verdict);
        let unfinished = ended.is_err().then_some(Verdict::Unknown);
        let verdict = counted.chain(unfinished).min().unwrap_or(Verdict::Proved);
        job.state(report, "verdict", verdict.name())?;
        if job.settings.json {
            report.insert("seed".into(), args.seed.into());
            report.insert("filled".into(), filled_names(agenda.filled).collect());
            report.insert("findings".into(), Value::Array(reporter.findings));
            report.insert("rules".into(), Value::Array(reporter.rules));
        }
        ended.map_err(|limit| Failure::Limit(limit, None))?;
        let is_open =
            |it: &Finding| it.weight == Weight::Required && it.verdict == Verdict::Unknown;
        Ok(match verdict {
            Verdict::Refuted => Status::Refuted,
            _ if findings.iter().any(is_open) => Status::Limited,
            _ => Status::Done,
        })
    })
}

pub(super) fn filled_names(filled: Filled) -> impl Iterator<Item = &'static str> {
    filled.game.then_some(Filled::GAME).into_iter().chain(filled.algebra.then_some(Filled::ALGEBRA))
}

fn claims(all: &[Claim], args: &Check) -> Result<Vec<Claim>, Failure> {
    if let Some(missing) = args.claim.iter().find(|name| all.iter().all(|it| *it.name != ***name)) {
        let names: Vec<_> = all.iter().map(|claim| format!("`{}`", claim.name)).collect();
        let note = if all.is_empty() { "none".into() } else { names.join(", ") };
        let cause = format!("there is no claim `{missing}`");
        return Err(Failure::Usage(cause, vec![format!("note: there are {note}")]));
    }
    let is_wanted = |claim: &&Claim| match &claim.statement {
        _ if !args.claim.is_empty() => args.claim.iter().any(|name| **name == *claim.name),
        Statement::Formula(formula) => args.system.is_empty() || formula.is_law,
        Statement::System(_) => true,
    };
    Ok(all.iter().filter(is_wanted).cloned().collect())
}

fn systems(document: &Document, claims: &[Claim], args: &Check) -> Result<Vec<SystemId>, Failure> {
    let named = args.system.iter().map(|name| document.system(name));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let is_claimed = |system| {
        claims
            .iter()
            .any(|it| matches!(&it.statement, Statement::System(it) if it.system == system))
    };
    let is_wanted = |system: &SystemId| {
        (named.is_empty() || named.contains(system))
            && (args.claim.is_empty() || is_claimed(*system))
    };
    Ok(document.program().systems().filter(is_wanted).collect())
}

/// The game and the algebra's `valid`, where the names have the right types.
fn conventions(document: &Document) -> Conventions {
    let signature = document.program().signature();
    let typed = |name, param: &Type, result: Type| {
        let wanted = Type::function([param.clone()], result);
        document.function(name).filter(|&it: &Symbol| {
            let declared =
                Type::function(signature[it].params.clone(), signature[it].result.clone());
            param.is_ground() && declared == wanted
        })
    };
    let game = document.game().ok().and_then(|game| {
        let position = &signature[game.pos].params[0];
        let succ = typed("succ", position, Type::list(position.clone()))?;
        Some(Game { pos: game.pos, val: game.val, succ, payoff: game.payoff, start: game.start })
    });
    let value = document.function("times").and(document.function("plus"));
    let bool = Type::constant(TypeSymbol::BOOL);
    Conventions {
        game,
        valid: value.and_then(|plus| typed("valid", &signature[plus].result, bool)),
    }
}
