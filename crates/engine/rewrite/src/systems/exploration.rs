//! The size of a whole reduction graph, and its ends.

use std::convert::Infallible;
use std::ops::ControlFlow;

use lopper_heap::Term;
use lopper_program::RuleId;
use lopper_signature::{Builtin, as_unknown};

use super::explorer::{Explorer, Visit};
use super::relation::Relation;
use crate::opaque::subterms;
use crate::{Stopped, stuck_call};

/// What was found of a reduction graph.
#[derive(Debug, Default)]
pub struct Exploration {
    /// The distinct terms reached, the first included.
    pub states: usize,
    /// The distinct pairs of a term and one that it steps to.
    pub edges: u64,
    /// The states that have no step and are not stuck, in the order reached.
    pub normal_forms: Vec<Term>,
    /// The states on which a rule clogs, and those with no step that hold a call which is stuck
    /// for want of an equation.
    pub stuck: Vec<Term>,
    /// What cut the search short, if anything did.
    pub stopped: Option<Stopped>,
}

/// Empties `targets`, and returns how many of them were distinct.
#[inline(always)]
fn take_distinct(targets: &mut Vec<usize>) -> u64 {
    targets.sort_unstable();
    targets.dedup();
    let distinct = targets.len();
    targets.clear();
    distinct as u64
}

impl Relation<'_, '_> {
    /// Visits every term that `start` can reach.
    ///
    /// `on_step` hears of each step, with its two states numbered in the order reached.
    pub fn explore(
        &self,
        start: &Term,
        mut on_step: impl FnMut(usize, RuleId, usize, &Term),
    ) -> Exploration {
        let mut explorer = Explorer::new(self, start);
        let (mut found, mut targets) = (Exploration::default(), Vec::new());
        let searched = explorer.search(
            #[inline(always)]
            |graph, visit| {
                match visit {
                    Visit::Enter { .. } => found.edges += take_distinct(&mut targets),
                    Visit::Found { state, steps, clogs } => {
                        let term = graph.term(state);
                        if clogs || (steps == 0 && self.lacks_an_equation(term)) {
                            found.stuck.push(term.clone());
                        } else if steps == 0 {
                            found.normal_forms.push(term.clone());
                        }
                    }
                    Visit::Step { state, edge, .. } => {
                        on_step(state, edge.rule, edge.target, graph.term(edge.target));
                        targets.push(edge.target);
                    }
                }
                ControlFlow::<Infallible>::Continue(())
            },
        );
        found.edges += take_distinct(&mut targets);
        Exploration { states: explorer.graph().states().len(), stopped: searched.err(), ..found }
    }

    /// Whether a term holds a stuck call that no unknown accounts for.
    fn lacks_an_equation(&self, term: &Term) -> bool {
        let call = stuck_call(self.engine.program.signature(), term);
        let is_verbatim = |call: &Term| call.symbol() == Some(Builtin::Verbatim.symbol());
        call.is_some_and(|call| {
            !subterms(&call).any(|part| is_verbatim(&part) || as_unknown(part).is_some())
        })
    }
}
