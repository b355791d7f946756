//! The game of a GDL rule sheet, for direct search.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use lopper_gdl::{Fault, Kind, Reasoner, Sheet, State, survey};
use lopper_heap::View;
use lopper_limits::{Budget, Interrupt, Limits};
use lopper_play::{Game as _, Goal, Goals, Role};
use lopper_search::{Error, Options, Searcher, Turn};
use lopper_source::wording::{quote, series};
use serde_json::Value;

use super::args::{Direct, Search, Solve};
use super::game::{Game, HelperOf, MoveOf, Ruling, SearcherOf};
use super::{direct, payoffs};
use crate::commands::games::sheet_for_moves;
use crate::console::error_text;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::Report;

type Security = lopper_play::Security<Reasoner>;
type Position = lopper_play::Position<State>;

const CYCLE: &str = "the game has no value: a state can be reached from itself";

pub fn solve(job: &Job<'_>, sheet: &Arc<Sheet>, args: &Solve) -> Outcome {
    job.perform(|report| {
        let budget = job.console.budget();
        let mut reasoner = Reasoner::new(sheet, budget)?;
        sheet.check_value(reasoner.roles())?;
        let role = find_role(reasoner.roles(), args.role.as_deref())?;
        let root = match &args.from {
            Some(position) => reasoner.read_state(&facts(job, position)?)?,
            None => reasoner.initial()?,
        };
        let kind = survey(&mut reasoner, &root, args.direct.depth, budget);
        // A named method runs as it is defined, with no first window.
        let range = reasoner.goal_range().filter(|_| args.direct.search.is_none());
        // The strategy that a search gives is P's.
        let side = if args.direct.strategy { Turn::P } else { Turn::O };
        let (name, facts) = (reasoner.roles()[role.0].clone(), reasoner.state_name(&root));
        let reasoner = Rc::new(RefCell::new(reasoner));
        let arena = Security::new(reasoner, role, side, budget.clone());
        let ends = range.map(|it| (arena.oriented(*it.start()), arena.oriented(*it.end())));
        let goals = Goals(ends.map(|(a, b)| (a.min(b), a.max(b))));
        let recipe = Recipe { sheet, role, side, goals, facts };
        let game =
            SheetGame { job, recipe, arena, root: root.into(), dismissal: Interrupt::default() };
        let kind = match kind {
            Ok(kind) => kind,
            Err(error) => return game.fail(error, report),
        };

        let flags = Direct { line: !args.direct.compare, ..args.direct };
        let outcome = direct::search(job, &flags, &game, report);
        if matches!(outcome, Ok(Status::Done)) {
            job.state(report, "role", name.as_str())?;
            let horizon = flags.depth.map(|_| ", if a game counts as 50 at the depth limit");
            job.state(report, "meaning", meaning(kind, &name) + horizon.unwrap_or_default())?;
        }
        outcome
    })
}

/// Refuses what [`solve`] does, for a sheet that is to be solved as a program.
pub fn admit(job: &Job<'_>, args: &Solve) -> Result<(), Failure> {
    let Some(sheet) = job.document.sheet() else { return Ok(()) };
    let examine = || {
        let budget = job.console.budget();
        let mut reasoner = Reasoner::new(sheet, budget)?;
        sheet.check_value(reasoner.roles())?;
        // From anywhere else, the program meets other states than these.
        if args.start.is_none() && args.from.is_none() && sheet_for_moves(job.document).is_some() {
            let root = reasoner.initial()?;
            survey(&mut reasoner, &root, args.direct.depth, budget).map_err(|it| match it {
                Error::Cycle(at) => {
                    Failure::NoValue(CYCLE.into(), cycle_notes(&reasoner.state_name(at.state())))
                }
                Error::Game(fault) => fault.into(),
                _ => unreachable!("a survey has no other errors"),
            })?;
        }
        Ok(())
    };
    match examine() {
        // The search will meet the same limit, and report it.
        Err(Failure::Limit(..)) => Ok(()),
        examined => examined,
    }
}

fn cycle_notes(state: &str) -> Vec<String> {
    let shown = if state.is_empty() { "empty" } else { state };
    let cure = "help: count the moves in the state, or limit them with --depth";
    vec![format!("note: the state is {shown}"), cure.into()]
}

