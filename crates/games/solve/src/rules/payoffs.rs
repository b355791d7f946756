//! Whether a rule file's payoffs are valid, as both kinds of evaluation need to know.

use lopper_heap::Term;
use lopper_language::{Calculus, GameNames};
use lopper_pruning::Payoffs;
use lopper_rewrite::{Engine, Stopped};
use lopper_search::Arena;
use lopper_signature::as_bool;
use lopper_source::Diagnostic;

use super::arena::GameArena;
use super::fault::{Fault, FaultKind};
use crate::reason::{Gap, Validity};
use crate::{Direct, Error, Setting};

/// A sample of payoffs comes from this many random plays, which may make this many calls in all.
const PLAYS: usize = 6;
const SAMPLE_CALLS: u64 = 5000;
/// How much of a game is looked through, where nothing is proved of its payoffs.
const OPENING_POSITIONS: usize = 1000;
const OPENING_CALLS: u64 = 20_000;
const INVARIANT_CALLS: u64 = 1_000_000;

/// The numbers of leaves of a JSON tree.
pub fn numbers(leaves: &[Term]) -> Vec<i64> {
    let number = |leaf: &Term| leaf.args().next().filter(|_| !leaf.is_opaque())?.as_small_int();
    leaves.iter().filter_map(number).collect()
}

/// The error for a value outside the algebra's carrier. `source` is the function that gave it.
pub fn invalid(setting: Setting<'_, '_>, position: &Term, value: &Term, source: &str) -> Error {
    let printer = setting.document.printer();
    let place = match numbers(std::slice::from_ref(position))[..] {
        [number] if setting.is_tree() => {
            format!("{}, leaf {number} counting from 0,", printer.brief(position))
        }
        _ => printer.brief(position),
    };
    let value = printer.brief(value);
    Diagnostic::error(format!("the {source} of {place} is {value}, which is outside the algebra"))
        .note(format!("valid({value}) is false, and the algebra's laws hold only where it is true"))
        .help("change the game, or give it an algebra that has this value with --algebra")
        .into()
}

fn has_carrier(names: &GameNames) -> bool {
    names.calculus.is_some_and(|calculus| !calculus.valid().is_empty())
}

/// Checks every payoff of a JSON tree, since a search may skip the one that makes it unsound.
pub fn check_tree(setting: Setting<'_, '_>, names: &GameNames) -> Result<(), Error> {
    let is_checked = has_carrier(names) && setting.is_tree();
    let Some(start) = names.start.filter(|_| is_checked) else { return Ok(()) };
    let engine = setting.engine.spare(None);
    let root = engine.call_function(start, &[])?;
    match walk(&engine, names, root, usize::MAX)? {
        Walk::Invalid { position, value } => Err(invalid(setting, &position, &value, "payoff")),
        Walk::Whole | Walk::Unfinished => Ok(()),
    }
}

/// Shows that no value that a search from `root` may skip is invalid, or fails on one that is.
/// Under a depth limit, those are estimates too.
pub fn validity(
    setting: Setting<'_, '_>,
    request: Direct<'_>,
    (names, calculus): (&GameNames, &Calculus),
    root: &Term,
) -> Result<Validity, Error> {
    let is_limited = request.depth.is_some();
    let is_whole_tree = setting.is_tree() && request.from.is_none();
    if !has_carrier(names) {
        return Ok(Validity::Unasked);
    } else if is_whole_tree && !(is_limited && calculus.heuristic.is_some()) {
        return Ok(Validity::Checked);
    }
    let engine = setting.engine.spare(Some(OPENING_CALLS));
    let holds_at_first = |&invariant: &_| {
        let verdict = setting
            .engine
            .spare(Some(INVARIANT_CALLS))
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
    if let Some(warrant) = payoffs.are_valid(engine.program(), setting.budget()) {
        return Ok(Validity::Proved(warrant));
    }
    // A limit of the whole run stops the search too, which then reports it.
    let most = if is_limited { 0 } else { OPENING_POSITIONS };
    match walk(&engine, names, root.clone(), most).unwrap_or(Walk::Unfinished) {
        Walk::Invalid { position, value } => Err(invalid(setting, &position, &value, "payoff")),
        Walk::Whole => Ok(Validity::Checked),
        Walk::Unfinished => Ok(Validity::Open(match (calculus.invariant, payoffs.invariant) {
            (None, _) => Gap::NoInvariant,
            (_, None) => Gap::FalseAtFirst,
            _ => Gap::NotKept,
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
pub fn sample(setting: Setting<'_, '_>, names: &GameNames, root: &Term) -> Vec<Term> {
    let engine = setting.engine.spare(Some(SAMPLE_CALLS));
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
