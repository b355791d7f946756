//! Solving by direct search: the refusals, the run and its report.

use lopper_search::{ChoiceIn, ErrorIn, Solution};

use super::args::Direct;
use super::game::{Abort, Game, Ruling, SearcherOf, ValueOf};
use super::plan::{Plan, shared};
use super::{compare, moves};
use crate::console::error_text;
use crate::failure::{Outcome, Status};
use crate::job::Job;
use crate::report::Report;

/// Solves a game as the flags say. This is the body of a [`Job::perform`].
pub fn search<G: Game>(job: &Job<'_>, flags: &Direct, game: &G, report: &mut Report) -> Outcome {
    let done = match flags.search {
        _ if flags.compare => match compare::compare(job, flags, game, report) {
            Ok(status) => return Ok(status),
            Err(abort) => Err(abort),
        },
        Some(search) => {
            let plan = Plan::named(job, flags, search);
            if !admit(job, flags, game, &plan, report) {
                return Ok(Status::Refuted);
            }
            Run { job, flags, game, plan, reason: None }.perform(report)
        }
        None => {
            let (plan, reason) = Plan::strongest(job, flags, game);
            Run { job, flags, game, plan, reason: Some(reason) }.perform(report)
        }
    };
    match done {
        Ok(()) => Ok(Status::Done),
        Err(Abort::Search(error)) => game.fail(error, report),
        Err(Abort::Command(failure)) => Err(failure),
    }
}

/// Whether a search that the user has named may run. If not, or only at a risk, it says why.
fn admit(
    job: &Job<'_>,
    flags: &Direct,
    game: &impl Game,
    plan: &Plan,
    report: &mut Report,
) -> bool {
    let name = plan.search.name();
    let warn = |doubt: &str, note: String| {
        job.console.message(&format!("warning: {name} {doubt}\n  = note: {note}\n"));
        true
    };
    match game.ruling(plan.search, plan.is_plain(flags)) {
        Ruling::Sound => true,
        Ruling::Unknown(cause) => warn("is not known to be sound for this algebra", cause),
        Ruling::Refuted(counterexample) if flags.force => {
            warn("is unsound for this algebra, so the value may be wrong", counterexample)
        }
        Ruling::Refuted(counterexample) => {
            let cure = format!(
                "help: without --search, {} is used; --force runs {name} all the same",
                game.strongest().0.name()
            );
            let notes = [format!("note: {counterexample}"), cure];
            job.console.message(&error_text(&format!("{name} is unsound for this algebra"), notes));
            report.insert("verdict".into(), "refuted".into());
            report.insert("counterexample".into(), counterexample.into());
            false
        }
    }
}

struct Run<'a, 'p, G> {
    job: &'a Job<'p>,
    flags: &'a Direct,
    game: &'a G,
    plan: Plan,
    /// Why the plan was chosen, unless the user chose it.
    reason: Option<String>,
}

/// The last round that iterative deepening has finished.
struct Round<G: Game> {
    solution: Solution<ValueOf<G>>,
    line: Vec<ChoiceIn<G::Arena>>,
}

impl<G: Game> Run<'_, '_, G> {
    fn perform(&self, report: &mut Report) -> Result<(), Abort<G>> {
        let Self { job, flags, game, .. } = *self;
        let mut searcher = self.plan.searcher(flags, game).map_err(Abort::Search)?;
        let mut last = None;
        let outcome = shared(flags, game, &mut searcher, |it| self.solve(it, &mut last));
        if self.plan.deepens
            && !flags.deepen
            && outcome.as_ref().is_err_and(|it| game.may_blame_guess(it))
        {
            // Nobody has asked for estimates, so a bad one must not cost the value.
            let (plan, reason) = (Plan { deepens: false, ..self.plan }, self.reason.clone());
            return Run { job, flags, game, plan, reason }.perform(report);
        }
        match (&outcome, &last) {
            (Ok(solution), _) => self.state_solution(solution, report)?,
            (Err(_), Some(round)) => self.state_solution(&round.solution, report)?,
            (Err(_), None) if job.settings.json => {}
            (Err(_), None) => return outcome.map(drop).map_err(Abort::Search),
        }
        self.state_work(&searcher, report)?;
        if let Some(round) = last.as_ref().filter(|_| flags.line) {
            moves::state_line(job, game, &round.line, report)?;
        }
        let solution = outcome.map_err(Abort::Search)?;
        if flags.line && last.is_none() {
            let line = searcher.best_line(game.root()).map_err(Abort::Search)?;
            moves::state_line(job, game, &line, report)?;
        }
        if flags.strategy {
            let is_limited = flags.depth.is_some();
            moves::state_strategy(job, game, &mut searcher, (&solution.value, is_limited), report)?;
        }
        Ok(())
    }

    fn solve(
        &self,
        searcher: &mut SearcherOf<G>,
        last: &mut Option<Round<G>>,
    ) -> Result<Solution<ValueOf<G>>, ErrorIn<G::Arena>> {
        let root = self.game.root();
        if !self.plan.deepens {
            let solution = searcher.solve(root)?;
            return self.game.check_value(&solution.value).map(|()| solution);
        }
        searcher.deepen(root, |searcher, solution| {
            self.game.check_value(&solution.value)?;
            // Once a limit has been reached it is too late to ask.
            let line = if self.flags.line { searcher.best_line(root)? } else { Vec::new() };
            *last = Some(Round { solution: solution.clone(), line });
            Ok(())
        })
    }

    /// What rests on the heuristic is the `value` only at the depth that the user asked for.
    fn state_solution(
        &self,
        found: &Solution<ValueOf<G>>,
        report: &mut Report,
    ) -> Result<(), Abort<G>> {
        let is_final = found.horizon.is_none() || found.horizon == self.flags.depth;
        let key = if is_final { "value" } else { "estimate" };
        self.job.state(report, key, self.game.show_value(&found.value)?)?;
        if let Some(depth) = found.horizon {
            self.job.state(report, "depth", depth)?;
        }
        Ok(())
    }

    fn state_work(&self, searcher: &SearcherOf<G>, report: &mut Report) -> std::io::Result<()> {
        let (job, stats) = (self.job, searcher.stats());
        job.state(report, "leaves", stats.leaves)?;
        if let Some(visited) = self.game.visited(searcher.arena()) {
            job.state(report, "visited", visited)?;
        }
        job.state(report, "positions", stats.positions)?;
        if stats.estimates > 0 {
            job.state(report, "estimates", stats.estimates)?;
        }
        if self.plan.table > 0 {
            job.state(report, "hits", stats.hits)?;
        }
        if job.settings.json {
            job.state(report, "search", self.plan.search.name())?;
            job.state(report, "table", self.plan.table)?;
        } else if self.reason.is_some() {
            job.state(report, "search", self.plan.describe())?;
        }
        self.reason.iter().try_for_each(|reason| job.state(report, "reason", reason.as_str()))
    }
}