fn find_role(roles: &[String], wanted: Option<&str>) -> Result<Role, Failure> {
    let Some(wanted) = wanted else { return Ok(Role(0)) };
    let place = roles.iter().position(|role| role.to_lowercase() == wanted.to_lowercase());
    place.map(Role).ok_or_else(|| {
        let roles = series(roles.iter().map(|role| quote(role)), "and");
        Failure::Usage(
            format!("there is no role {}", quote(wanted)),
            vec![format!("note: the sheet has {roles}")],
        )
    })
}

/// The facts of the position that `--from` gives.
fn facts(job: &Job<'_>, position: &str) -> Result<String, Failure> {
    let query = payoffs::root(job.document, &job.document.game()?, Some(position))?;
    let term = job.engine.normalise(&query).map_err(|stopped| job.stopped(stopped))?;
    match (term.symbol() == job.document.constructor("gdl.State")).then(|| term.arg(0).view()) {
        Some(View::Str(facts)) => Ok(facts.into()),
        _ => Err(Failure::Usage(
            format!("{} is not a state", job.document.printer().brief(&term)),
            vec![r#"help: list its facts, as in State("(cell 1 1 x) (control o)")"#.into()],
        )),
    }
}

fn meaning(kind: Kind, role: &str) -> String {
    let cause = match kind {
        Kind::Puzzle => return format!("the best goal that {role} can reach"),
        Kind::Duel => return format!("the goal that {role} gets under best play"),
        Kind::Unknown => "the game is too large to check for turns and a constant sum",
        Kind::Simultaneous => "the roles move at once",
        Kind::GeneralSum => "the goals have no constant sum",
        Kind::ManyRoles => "there are more than two roles",
    };
    format!(
        "a security level, since {cause}: the goal that {role} can secure, whatever the others do"
    )
}

/// What any thread needs to set the game up with a reasoner of its own.
struct Recipe<'a> {
    sheet: &'a Arc<Sheet>,
    role: Role,
    side: Turn,
    goals: Goals,
    facts: String,
}

impl Recipe<'_> {
    fn set_up(&self, budget: Budget) -> Result<(Security, Position), Fault> {
        let mut reasoner = Reasoner::new(self.sheet, &budget)?;
        let root = reasoner.read_state(&self.facts)?.into();
        Ok((Security::new(Rc::new(RefCell::new(reasoner)), self.role, self.side, budget), root))
    }
}

struct SheetGame<'a, 'p> {
    job: &'a Job<'p>,
    recipe: Recipe<'a>,
    arena: Security,
    root: Position,
    /// Stops the helpers, which may still be grounding the sheet.
    dismissal: Interrupt,
}

impl Game for SheetGame<'_, '_> {
    type Arena = Security;
    type Algebra = Goals;

    fn root(&self) -> &Position {
        &self.root
    }

    fn searcher(&self, options: Options) -> Result<SearcherOf<Self>, Error<Position, Fault>> {
        Ok(Searcher::new(self.arena.clone(), self.recipe.goals, options))
    }

    fn helper(&self) -> impl Fn(HelperOf<Self>) + Sync {
        self.dismissal.clear();
        let (recipe, interrupt) = (&self.recipe, self.dismissal.clone());
        let limits =
            Limits { interrupt, timeout: None, ..self.job.console.budget().limits().clone() };
        move |helper| {
            if let Ok((arena, root)) = recipe.set_up(Budget::start(limits.clone())) {
                helper.assist(arena, recipe.goals, root);
            }
        }
    }

    fn dismiss_helpers(&self) {
        self.dismissal.raise();
    }

    fn strongest(&self) -> (Search, String) {
        (Search::AlphaBeta, "goals are totally ordered".into())
    }

    fn ruling(&self, _: Search, _: bool) -> Ruling {
        Ruling::Sound
    }

    fn has_heuristic(&self) -> bool {
        false
    }

    fn show_value(&self, value: &Goal) -> Result<Value, Failure> {
        Ok(self.arena.oriented(*value).to_string().into())
    }

    fn show_move(&self, _: usize, step: &MoveOf<Self>) -> Result<Value, Failure> {
        Ok(self.arena.step_name(step, Reasoner::name_of).into())
    }

    fn fail(&self, error: Error<Position, Fault>, report: &mut Report) -> Outcome {
        let state = match error {
            Error::Game(fault) => return Err(fault.into()),
            Error::Cycle(position) => self.arena.position_name(&position),
            _ => unreachable!("a search has no other errors"),
        };
        self.job.console.message(&error_text(CYCLE, cycle_notes(&state)));
        report.insert("cycle".into(), state.into());
        Ok(Status::Refuted)
    }
}
