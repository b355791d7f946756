//! The results of a match.

use std::cmp::Ordering;

use crate::game::{Goal, Role};

/// How one player has fared. It wins a game by getting more than every other role, and draws by
/// sharing the most. A game of one role has neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// The games played to their end.
    pub games: u32,
    /// Those won.
    pub wins: u32,
    /// Those drawn.
    pub draws: u32,
    /// Those lost.
    pub losses: u32,
    total: i128,
}

impl Standing {
    /// Adds a game in which the player had `role`.
    pub fn record(&mut self, role: Role, goals: &[Goal]) {
        let others = goals.iter().enumerate().filter(|&(other, _)| Role(other) != role);
        match others.map(|(_, goal)| goal).max().map(|best| goals[role.0].cmp(best)) {
            Some(Ordering::Greater) => self.wins += 1,
            Some(Ordering::Equal) => self.draws += 1,
            Some(Ordering::Less) => self.losses += 1,
            None => {}
        }
        self.games += 1;
        self.total += i128::from(goals[role.0]);
    }

    /// The mean of its goals, if it has played.
    pub fn mean_goal(&self) -> Option<f64> {
        (self.games > 0).then(|| self.total as f64 / f64::from(self.games))
    }
}
