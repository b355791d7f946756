//! A sheet as an arena, whose value is the goal that one role can secure.
//!
//! The role commits to its move first, and the others reply together to do it most harm. For one
//! role, and for two who take turns at a constant sum, that is best play.

use std::cell::RefCell;
use std::rc::Rc;

use lopper_limits::{Budget, Limit};
use lopper_play::{Choices, Game, Goal, Joint, Move, Role};
use lopper_search::{Arena, Parallel, Turn};
use smallvec::SmallVec;

use crate::fault::Fault;
use crate::reasoner::Reasoner;
use crate::state::State;

/// What each role gets from a game that is not over at the depth limit.
pub(crate) const UNFINISHED: Goal = 50;

/// A state, and the role's move if the others have yet to reply to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    state: State,
    committed: Option<Move>,
}

impl Position {
    /// The state alone.
    pub fn state(&self) -> &State {
        &self.state
    }
}

impl From<State> for Position {
    fn from(state: State) -> Self {
        Self { state, committed: None }
    }
}

/// What leads from one [`Position`] to the next.
#[derive(Clone, Debug)]
pub struct Step(Action);

#[derive(Clone, Debug)]
enum Action {
    /// The role chooses, where others have a choice too.
    Commit(Move),
    /// The others reply. It holds the role's move too.
    Reply(SmallVec<[Move; 4]>),
    /// Only one side has a choice.
    Play(SmallVec<[Move; 4]>),
}

/// The game of one role against all the others. Clones share a reasoner.
#[derive(Clone, Debug)]
pub struct Security {
    game: Rc<RefCell<Reasoner>>,
    role: Role,
    side: Turn,
    budget: Budget,
    /// The positions whose moves have been asked for, which are the steps of a search.
    visited: u64,
    choices: Choices,
    joint: Joint,
}

impl Security {
    /// The role plays `side`. P minimises, so as P its goals are negated.
    pub fn new(game: Rc<RefCell<Reasoner>>, role: Role, side: Turn, budget: Budget) -> Self {
        let (choices, joint) = Default::default();
        Self { game, role, side, budget, visited: 0, choices, joint }
    }

    /// Turns a goal into a value, and a value back into a goal.
    pub fn oriented(&self, goal: Goal) -> Goal {
        if self.side == Turn::O { goal } else { -goal }
    }

    /// A step, as in `white: (mark 1 1), black: noop`.
    pub fn step_name(&self, Step(action): &Step) -> String {
        let game = self.game.borrow();
        let all = |joint: &[Move]| (0..).map(Role).zip(joint.to_vec()).collect::<Vec<_>>();
        let moves = match action {
            Action::Commit(chosen) => vec![(self.role, *chosen)],
            Action::Reply(joint) => all(joint).into_iter().filter(|it| it.0 != self.role).collect(),
            Action::Play(joint) => all(joint),
        };
        let name = |(role, it): (Role, Move)| {
            format!("{}: {}", game.roles()[role.0], game.name_of(role, it))
        };
        moves.into_iter().map(name).collect::<Vec<_>>().join(", ")
    }

    /// The facts of a position's state.
    pub fn position_name(&self, position: &Position) -> String {
        self.game.borrow_mut().state_name(position.state())
    }
}

impl Arena for Security {
    type Position = Position;
    type Move = Step;
    type Value = Goal;
    type Error = Fault;

    fn moves(&mut self, at: &Position, steps: &mut Vec<Step>) -> Result<(), Fault> {
        if self.budget.limits().max_steps == Some(self.visited) {
            return Err(Limit::Steps(self.visited).into());
        }
        self.visited += 1;
        let game = &mut *self.game.borrow_mut();
        if game.is_terminal(&at.state)? {
            return Ok(());
        }
        self.choices.fill(game, &at.state)?;
        at.committed.into_iter().for_each(|chosen| self.choices.fix(self.role, chosen));
        let own = self.choices.of(self.role);
        if own.len() > 1 && self.choices.each().filter(|moves| moves.len() > 1).count() > 1 {
            steps.extend(own.iter().map(|&chosen| Step(Action::Commit(chosen))));
            return Ok(());
        }
        let action = if at.committed.is_some() { Action::Reply } else { Action::Play };
        self.choices.first_joint(&mut self.joint);
        loop {
            steps.push(Step(action(SmallVec::from_slice(self.joint.moves()))));
            if steps.len().is_multiple_of(1 << 16) {
                self.budget.check()?;
            }
            if !self.choices.next_joint(&mut self.joint) {
                return Ok(());
            }
        }
    }

    fn play(&mut self, at: &Position, Step(action): &Step) -> Result<Position, Fault> {
        let mut state = at.state.clone();
        match action {
            Action::Commit(chosen) => Ok(Position { state, committed: Some(*chosen) }),
            Action::Reply(joint) | Action::Play(joint) => {
                self.game.borrow_mut().advance(&mut state, joint)?;
                Ok(state.into())
            }
        }
    }

    fn turn(&mut self, at: &Position) -> Result<Turn, Fault> {
        if at.committed.is_some() {
            return Ok(self.side.other());
        }
        self.choices.fill(&mut *self.game.borrow_mut(), &at.state)?;
        Ok(if self.choices.of(self.role).len() > 1 { self.side } else { self.side.other() })
    }

    fn payoff(&mut self, at: &Position) -> Result<Goal, Fault> {
        let goal = self.game.borrow_mut().goal(&at.state, self.role)?;
        Ok(self.oriented(goal))
    }

    /// Many sheets define no goal before the end, so a game that is not over counts as a draw.
    fn heuristic(&mut self, at: &Position) -> Result<Goal, Fault> {
        let is_over = self.game.borrow_mut().is_terminal(&at.state)?;
        if is_over { self.payoff(at) } else { Ok(self.oriented(UNFINISHED)) }
    }

    fn is_worth_caching(&self, at: &Position) -> bool {
        at.committed.is_none()
    }

    fn poll(&mut self) -> Result<(), Fault> {
        // Freeing a search's table may take longer than a limit may go unheeded.
        Ok(self.budget.check().inspect_err(|_| self.budget.heed())?)
    }
}

impl Parallel for Security {
    type Packed = Goal;

    fn pack(value: &Goal) -> Goal {
        *value
    }

    fn unpack(packed: &Goal) -> Goal {
        *packed
    }
}
