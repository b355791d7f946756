//! A rule file's first position and its payoffs, as both kinds of `solve` need them.

use lopper_game::{Fault, FaultKind, GameArena};
use lopper_heap::Term;
use lopper_program::{Expr, Query};
use lopper_rewrite::{Engine, Stopped};
use lopper_search::Arena;
use lopper_syntax::{Document, Format, GameNames};

use crate::failure::Failure;
use crate::job::Job;

/// A sample of payoffs comes from this many random plays, which may make this many calls in all.
const PLAYS: usize = 6;
const SAMPLE_CALLS: u64 = 5000;
/// How much of a game is checked before it is pruned.
const OPENING_POSITIONS: usize = 1000;
const OPENING_CALLS: u64 = 20_000;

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
    names.calculus.is_some_and(|calculus| calculus.valid.is_some())
}

/// Checks every payoff of a JSON tree, since a search may skip the one that makes it unsound.
pub fn check_tree(job: &Job<'_>, names: &GameNames) -> Result<(), Failure> {
    let is_checked = has_carrier(names) && job.document.format() == Format::JsonTree;
    let Some(start) = names.start.filter(|_| is_checked) else { return Ok(()) };
    let engine = job.spare_engine(None);
    let root = engine.call_function(start, &[]).map_err(|it| job.stopped(it))?;
    let found = first_invalid(&engine, names, root, usize::MAX).map_err(|it| job.stopped(it))?;
    found.map_or(Ok(()), |(position, value)| Err(invalid(job, &position, &value, "payoff")))
}

/// Checks as many payoffs of any other game as a few calls reach: all of a small one's.
pub fn check_opening(job: &Job<'_>, names: &GameNames, root: &Term) -> Result<(), Failure> {
    if !has_carrier(names) || job.document.format() == Format::JsonTree {
        return Ok(());
    }
    let engine = job.spare_engine(Some(OPENING_CALLS));
    // A limit of the whole run stops the search too, which then reports it.
    let found = first_invalid(&engine, names, root.clone(), OPENING_POSITIONS).unwrap_or_default();
    found.map_or(Ok(()), |(position, value)| Err(invalid(job, &position, &value, "payoff")))
}

/// The first leaf whose payoff is not valid, with that payoff, among the first `most` positions.
fn first_invalid(
    engine: &Engine<'_>,
    names: &GameNames,
    root: Term,
    most: usize,
) -> Result<Option<(Term, Term)>, Stopped> {
    let Some(mut arena) = GameArena::new(engine, names) else { return Ok(None) };
    let (mut pending, mut moves) = (vec![root], Vec::new());
    for _ in 0..most {
        let Some(position) = pending.pop() else { break };
        let checked = arena.poll().and_then(|()| arena.expand(&position, &mut moves));
        match checked.map_err(Fault::into_kind) {
            Err(FaultKind::Stopped(stopped)) => return Err(stopped),
            Err(FaultKind::Invalid { value, .. }) => return Ok(Some((position, value))),
            // What is stuck matters only if the search comes to it.
            _ => pending.extend(moves.drain(..).rev()),
        }
    }
    Ok(None)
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
