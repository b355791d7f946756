//! A game of a rule file or a JSON tree, for direct search.

use std::sync::Mutex;

use lopper_heap::Term;
use lopper_language::{Calculus, GameNames};
use lopper_limits::{Budget, Interrupt, Limits, with_deep_stack};
use lopper_program::Query;
use lopper_pruning::{Op, Verdict};
use lopper_rewrite::{Engine, stuck_call};
use lopper_search::{Error, Options, Searcher, Turn};
use lopper_solve::{Fault, FaultKind, GameAlgebra, GameArena};
use lopper_source::Format;
use serde_json::Value;

use super::args::{Direct, Search, Solve};
use super::game::{Game, HelperOf, Ruling, SearcherOf};
use super::soundness::Laws;
use super::{direct, payoffs};
use crate::console::error_text;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::Report;

pub fn solve(job: &Job<'_>, args: &Solve) -> Outcome {
    let names = job.document.game()?;
    let Some(calculus) = names.calculus.filter(|it| it.players.is_some()) else {
        return Err(Failure::Usage(
            "this game's calculus cannot be searched directly".into(),
            vec![
                "note: that takes `Sum`, `Prod`, `P`, `O`, `turn`, `succ`, `plus` and `times`, as in `calculus`".into(),
                "help: execute its rules with --system".into(),
            ],
        ));
    };
    let query = payoffs::root(job.document, &names, args.from.as_deref())?;
    job.perform(|report| {
        payoffs::check_tree(job, &names)?;
        let root = job.engine.normalise(&query).map_err(|stopped| job.stopped(stopped))?;
        let prunes = args.direct.search != Some(Search::Exhaustive);
        let laws = prunes.then(|| Laws::of(job, args, (&names, &calculus), &root)).transpose()?;
        let is_usable = |op: Op| {
            let is_defined = op.select(calculus.zero, calculus.one).is_some();
            is_defined && laws.as_ref().is_some_and(|laws| is_neutral(job, &args.direct, laws, op))
        };
        let recipe = Recipe {
            names,
            calculus: calculus.with_neutrals(Op::BOTH.map(is_usable)),
            commutes: Op::BOTH
                .map(|op| laws.as_ref().is_some_and(|laws| laws.commutes(op, args.direct.search))),
            root: &query,
            is_tree: job.document.format() == Format::JsonTree,
        };
        let estimates = args.direct.estimates();
        let (dismissal, visited) = Default::default();
        direct::search(
            job,
            &args.direct,
            &Rules { job, recipe, root, laws, estimates, dismissal, visited },
            report,
        )
    })
}

/// Whether a search may start from the neutral element of `op`. A search that the user has
/// named gets the benefit of the doubt.
fn is_neutral(job: &Job<'_>, flags: &Direct, laws: &Laws<'_>, op: Op) -> bool {
    match laws.neutrality(op) {
        Verdict::Refuted => {
            let (constant, operation) = (op.neutral_name(), op.name());
            job.console.message(&format!(
                "warning: `{constant}()` is not neutral for `{operation}`, so the search does without it\n  \
                 = help: if no game has the values for which it fails, rule them out with `valid`\n"
            ));
            false
        }
        Verdict::Unknown | Verdict::Tested => flags.search.is_some(),
        Verdict::Proved => true,
    }
}

/// What any thread needs to set the game up in an engine of its own.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    names: GameNames,
    calculus: Calculus,
    /// For P and for O.
    commutes: [bool; 2],
    root: &'a Query,
    is_tree: bool,
}

impl Recipe<'_> {
    fn set_up<'e, 'p>(
        &self,
        engine: &'e Engine<'p>,
    ) -> Result<(GameArena<'e, 'p>, GameAlgebra<'e, 'p>), Fault> {
        let mut arena = GameArena::new(engine, &self.names).expect("the calculus has every part");
        if self.is_tree {
            arena.record_leaves();
        }
        let algebra = GameAlgebra::new(engine, &self.calculus)?;
        Ok((
            arena,
            algebra.commuting(Turn::P, self.commutes[0]).commuting(Turn::O, self.commutes[1]),
        ))
    }
}

struct Rules<'a, 'p> {
    job: &'a Job<'p>,
    recipe: Recipe<'a>,
    root: Term,
    /// `None` if the search is exhaustive, and so needs none.
    laws: Option<Laws<'p>>,
    /// Whether the flags ask for the values of positions that are no leaves.
    estimates: bool,
    /// Stops the helpers' engines, which may be deep in a call that nobody needs any more.
    dismissal: Interrupt,
    /// The leaves of a JSON tree that helpers have read.
    visited: Mutex<Vec<i64>>,
}

impl Rules<'_, '_> {
    fn cycle(&self, position: &Term, report: &mut Report) -> Outcome {
        let brief = self.job.document.printer().brief(position);
        let cause = format!("the game has no value: {brief} can be reached from itself");
        let cure = "help: count the moves in the position, or limit them with --depth";
        self.job.console.message(&error_text(&cause, [cure.into()]));
        report.insert("cycle".into(), self.show_if_wanted(position)?);
        Ok(Status::Refuted)
    }

