//! GDL rule sheets, and a few moves by both reasoners.

#![no_main]

use std::sync::Arc;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_fuzz::{budget, decode, explained, mutate, render};
use lopper_gdl::{Fault, Reasoner, Sheet};
use lopper_play::{Game, Role};

const MOVES: usize = 4;

fn check(bytes: &[u8]) -> Option<()> {
    let sheet = Arc::new(explained(Sheet::read(&decode("kif", bytes)?))?);
    for warning in sheet.warnings() {
        render(&warning.clone().into());
    }
    let mut direct = unless_stopped(Reasoner::direct(&sheet, &budget()))?.ok()?;
    let expected = play(&mut direct)?;
    let mut fastest = unless_stopped(Reasoner::new(&sheet, &budget()))?.unwrap();
    if fastest.is_ground() {
        assert_eq!(play(&mut fastest)?, expected, "the reasoners disagree");
    }
    Some(())
}

/// All that a reasoner says in one play.
fn play(game: &mut Reasoner) -> Option<Vec<String>> {
    let (mut state, mut said) = (game.initial().unwrap(), Vec::new());
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..MOVES {
        let (name, is_terminal) = (game.state_name(&state), game.is_terminal(&state).ok()?);
        assert!(game.read_state(&name).is_ok_and(|it| it == state), "{name} does not read back");
        game.board(&state);
        said.push(format!("{name}, terminal: {is_terminal}"));
        let mut joint = Vec::new();
        for role in (0..game.roles().len()).map(Role) {
            let mut moves = Vec::new();
            let legal = unless_stopped(game.legal_moves(&state, role, &mut moves))?;
            said.push(format!("{legal:?}, {:?}", unless_stopped(game.goal(&state, role))?));
            said.extend(moves.iter().map(|&it| game.move_name(&state, role, it).unwrap()));
            joint.extend(random.choice(moves));
        }
        if is_terminal || joint.len() < game.roles().len() {
            break;
        }
        game.advance(&mut state, &joint).ok()?;
    }
    Some(said)
}

/// The value or the message for a flaw, unless a limit was reached.
fn unless_stopped<T>(result: Result<T, Fault>) -> Option<Result<T, String>> {
    match result {
        Ok(value) => Some(Ok(value)),
        Err(Fault::Rules(flaw)) => {
            Some(Err(lopper_source::Diagnostics::from(flaw.diagnostic()).to_string()))
        }
        Err(Fault::Limit(_)) => None,
    }
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
