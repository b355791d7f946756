//! A finite automaton as productions.

use crate::characters::Characters;
use crate::grammar::{Grammar, Nonterminal, Role, Symbol};
use crate::pattern::State;

/// Lets `left` derive the texts of an automaton, each in one way. The productions are left-linear,
/// on which Earley's parser takes linear time.
pub fn spell(
    grammar: &mut Grammar,
    left: Nonterminal,
    automaton: Vec<State>,
    mut terminal: impl FnMut(&mut Grammar, Characters) -> Symbol,
) {
    let helpers = Vec::from_iter(automaton.iter().map(|_| grammar.nonterminal("", Role::Helper)));
    grammar.add(helpers[0], Vec::new());
    for (state, &helper) in automaton.into_iter().zip(&helpers) {
        if state.accepts {
            grammar.add(left, vec![Symbol::Nonterminal(helper)]);
        }
        for (set, to) in state.edges {
            let right = vec![Symbol::Nonterminal(helper), terminal(grammar, set)];
            grammar.add(helpers[to], right);
        }
    }
}
