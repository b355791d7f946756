//! The moves that reach the value: the best line, and P's optimal strategy.

use std::collections::HashMap;
use std::io::Write;

use lopper_search::{Arena, ChoiceIn, Turn};
use serde_json::{Value, json};

use super::game::{Abort, Game, PositionOf, SearcherOf, ValueOf};
use crate::job::Job;
use crate::report::Report;

/// Deeper moves get their ply in place of more indentation.
const DEEPEST_INDENT: usize = 40;

/// A string without its quotes, or a number.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub fn state_line<G: Game>(
    job: &Job<'_>,
    game: &G,
    line: &[ChoiceIn<G::Arena>],
    report: &mut Report,
) -> Result<(), Abort<G>> {
    let moves = line.iter().map(|choice| game.show_move(choice.index, &choice.step));
    Ok(job.state(report, "line", moves.collect::<Result<Vec<_>, _>>()?)?)
}

/// A move of a strategy.
struct Branch<G: Game> {
    /// The moves before it.
    ply: usize,
    turn: Turn,
    choice: ChoiceIn<G::Arena>,
}

/// Walks a strategy in pre-order, and goes on from each position only once.
struct Walk<'s, G: Game> {
    searcher: &'s mut SearcherOf<G>,
    pending: Vec<Branch<G>>,
    /// The positions that it has gone on from, by their fingerprints and, under a depth limit, by
    /// their plies.
    seen: HashMap<(u64, usize), Vec<PositionOf<G>>>,
    is_limited: bool,
}

impl<G: Game> Walk<'_, G> {
    /// Puts the moves from a position next, unless they have been shown. Says whether they have.
    fn open(
        &mut self,
        from: &PositionOf<G>,
        value: &ValueOf<G>,
        ply: usize,
    ) -> Result<bool, Abort<G>> {
        let key =
            (self.searcher.arena_mut().fingerprint(from), if self.is_limited { ply } else { 0 });
        if self.seen.get(&key).is_some_and(|alike| alike.contains(from)) {
            return Ok(true);
        }
        let choices = self.searcher.strategy_at(from, value, ply).map_err(Abort::Search)?;
        if !choices.is_empty() {
            let turn =
                self.searcher.arena_mut().turn(from).map_err(|it| Abort::Search(it.into()))?;
            self.pending.extend(choices.into_iter().rev().map(|choice| Branch {
                ply,
                turn,
                choice,
            }));
            self.seen.entry(key).or_default().push(from.clone());
        }
        Ok(false)
    }
}

/// `value` is that of the root, and `is_limited` says whether there is a depth limit.
pub fn state_strategy<G: Game>(
    job: &Job<'_>,
    game: &G,
    searcher: &mut SearcherOf<G>,
    (value, is_limited): (&ValueOf<G>, bool),
    report: &mut Report,
) -> Result<(), Abort<G>> {
    let mut walk = Walk::<G> { searcher, pending: Vec::new(), seen: HashMap::new(), is_limited };
    walk.open(game.root(), value, 0)?;
    let (mut out, mut rows) = (job.console, Vec::new());
    if !job.settings.json {
        writeln!(out, "strategy:")?;
    }
    while let Some(Branch { ply, turn, choice }) = walk.pending.pop() {
        let repeats = walk.open(&choice.position, &choice.value, ply + 1)?;
        let turn = if turn == Turn::P { "P" } else { "O" };
        let step = game.show_move(choice.index, &choice.step)?;
        let value = game.show_value(&choice.value)?;
        if job.settings.json {
            rows.push(json!({ "ply": ply, "turn": turn, "move": step, "value": value, "repeats": repeats }));
            continue;
        }
        let indent = "  ".repeat(1 + ply.min(DEEPEST_INDENT));
        let depth = if ply > DEEPEST_INDENT { format!("[{ply}] ") } else { String::new() };
        let sequel = if repeats { ", and on as above" } else { "" };
        writeln!(out, "{indent}{depth}{turn}: {} = {}{sequel}", plain(&step), plain(&value))?;
    }
    report.insert("strategy".into(), rows.into());
    Ok(())
}
