//! `lopper verify`

mod args;
mod json;
pub(super) mod laws;
pub(super) mod proofs;
mod results;
mod text;

use lopper_check::Game;
use lopper_formats::Document;
use lopper_program::SystemId;
use lopper_pruning::{Algebra, Calculus, Verdict};
use lopper_source::wording::quote;

pub use self::args::Verify;
use self::results::Results;
use super::replay::announce;
use crate::failure::{Failure, Outcome};
use crate::job::Job;

pub fn verify(job: &Job<'_>, args: &Verify) -> Outcome {
    let (calculus, laws) = (calculus(job.document)?, args.laws.chosen()?);
    let systems = systems(job, args, &calculus, laws.is_some())?;
    job.perform(|report| {
        if laws.is_none() {
            announce(job)?;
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
        Ok(verdict.into())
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
    let lopper_language::Calculus { plus, times, zero, one, succ, turn, .. } = it;
    Ok(Calculus {
        algebra: Algebra { value, plus, times, zero, one, valid: it.valid(), payoffs: Vec::new() },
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
