//! A walk over a game's states, for flaws that pruning would skip and for the kind of game it is.

use std::collections::VecDeque;

use lopper_limits::Budget;
use lopper_play::{Choices, Game, Goal, Joint, Role};
use rustc_hash::FxHashSet;

use crate::fault::Fault;
use crate::reasoner::Reasoner;
use crate::security::UNFINISHED;
use crate::state::State;

/// The [effort](Reasoner::effort) after which the walk gives up. It takes a fraction of a second.
const ALLOWANCE: u64 = 8_000_000;
/// How much effort passes between checks of the limits.
const CHECK_PERIOD: u64 = 1 << 14;

/// Whether what a role can secure is also the value of the game, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// There is one role.
    Puzzle,
    /// There are two, who take turns and share a constant sum in every play.
    Duel,
    /// There are two, who do so in the states that were visited. There are more states than those.
    Unknown,
    /// Two roles have a choice in one state.
    Simultaneous,
    /// The goals of two roles come to different sums in two plays.
    GeneralSum,
    /// There are more than two.
    ManyRoles,
}

/// The kind of the game that starts from `root`, and is cut off after `horizon` moves if that is
/// given. A flaw in any state that it visits is an error.
pub fn survey(
    game: &mut Reasoner,
    root: &State,
    horizon: Option<usize>,
    budget: &Budget,
) -> Result<Kind, Fault> {
    let effort = game.effort();
    let mut walk = Walk {
        game,
        budget,
        seen: FxHashSet::from_iter([root.clone()]),
        pending: VecDeque::from([(root.clone(), 0)]),
        next_check: effort + CHECK_PERIOD,
        most_effort: effort + ALLOWANCE,
        sum: None,
        objection: None,
    };
    let is_whole = walk.run(horizon)?;
    Ok(match walk.game.roles().len() {
        1 => Kind::Puzzle,
        2 => walk.objection.unwrap_or(if is_whole { Kind::Duel } else { Kind::Unknown }),
        _ => Kind::ManyRoles,
    })
}

struct Walk<'a> {
    game: &'a mut Reasoner,
    budget: &'a Budget,
    seen: FxHashSet<State>,
    /// Each with the number of moves that led to it.
    pending: VecDeque<(State, usize)>,
    next_check: u64,
    most_effort: u64,
    /// The sum of the goals at the first end.
    sum: Option<Goal>,
    /// Why the game is no duel.
    objection: Option<Kind>,
}

impl Walk<'_> {
    /// Returns whether it has visited every state.
    fn run(&mut self, horizon: Option<usize>) -> Result<bool, Fault> {
        let (mut choices, mut joint) = (Choices::default(), Joint::default());
        let roles = (0..self.game.roles().len()).map(Role);
        // Depth first meets the ends sooner, but only breadth first knows how near a state is.
        let take = if horizon.is_some() { VecDeque::pop_front } else { VecDeque::pop_back };
        while let Some((state, played)) = take(&mut self.pending) {
            if !self.may_go_on()? {
                return Ok(false);
            } else if self.game.is_terminal(&state)? {
                let add =
                    |sum: Goal, role| self.game.goal(&state, role).map(|it| sum.saturating_add(it));
                let sum = roles.clone().try_fold(0, add)?;
                self.end_with(sum);
                continue;
            } else if horizon == Some(played) {
                self.end_with(2 * UNFINISHED);
                continue;
            }
            choices.fill(self.game, &state)?;
            if choices.each().all(|moves| moves.len() > 1) {
                self.objection = Some(Kind::Simultaneous);
            }
            choices.first_joint(&mut joint);
            loop {
                let mut next = state.clone();
                self.game.advance(&mut next, joint.moves())?;
                if !self.seen.contains(&next) {
                    self.seen.insert(next.clone());
                    self.pending.push_back((next, played + 1));
                }
                if !choices.next_joint(&mut joint) {
                    break;
                } else if !self.may_go_on()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn end_with(&mut self, sum: Goal) {
        if *self.sum.get_or_insert(sum) != sum {
            self.objection.get_or_insert(Kind::GeneralSum);
        }
    }

    /// Most of the time and the memory are left to the search.
    fn may_go_on(&mut self) -> Result<bool, Fault> {
        let (effort, budget) = (self.game.effort(), self.budget);
        if effort < self.next_check {
            return Ok(true);
        }
        self.next_check = effort + CHECK_PERIOD;
        budget.check()?;
        let is_late = budget.limits().timeout.is_some_and(|time| budget.elapsed() > time / 4);
        Ok(effort < self.most_effort
            && !is_late
            && budget.reserve(budget.memory_bytes() / 2).is_ok())
    }
}
