//! The moves that reach a value.
//!
//! They are found after the search, by asking for the exact values of a position's moves. That is
//! right in every algebra and costs the search nothing, and the table has most of the answers.

use rustc_hash::FxHashSet;

use super::Searcher;
use crate::algebra::Extended;
use crate::{Algebra, Arena, Error, ErrorIn, Policy, Turn};

/// A move, where it leads, and what that is worth.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice<M, P, V> {
    /// Its place among the moves of its position, from 0.
    pub index: usize,
    /// The move.
    pub step: M,
    /// The position after it.
    pub position: P,
    /// The value of that position.
    pub value: V,
}

/// A [`Choice`] in the arena `A`.
pub type ChoiceIn<A> = Choice<<A as Arena>::Move, <A as Arena>::Position, <A as Arena>::Value>;

impl<A: Arena, G: Algebra<A::Value, A::Error>> Searcher<A, G> {
    /// The moves that are worth as much as `position` is: the first, or all by
    /// [`Policy::AllMinimals`].
    ///
    /// There are none at a leaf, nor where the value is made of several moves, as a sum of costs is.
    pub fn best_moves(&mut self, position: &A::Position) -> Result<Vec<ChoiceIn<A>>, ErrorIn<A>> {
        let value = self.solve(position)?.value;
        self.reaching(position, &value, self.options.depth, self.options.policy)
    }

    /// The first best move, the first best reply, and so on while there is one.
    pub fn best_line(&mut self, position: &A::Position) -> Result<Vec<ChoiceIn<A>>, ErrorIn<A>> {
        let value = self.solve(position)?.value;
        let mut line: Vec<ChoiceIn<A>> = Vec::new();
        let mut seen = FxHashSet::default();
        loop {
            let from = line.last().map_or(position, |choice| &choice.position);
            let depth = self.options.depth.map(|depth| depth - line.len());
            let Some(choice) = self.reaching(from, &value, depth, Policy::FirstMinimal)?.pop()
            else {
                return Ok(line);
            };
            // The search may have cut a cycle that is as good as the move that it took.
            let is_new = depth.is_some() || seen.insert(self.arena.fingerprint(&choice.position));
            if !is_new && line.iter().any(|earlier| earlier.position == choice.position) {
                return Err(Error::Cycle(choice.position));
            }
            line.push(choice);
        }
    }

    /// One node of P's optimal strategy, `ply` moves below the root: P's best moves, or every move
    /// of O. Where no one move is best for P, it too has every move. `value` is that of `position`.
    pub fn strategy_at(
        &mut self,
        position: &A::Position,
        value: &A::Value,
        ply: usize,
    ) -> Result<Vec<ChoiceIn<A>>, ErrorIn<A>> {
        let depth = self.options.depth.map(|depth| depth.saturating_sub(ply));
        let moves = self.moves_within(position, depth)?;
        if !moves.is_empty() && self.arena.turn(position)? == Turn::P {
            let best = self.reaching(position, value, depth, self.options.policy)?;
            if !best.is_empty() {
                return Ok(best);
            }
        }
        let choice = |(index, step)| {
            let position = self.arena.play(position, &step)?;
            let value = self.solve_within(&position, depth.map(|depth| depth - 1))?.value;
            Ok(Choice { index, step, position, value })
        };
        moves.into_iter().enumerate().map(choice).collect()
    }

    fn moves_within(
        &mut self,
        position: &A::Position,
        depth: Option<usize>,
    ) -> Result<Vec<A::Move>, A::Error> {
        let mut moves = Vec::new();
        if depth != Some(0) {
            self.arena.moves(position, &mut moves)?;
        }
        Ok(moves)
    }

    fn reaching(
        &mut self,
        from: &A::Position,
        goal: &A::Value,
        depth: Option<usize>,
        policy: Policy,
    ) -> Result<Vec<ChoiceIn<A>>, ErrorIn<A>> {
        let mut choices = Vec::new();
        for (index, step) in self.moves_within(from, depth)?.into_iter().enumerate() {
            let (position, depth) = (self.arena.play(from, &step)?, depth.map(|depth| depth - 1));
            if self.is_known_to_miss(&position, goal, depth)? {
                continue;
            }
            let value = self.solve_within(&position, depth)?.value;
            if value == *goal || (policy == Policy::AllMinimals && self.ties(&value, goal)?) {
                choices.push(Choice { index, step, position, value });
                if policy == Policy::FirstMinimal {
                    break;
                }
            }
        }
        Ok(choices)
    }

    /// Values that carry a witness can differ and yet be as good as each other.
    fn ties(&self, a: &A::Value, b: &A::Value) -> Result<bool, A::Error> {
        Ok(self.pruner.algebra.at_most(a, b)? && self.pruner.algebra.at_most(b, a)?)
    }

    /// Whether `goal` lies outside the bounds that the table has for a position.
    fn is_known_to_miss(
        &mut self,
        position: &A::Position,
        goal: &A::Value,
        depth: Option<usize>,
    ) -> Result<bool, A::Error> {
        let Some(table) = &self.table else { return Ok(false) };
        let entry = table.get(self.arena.fingerprint(position), position);
        let Some(entry) = entry.filter(|it| it.holds_at(depth.unwrap_or(usize::MAX))) else {
            return Ok(false);
        };
        for turn in [Turn::P, Turn::O] {
            if let Some(bound) = entry.bounds.end(turn)
                && !self.pruner.algebra.suits(turn, goal, bound)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
