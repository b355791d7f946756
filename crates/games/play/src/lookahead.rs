//! A player that searches ever deeper by alpha-beta, for the goal that it can secure.
//!
//! It supposes that it must commit to its move first, and that all the others reply together to do
//! it harm. For two roles who take turns at a constant sum, that is best play.

use std::time::Duration;

use lopper_search::{Algebra, Arena, Error, Method, Options, Searcher, Turn};
use smallvec::SmallVec;

use crate::game::{Choices, Game, Goal, Move, Role};
use crate::playout::{Effort, Simulator};

/// The most positions that the table holds.
const TABLE_ENTRIES: usize = 1 << 19;
/// The search goes no further once it meets a state with more replies than this.
const MAX_REPLIES: usize = 1 << 16;

/// A player that looks ahead.
#[derive(Clone, Copy, Debug)]
pub struct Lookahead {
    /// What it spends on a move. It counts the moves that it tries.
    pub effort: Effort,
}

impl Lookahead {
    /// A move for `role`, in a state that is not terminal.
    pub fn choose<G: Game>(
        &self,
        game: &mut G,
        state: &G::State,
        role: Role,
        simulator: &mut Simulator,
    ) -> Result<Move, G::Error> {
        let mut preference = Vec::new();
        game.legal_moves(state, role, &mut preference)?;
        simulator.rng.shuffle(&mut preference);
        let goals = Goals(game.goal_range().map(|range| range.into_inner()));
        let arena = Security {
            allowance: Allowance {
                effort: self.effort,
                started: simulator.budget.elapsed(),
                tried: 0,
            },
            game,
            role,
            simulator,
            preference,
            guess: goals.0.map_or(0, |(low, high)| low.midpoint(high)),
            choices: Choices::default(),
        };
        let options = Options::new(Method::AlphaBeta).table(TABLE_ENTRIES);
        let mut searcher = Searcher::new(arena, goals, options);
        let root = Position { state: state.clone(), stage: Stage::Root };
        let outcome = searcher.deepen(&root, |searcher, round| {
            if let Some(best) = searcher.best_moves(&root)?.pop() {
                searcher.arena_mut().prefer(&best.step);
            }
            let is_won = goals.0.is_some_and(|(_, high)| round.value == high);
            if is_won { Err(Stop::Enough.into()) } else { Ok(()) }
        });
        match outcome {
            Err(Error::Game(Stop::Game(error))) => Err(error),
            _ => Ok(searcher.arena().preference[0]),
        }
    }
}

/// Min-max on goals, whose bounds, if they are known, end the search of a node that is won.
#[derive(Clone, Copy, Debug)]
pub struct Goals(pub Option<(Goal, Goal)>);

impl<E> Algebra<Goal, E> for Goals {
    fn plus(&self, a: &Goal, b: &Goal) -> Result<Goal, E> {
        Ok(*a.min(b))
    }

    fn times(&self, a: &Goal, b: &Goal) -> Result<Goal, E> {
        Ok(*a.max(b))
    }

    fn zero(&self) -> Option<Goal> {
        self.0.map(|(_, high)| high)
    }

    fn one(&self) -> Option<Goal> {
        self.0.map(|(low, _)| low)
    }

    fn commutes(&self, _: Turn) -> bool {
        true
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position<S> {
    state: S,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    /// The player is to choose, in the order of its preference.
    Root,
    /// Nobody has chosen.
    Open,
    /// The player has, and the others are to reply.
    Committed(Move),
}

#[derive(Clone)]
enum Step {
    Commit(Move),
    Play(SmallVec<[Move; 4]>),
}

enum Stop<E> {
    Game(E),
    /// The effort is spent, or nothing better can be found.
    Enough,
}

impl<E> From<E> for Stop<E> {
    fn from(error: E) -> Self {
        Self::Game(error)
    }
}

struct Allowance {
    effort: Effort,
    started: Duration,
    tried: u64,
}

/// The game of one role, as O, against all the others, as P.
struct Security<'a, G> {
    game: &'a mut G,
    role: Role,
    simulator: &'a mut Simulator,
    allowance: Allowance,
    /// The moves at the root, the best of the last round first. It wins ties, so the player keeps to
    /// the win that it saw first, and to the move that put a loss off longest.
    preference: Vec<Move>,
    /// The worth of a game that is not over, unless the rules offer a guess.
    guess: Goal,
    choices: Choices,
}

impl<G: Game> Security<'_, G> {
    fn prefer(&mut self, step: &Step) {
        let chosen = match step {
            Step::Commit(chosen) => *chosen,
            Step::Play(joint) => joint[self.role.0],
        };
        self.preference.sort_by_key(|&other| other != chosen);
    }

