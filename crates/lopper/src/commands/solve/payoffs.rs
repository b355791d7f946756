//! A rule file's first position and its payoffs, as both kinds of `solve` need them.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::{Calculus, GameNames};
use lopper_program::{Expr, Query};
use lopper_pruning::{Payoffs, Warrant};
use lopper_rewrite::{Engine, Stopped};
use lopper_search::Arena;
use lopper_signature::as_bool;
use lopper_solve::{Fault, FaultKind, GameArena};
use lopper_source::Format;

use super::args::Solve;
use crate::failure::Failure;
use crate::job::Job;

/// A sample of payoffs comes from this many random plays, which may make this many calls in all.
const PLAYS: usize = 6;
const SAMPLE_CALLS: u64 = 5000;
/// How much of a game is looked through, where nothing is proved of its payoffs.
const OPENING_POSITIONS: usize = 1000;
const OPENING_CALLS: u64 = 20_000;
const INVARIANT_CALLS: u64 = 1_000_000;

/// The position that `from` gives, or else `start()`.
pub fn root(document: &Document, names: &GameNames, from: Option<&str>) -> Result<Query, Failure> {
    let ty = &document.program().signature()[names.pos].params[0];
    match (from, names.start) {
        (Some(position), _) => Ok(document.query("--from", position, Some(ty))?),
        (None, Some(start)) => {
            Ok(Query { expr: Expr::App(start, [].into()), variables: 0, ty: ty.clone() })
        }
        (None, None) => {
            let cure = "help: define `fun start() -> Position`, or give a position with --from";
            Err(Failure::Usage("the game has no first position".into(), vec![cure.into()]))
        }
    }
}

/// The numbers of leaves of a JSON tree.
pub fn numbers(leaves: &[Term]) -> Vec<i64> {
    let number = |leaf: &Term| leaf.args().next().filter(|_| !leaf.is_opaque())?.as_small_int();
    leaves.iter().filter_map(number).collect()
}

/// The error for a value outside the algebra's carrier. `source` is the function that gave it.
pub fn invalid(job: &Job<'_>, position: &Term, value: &Term, source: &str) -> Failure {
    let printer = job.document.printer();
    let place = match numbers(std::slice::from_ref(position))[..] {
        [number] if job.document.format() == Format::JsonTree => {
            format!("{}, leaf {number} counting from 0,", printer.brief(position))
        }
        _ => printer.brief(position),
    };
    let value = printer.brief(value);
    Failure::Usage(
        format!("the {source} of {place} is {value}, which is outside the algebra"),
        vec![
            format!(
                "note: valid({value}) is false, and the algebra's laws hold only where it is true"
            ),
            "help: change the game, or give it an algebra that has this value with --algebra"
                .into(),
        ],
    )
}

fn has_carrier(names: &GameNames) -> bool {
    names.calculus.is_some_and(|calculus| !calculus.valid().is_empty())
}

/// Checks every payoff of a JSON tree, since a search may skip the one that makes it unsound.
pub fn check_tree(job: &Job<'_>, names: &GameNames) -> Result<(), Failure> {
    let is_checked = has_carrier(names) && job.document.format() == Format::JsonTree;
    let Some(start) = names.start.filter(|_| is_checked) else { return Ok(()) };
    let engine = job.spare_engine(None);
    let root = engine.call_function(start, &[]).map_err(|it| job.stopped(it))?;
    match walk(&engine, names, root, usize::MAX).map_err(|it| job.stopped(it))? {
        Walk::Invalid { position, value } => Err(invalid(job, &position, &value, "payoff")),
        Walk::Whole | Walk::Unfinished => Ok(()),
    }
}

