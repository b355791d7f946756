//! Termination of functions, by Lee, Jones and Ben-Amram's size-change principle.

use indexmap::IndexSet;
use lopper_heap::Symbol;
use lopper_program::{CallGraph, Program};

use crate::replay::{Call, Descent, calls};

const MAX_GRAPHS: usize = 2000;

/// Whether the calls among some mutually recursive functions are shown to come to an end.
pub(super) fn descends(program: &Program, graph: &CallGraph, component: &[Symbol]) -> bool {
    let descent = calls(program, graph, component).and_then(|it| closure(&it));
    descent.is_some_and(|it| it.proves(program, graph, component))
}

/// What every sequence of calls does, unless one could be repeated for ever.
pub(crate) fn closure(calls: &IndexSet<Call>) -> Option<Descent> {
    let (mut closure, mut done) = (calls.clone(), 0);
    while let Some(path) = closure.get_index(done).cloned() {
        (closure.len() <= MAX_GRAPHS && !path.may_repeat()).then_some(())?;
        closure.extend(calls.iter().filter(|it| it.from == path.to).map(|it| path.then(it)));
        done += 1;
    }
    Some(Descent(closure))
}