    /// The joint moves in which the player makes `own`.
    fn replies(&self, own: Move) -> Result<Vec<SmallVec<[Move; 4]>>, Stop<G::Error>> {
        let mut joints = vec![SmallVec::new()];
        for (role, moves) in self.choices.each().enumerate() {
            let moves = if Role(role) == self.role { &[own] } else { moves };
            if joints.len() * moves.len() > MAX_REPLIES {
                return Err(Stop::Enough);
            }
            let extend = |joint: SmallVec<_>| {
                moves.iter().map(move |&last| joint.iter().copied().chain([last]).collect())
            };
            joints = joints.into_iter().flat_map(extend).collect();
        }
        Ok(joints)
    }
}

impl<G: Game> Arena for Security<'_, G> {
    type Position = Position<G::State>;
    type Move = Step;
    type Value = Goal;
    type Error = Stop<G::Error>;

    fn moves(&mut self, at: &Self::Position, steps: &mut Vec<Step>) -> Result<(), Self::Error> {
        if self.game.is_terminal(&at.state)? {
            return Ok(());
        }
        self.choices.fill(self.game, &at.state)?;
        let own = match &at.stage {
            Stage::Root => &self.preference,
            Stage::Open => self.choices.of(self.role),
            Stage::Committed(chosen) => std::slice::from_ref(chosen),
        };
        let movers = self.choices.each().filter(|moves| moves.len() > 1).count();
        match own {
            &[chosen] => steps.extend(self.replies(chosen)?.into_iter().map(Step::Play)),
            _ if movers > 1 => steps.extend(own.iter().copied().map(Step::Commit)),
            _ => steps.extend(own.iter().map(|&chosen| {
                let mut joint: SmallVec<_> = self.choices.each().map(|moves| moves[0]).collect();
                joint[self.role.0] = chosen;
                Step::Play(joint)
            })),
        }
        Ok(())
    }

    fn play(&mut self, at: &Self::Position, step: &Step) -> Result<Self::Position, Self::Error> {
        let Allowance { effort, started, tried } = &mut self.allowance;
        if effort.is_spent(*tried, || self.simulator.budget.elapsed() - *started) {
            return Err(Stop::Enough);
        }
        *tried += 1;
        self.simulator.count_move().map_err(G::Error::from)?;
        let mut state = at.state.clone();
        let stage = match step {
            Step::Commit(chosen) => Stage::Committed(*chosen),
            Step::Play(joint) => self.game.advance(&mut state, joint).map(|()| Stage::Open)?,
        };
        Ok(Position { state, stage })
    }

    fn turn(&mut self, at: &Self::Position) -> Result<Turn, Self::Error> {
        if let Stage::Committed(_) = at.stage {
            return Ok(Turn::P);
        }
        self.choices.fill(self.game, &at.state)?;
        Ok(if self.choices.of(self.role).len() > 1 { Turn::O } else { Turn::P })
    }

    fn payoff(&mut self, at: &Self::Position) -> Result<Goal, Self::Error> {
        Ok(self.game.goal(&at.state, self.role)?)
    }

    fn heuristic(&mut self, at: &Self::Position) -> Result<Goal, Self::Error> {
        Ok(self.game.heuristic(&at.state, self.role)?.unwrap_or(self.guess))
    }
}
