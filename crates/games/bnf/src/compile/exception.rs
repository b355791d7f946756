//! Exceptions from phrases, as in `("a" | "b")* - ("a" "b")`.
//!
//! Blanks may part the literals of what is kept. So it is followed literal by literal, and beside
//! it the whole exception is followed character by character.

use indexmap::IndexSet;

use super::regular::Regular;
use crate::characters::Characters;
use crate::pattern::{MAX_STATES, Pattern, State, TooManyStates};
use crate::syntax::{Expr, Kind};

/// The pattern of what an exception keeps, in the codes of `phrases`, if that is all literals.
pub fn kept(phrases: &mut Regular<'_>, mut expr: &Expr) -> Option<Pattern> {
    while let Kind::Except(both) = &expr.kind {
        expr = &both[0];
    }
    phrases.of(expr)
}

/// The automaton of an exception, in the codes of `phrases`.
pub fn automaton(
    phrases: &mut Regular<'_>,
    characters: &mut Regular<'_>,
    (kept, whole): (Pattern, Pattern),
) -> Result<Vec<State>, TooManyStates> {
    let (mut found, mut states) = (IndexSet::from([(kept, whole)]), Vec::new());
    while let Some(&(kept, whole)) = found.get_index(states.len()) {
        let accepts = phrases.patterns.is_nullable(kept) && characters.patterns.is_nullable(whole);
        let mut edges = Vec::new();
        for (codes, kept) in phrases.patterns.edges(kept) {
            for code in codes.iter() {
                let whole = characters.patterns.after(whole, phrases.literal(code));
                if whole != Pattern::NOTHING {
                    edges.push((Characters::of([code]), found.insert_full((kept, whole)).0));
                }
            }
        }
        states.push(State { accepts, edges });
        if found.len() > MAX_STATES {
            return Err(TooManyStates);
        }
    }
    Ok(states)
}
