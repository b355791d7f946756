//! The parses that a filled chart holds.

use lopper_limits::{Budget, Limit};
use rustc_hash::FxHashSet;

use super::items::{Chart, ItemId, Link};
use super::network::Action;
use crate::grammar::Nonterminal;
use crate::odometer::Odometer;
use crate::tree::{Parse, Step};

/// How many steps of a tree are traced between two checks of the budget.
const CHECK_PERIOD: usize = 1 << 12;

/// A phrase that is being traced.
struct Frame {
    phrase: Nonterminal,
    caller: ItemId,
    exit: ItemId,
}

/// Follows links from `goal` back to the start. Gives up on a phrase that would hold itself.
pub fn trace(
    chart: &Chart<'_>,
    goal: ItemId,
    odometer: &mut Odometer,
    budget: &Budget,
) -> Result<Option<Parse>, Limit> {
    let (mut steps, mut frames, mut open) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut item = goal;
    for turn in 0usize.. {
        if turn.is_multiple_of(CHECK_PERIOD) {
            budget.check()?;
        }
        let (first, ties) = chart.links(item);
        let link = odometer.choose(1 + ties.len()).checked_sub(1).map_or(first, |tie| ties[tie]);
        let Link::Arc { from, arc, exit } = link else {
            let Some(Frame { phrase, caller, exit }) = frames.pop() else { break };
            steps.push(Step::Open(phrase));
            open.remove(&exit);
            item = caller;
            continue;
        };
        item = exit.unwrap_or(from);
        match chart.action(from, arc) {
            (Action::Call(_), _) if !open.insert(item) => return Ok(None),
            (Action::Call(phrase), _) => {
                steps.push(Step::Close);
                frames.push(Frame { phrase, caller: from, exit: item });
            }
            (Action::Match(_), token) => steps.push(Step::Matched(token)),
            (Action::Skip, token) => steps.push(Step::Skipped(token)),
            (Action::Insert(terminal), _) => steps.push(Step::Inserted(terminal)),
            (Action::Gap, _) => steps.push(Step::Gap),
            (Action::Pass, _) => {}
        }
    }
    steps.reverse();
    Ok(Some(Parse::new(steps)))
}
