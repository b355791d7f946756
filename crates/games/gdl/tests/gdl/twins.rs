//! Plays two reasoners side by side.

use lopper_gdl::{Reasoner, State};
use lopper_play::{Game, Move, Role};

/// All that a reasoner says of a state, with each role's moves.
fn survey(game: &mut Reasoner, state: &State) -> (Vec<String>, Vec<Vec<Move>>) {
    let is_terminal = game.is_terminal(state).unwrap();
    let mut said = vec![game.state_name(state), format!("terminal: {is_terminal}")];
    let mut choices = Vec::new();
    for role in (0..game.roles().len()).map(Role) {
        let mut moves = Vec::new();
        said.push(format!("{:?}", game.legal_moves(state, role, &mut moves)));
        said.extend(moves.iter().map(|&it| game.move_name(state, role, it).unwrap()));
        said.push(format!("{:?}", game.goal(state, role)));
        choices.push(if is_terminal { Vec::new() } else { moves });
    }
    (said, choices)
}

/// Compares them in each state of some seeded random plays, of at most `length` moves.
pub fn assert_agreement(a: &mut Reasoner, b: &mut Reasoner, plays: usize, length: usize) {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..plays {
        let (mut at_a, mut at_b) = (a.initial().unwrap(), b.initial().unwrap());
        for _ in 0..length {
            let ((said_a, moves_a), (said_b, moves_b)) = (survey(a, &at_a), survey(b, &at_b));
            assert_eq!(said_a, said_b);
            if moves_a.iter().any(Vec::is_empty) {
                break;
            }
            let places: Vec<usize> = moves_a.iter().map(|it| random.usize(..it.len())).collect();
            let joint = |moves: &[Vec<Move>]| -> Vec<Move> {
                moves.iter().zip(&places).map(|(moves, &place)| moves[place]).collect()
            };
            a.advance(&mut at_a, &joint(&moves_a)).unwrap();
            b.advance(&mut at_b, &joint(&moves_b)).unwrap();
        }
    }
}
