//! Looks for an order in which every rule of a system decreases.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use crate::open::applied;
use crate::replay::Order;
use crate::rules::OpenSystem;

/// An order that the checker accepts.
pub(crate) fn find_order(system: &OpenSystem<'_>) -> Option<Order> {
    let path = |is_reversed| Order::Path { ranks: ranks(system), is_reversed };
    [Order::Size, path(false), path(true)].into_iter().find(|it| it.proves(system))
}

/// A symbol is above those that its rules lead to, unless they lead back to it.
fn ranks(system: &OpenSystem<'_>) -> IndexMap<Symbol, usize> {
    let mut uses = DiGraphMap::<Symbol, ()>::new();
    for rule in &system.rules {
        let built = rule.right.subterms().filter_map(applied);
        uses.extend(built.filter_map(|to| Some((applied(&rule.left)?, to))));
    }
    // The components come with the last in a chain first.
    let components = kosaraju_scc(&uses).into_iter().zip(1..);
    components.flat_map(|(symbols, rank)| symbols.into_iter().map(move |it| (it, rank))).collect()
}