/// What is known of the payoffs that a search may skip.
pub enum Validity {
    /// There is no `valid`.
    Unasked,
    /// Each has been read.
    Checked,
    Proved(Warrant),
    /// Why it is not known that they are valid.
    Open(&'static str),
}

/// Shows that no value that a search from `root` may skip is invalid, or fails on one that is.
/// Under `--depth`, those are estimates too.
pub fn validity(
    job: &Job<'_>,
    args: &Solve,
    (names, calculus): (&GameNames, &Calculus),
    root: &Term,
) -> Result<Validity, Failure> {
    let is_limited = args.direct.depth.is_some();
    let is_whole_tree = job.document.format() == Format::JsonTree && args.from.is_none();
    if !has_carrier(names) {
        return Ok(Validity::Unasked);
    } else if is_whole_tree && !(is_limited && calculus.heuristic.is_some()) {
        return Ok(Validity::Checked);
    }
    let engine = job.spare_engine(Some(OPENING_CALLS));
    let holds_at_first = |&invariant: &_| {
        let verdict = job
            .spare_engine(Some(INVARIANT_CALLS))
            .call_function(invariant, std::slice::from_ref(root));
        verdict.is_ok_and(|it| as_bool(&it) == Some(true))
    };
    let payoffs = Payoffs {
        position: &engine.program().signature()[names.pos].params[0],
        root,
        succ: calculus.succ,
        payoff: names.payoff,
        estimate: is_limited.then(|| calculus.heuristic.unwrap_or(names.payoff)),
        valid: &calculus.valid(),
        invariant: calculus.invariant.filter(holds_at_first),
    };
    if let Some(warrant) = payoffs.are_valid(engine.program(), job.engine.budget()) {
        return Ok(Validity::Proved(warrant));
    }
    // A limit of the whole run stops the search too, which then reports it.
    let most = if is_limited { 0 } else { OPENING_POSITIONS };
    match walk(&engine, names, root.clone(), most).unwrap_or(Walk::Unfinished) {
        Walk::Invalid { position, value } => Err(invalid(job, &position, &value, "payoff")),
        Walk::Whole => Ok(Validity::Checked),
        Walk::Unfinished => Ok(Validity::Open(match (calculus.invariant, payoffs.invariant) {
            (None, _) => "the game has no `invariant` to prove it from",
            (_, None) => "`invariant` is not true of the first position",
            _ => "it is not proved that moves keep `invariant`, and that this implies it",
        })),
    }
}

/// How a look through the positions of a game ends.
enum Walk {
    Invalid { position: Term, value: Term },
    Whole,
    Unfinished,
}

/// Reads the payoffs among the first `most` positions.
fn walk(engine: &Engine<'_>, names: &GameNames, root: Term, most: usize) -> Result<Walk, Stopped> {
    let Some(mut arena) = GameArena::new(engine, names) else { return Ok(Walk::Unfinished) };
    let (mut pending, mut moves, mut end) = (vec![root], Vec::new(), Walk::Whole);
    for _ in 0..most {
        let Some(position) = pending.pop() else { return Ok(end) };
        let checked = arena.poll().and_then(|()| arena.expand(&position, &mut moves));
        match checked.map_err(Fault::into_kind) {
            Err(FaultKind::Stopped(stopped)) => return Err(stopped),
            Err(FaultKind::Invalid { value, .. }) => return Ok(Walk::Invalid { position, value }),
            // A search that skipped this would give a value to a game that has none.
            Err(FaultKind::Stuck(_)) => end = Walk::Unfinished,
            Ok(_) => {}
        }
        pending.extend(moves.drain(..).rev());
    }
    Ok(Walk::Unfinished)
}

/// Some payoffs of the game, so that the algebra's laws are tested on values like its own.
pub fn sample(job: &Job<'_>, names: &GameNames, root: &Term) -> Vec<Term> {
    let engine = job.spare_engine(Some(SAMPLE_CALLS));
    let Some(mut arena) = GameArena::new(&engine, names) else { return Vec::new() };
    let mut random = fastrand::Rng::with_seed(0);
    let mut play = || {
        let (mut position, mut moves) = (root.clone(), Vec::new());
        loop {
            // Compiled code that calls no other function never looks at the limits itself.
            arena.poll().ok()?;
            arena.moves(&position, &mut moves).ok()?;
            match random.choice(moves.drain(..)) {
                Some(next) => position = next,
                None => return arena.payoff(&position).ok(),
            }
        }
    };
    (0..PLAYS).filter_map(|_| play()).collect()
}
