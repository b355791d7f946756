//! What kind of game a sheet describes, as far as random play shows.

use lopper_play::{Choices, Game, Goal, Role};

use crate::fault::Fault;
use crate::reasoner::Reasoner;
use crate::state::State;

/// The most plays that are tried.
const PLAYS: usize = 200;
/// The most moves in all of them, for a ground reasoner and for a direct one.
const MOVES: (usize, usize) = (10_000, 1_000);

/// Whether what a role can secure is also the value of the game, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// There is one role.
    Puzzle,
    /// There are two, who took turns and shared a constant sum in each play that was tried.
    Duel,
    /// Two roles had a choice in one state.
    Simultaneous,
    /// The goals of two roles came to different sums in two plays.
    GeneralSum,
    /// There are more than two.
    ManyRoles,
}

impl Kind {
    /// The kind of the game that starts from `root`. The plays are the same in each run.
    pub fn of(game: &mut Reasoner, root: &State) -> Result<Self, Fault> {
        match game.roles().len() {
            1 => return Ok(Self::Puzzle),
            2 => {}
            _ => return Ok(Self::ManyRoles),
        }
        let moves_left = if game.is_ground() { MOVES.0 } else { MOVES.1 };
        let mut sample =
            Sample { game, random: fastrand::Rng::with_seed(0), moves_left, sum: None };
        for _ in 0..PLAYS {
            match sample.play(root.clone()) {
                // A search reports a flaw if the value depends on it.
                Ok(Self::Duel) | Err(Fault::Rules(_)) => {}
                decided => return decided,
            }
        }
        Ok(Self::Duel)
    }
}

struct Sample<'a> {
    game: &'a mut Reasoner,
    random: fastrand::Rng,
    moves_left: usize,
    /// The sum of the goals in the plays so far.
    sum: Option<Goal>,
}

impl Sample<'_> {
    fn play(&mut self, mut state: State) -> Result<Kind, Fault> {
        let mut choices = Choices::default();
        while !self.game.is_terminal(&state)? {
            let Some(left) = self.moves_left.checked_sub(1) else { return Ok(Kind::Duel) };
            self.moves_left = left;
            choices.fill(self.game, &state)?;
            if choices.each().all(|moves| moves.len() > 1) {
                return Ok(Kind::Simultaneous);
            }
            let pick = |role| choices.of(role)[self.random.usize(..choices.of(role).len())];
            let joint = [Role(0), Role(1)].map(pick);
            self.game.advance(&mut state, &joint)?;
        }
        let sum = self.game.goal(&state, Role(0))?.saturating_add(self.game.goal(&state, Role(1))?);
        Ok(if *self.sum.get_or_insert(sum) == sum { Kind::Duel } else { Kind::GeneralSum })
    }
}
