//! A game of any number of roles, who all move at once.
//!
//! This is the model of general game playing. Where players take turns, each role that waits has
//! exactly one legal move.

use std::hash::Hash;
use std::ops::RangeInclusive;

use lopper_limits::Limit;

/// A player, by its place in [`Game::roles`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role(pub usize);

/// A move of one role. Its number means something only to the game and the state that gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(pub u32);

/// What a role gets at the end. Each role wants more.
pub type Goal = i64;

/// The rules of a game. Its methods take `&mut self` so that it can keep its working memory.
pub trait Game {
    /// All that decides how play can go on. `clone_from` should reuse the memory of its target.
    type State: Clone + Eq + Hash;
    /// A fault in the rules, or a limit that was reached.
    type Error: From<Limit>;

    /// The names of the roles. There is at least one.
    fn roles(&self) -> &[String];

    /// The state in which play starts.
    fn initial(&mut self) -> Result<Self::State, Self::Error>;

    /// Whether play has ended.
    fn is_terminal(&mut self, state: &Self::State) -> Result<bool, Self::Error>;

    /// Replaces `moves` with those of `role`, of which there is at least one. The state is not
    /// terminal, and always gives its moves in the same order.
    fn legal_moves(
        &mut self,
        state: &Self::State,
        role: Role,
        moves: &mut Vec<Move>,
    ) -> Result<(), Self::Error>;

    /// Plays a joint move, which holds one legal move for each role, in order.
    fn advance(&mut self, state: &mut Self::State, joint: &[Move]) -> Result<(), Self::Error>;

    /// What `role` gets in a terminal state.
    fn goal(&mut self, state: &Self::State, role: Role) -> Result<Goal, Self::Error>;

    /// Bounds on every goal, if they are known before play.
    fn goal_range(&self) -> Option<RangeInclusive<Goal>>;

    /// A guess at what `role` will get, if the rules offer one. The state is not terminal.
    fn heuristic(
        &mut self,
        _state: &Self::State,
        _role: Role,
    ) -> Result<Option<Goal>, Self::Error> {
        Ok(None)
    }

    /// A legal move of `role` in `state`, as a person reads and types it.
    fn move_name(
        &mut self,
        state: &Self::State,
        role: Role,
        chosen: Move,
    ) -> Result<String, Self::Error>;

    /// A state, on one line.
    fn state_name(&mut self, state: &Self::State) -> String;

    /// A state as a board, if it is a grid of cells.
    fn board(&mut self, _state: &Self::State) -> Option<Board> {
        None
    }
}

/// A state that is a grid of cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Board {
    /// The names of the columns, from the left.
    pub columns: Vec<String>,
    /// The names of the rows, from the top.
    pub rows: Vec<String>,
    /// What each cell holds, row by row. An empty cell has an empty text.
    pub cells: Vec<Vec<String>>,
    /// The facts of the state that are not on the grid, such as whose turn it is.
    pub others: Vec<String>,
}

/// The legal moves of every role in one state. Filling it again reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    moves: Vec<Vec<Move>>,
}

impl Choices {
    /// Finds the moves in a state that is not terminal.
    pub fn fill<G: Game>(&mut self, game: &mut G, state: &G::State) -> Result<(), G::Error> {
        self.moves.resize_with(game.roles().len(), Vec::new);
        let mut roles = self.moves.iter_mut().enumerate();
        roles.try_for_each(|(role, moves)| game.legal_moves(state, Role(role), moves))
    }

    /// The moves of one role.
    pub fn of(&self, role: Role) -> &[Move] {
        &self.moves[role.0]
    }

    /// Leaves `role` with only one move.
    pub fn fix(&mut self, role: Role, chosen: Move) {
        self.moves[role.0].retain(|&other| other == chosen);
    }

    /// The moves of each role, in order.
    pub fn each(&self) -> impl Iterator<Item = &[Move]> {
        self.moves.iter().map(Vec::as_slice)
    }

    /// Replaces `joint` with the joint move in which each role takes its first move.
    pub fn first_joint(&self, joint: &mut Joint) {
        joint.places.clear();
        joint.places.resize(self.moves.len(), 0);
        joint.moves.clear();
        joint.moves.extend(self.each().map(|moves| moves[0]));
    }

    /// Turns `joint` into the next joint move, the last role's move changing fastest. Returns
    /// whether there was one.
    pub fn next_joint(&self, joint: &mut Joint) -> bool {
        for (role, moves) in self.moves.iter().enumerate().rev() {
            let place = &mut joint.places[role];
            *place = if *place + 1 < moves.len() { *place + 1 } else { 0 };
            joint.moves[role] = moves[*place];
            if *place > 0 {
                return true;
            }
        }
        false
    }
}

/// A place in the list of all the joint moves that some [`Choices`] allow.
#[derive(Clone, Debug, Default)]
pub struct Joint {
    places: Vec<usize>,
    moves: Vec<Move>,
}

impl Joint {
    /// One move for each role.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }
}