    fn stuck(&self, call: &Term, report: &mut Report) -> Outcome {
        let brief = self.job.document.printer().brief(call);
        let cause = format!("the game has no value: it is stuck on {brief}");
        let stands_in = self.estimates
            && !self.has_heuristic()
            && call.symbol() == Some(self.recipe.names.payoff);
        let cure =
            "help: define `fun heuristic(Position) -> Value`, for which `payoff` is standing in";
        self.job.console.message(&error_text(&cause, stands_in.then(|| cure.into())));
        report.insert("stuck".into(), self.show_if_wanted(call)?);
        Ok(Status::Refuted)
    }

    /// A whole term may be huge, and only the JSON report has it.
    fn show_if_wanted(&self, term: &Term) -> Result<Value, Failure> {
        if self.job.settings.json { self.job.text(term) } else { Ok(Value::Null) }
    }
}

impl<'a, 'p> Game for Rules<'a, 'p> {
    type Arena = GameArena<'a, 'p>;
    type Algebra = GameAlgebra<'a, 'p>;

    fn root(&self) -> &Term {
        &self.root
    }

    fn searcher(&self, options: Options) -> Result<SearcherOf<Self>, Error<Term, Fault>> {
        let (arena, algebra) = self.recipe.set_up(&self.job.engine)?;
        Ok(Searcher::new(arena, algebra, options))
    }

    fn helper(&self) -> impl Fn(HelperOf<Self>) + Sync {
        let (recipe, visited, engine) = (self.recipe, &self.visited, &self.job.engine);
        let (program, options) = (engine.program(), self.job.settings.evaluation());
        // The first thread watches the clock and Ctrl-C, and dismisses the others.
        self.dismissal.clear();
        let interrupt = self.dismissal.clone();
        let limits = Limits { interrupt, timeout: None, ..engine.budget().limits().clone() };
        move |helper| {
            with_deep_stack(limits.max_memory, || {
                let engine = Engine::new(program, options, Budget::start(limits.clone()));
                let ready = recipe.set_up(&engine).ok().zip(engine.normalise(recipe.root).ok());
                if let Some(((arena, algebra), root)) = ready {
                    let read =
                        payoffs::numbers(helper.assist(arena, algebra, root).recorded_leaves());
                    visited.lock().expect("a panic ends the command").extend(read);
                }
            });
        }
    }

    fn dismiss_helpers(&self) {
        self.dismissal.raise();
    }

    fn strongest(&self) -> (Search, String) {
        self.laws.as_ref().expect("the laws are known unless a search is named").strongest()
    }

    fn ruling(&self, search: Search, is_plain: bool) -> Ruling {
        self.laws.as_ref().map_or(Ruling::Sound, |laws| laws.ruling(search, is_plain))
    }

    fn has_heuristic(&self) -> bool {
        self.recipe.calculus.heuristic.is_some()
    }

    fn may_transpose(&self) -> bool {
        !self.recipe.is_tree
    }

    fn may_blame_guess(&self, error: &Error<Term, Fault>) -> bool {
        matches!(error, Error::Game(fault) if !fault.is_limit())
    }

    fn check_value(&self, value: &Term) -> Result<(), Error<Term, Fault>> {
        let call = stuck_call(self.job.engine.program().signature(), value);
        call.map_or(Ok(()), |call| Err(Error::Game(FaultKind::Stuck(call).into())))
    }

    fn show_value(&self, value: &Term) -> Result<Value, Failure> {
        self.job.text(value)
    }

    /// A position of a JSON tree is a whole subtree, so its place says more.
    fn show_move(&self, index: usize, step: &Term) -> Result<Value, Failure> {
        if self.recipe.is_tree { Ok(index.into()) } else { self.job.text(step) }
    }

    fn visited(&self, arena: &Self::Arena) -> Option<Vec<i64>> {
        let helped = self.visited.lock().expect("a panic ends the command");
        let own = payoffs::numbers(arena.recorded_leaves());
        self.recipe.is_tree.then(|| [&own[..], &helped].concat())
    }

    fn fail(&self, error: Error<Term, Fault>, report: &mut Report) -> Outcome {
        let fault = match error {
            Error::Game(fault) => fault.into_kind(),
            Error::Cycle(position) => return self.cycle(&position, report),
            _ => unreachable!("a search has no other errors"),
        };
        match fault {
            FaultKind::Stopped(stopped) => Err(self.job.stopped(stopped)),
            FaultKind::Stuck(call) => self.stuck(&call, report),
            FaultKind::Invalid { position, value, is_estimate } => {
                let source =
                    if is_estimate && self.has_heuristic() { "heuristic" } else { "payoff" };
                Err(payoffs::invalid(self.job, &position, &value, source))
            }
        }
    }
}
