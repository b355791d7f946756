//! What a theory tells the unifier and the matcher to do next.

use crate::term::{Symbol, Term};

/// One case of an equation. The solutions of its cases, together, are its own.
pub(super) struct Branch {
    /// The last is solved first.
    pub equations: Vec<(Term, Term)>,
    /// How many variables it has brought in.
    pub new_vars: u32,
}

impl Branch {
    pub fn of(equations: impl IntoIterator<Item = (Term, Term)>) -> Self {
        Self { equations: equations.into_iter().collect(), new_vars: 0 }
    }
}

/// Something that a match must achieve. Of several, the last is tried first.
#[derive(Clone)]
pub(super) enum Goal {
    /// A pattern must match a term.
    Match(Term, Term),
    /// Some operands of a pattern must share out those of a term.
    Share(Symbol, Vec<Term>, Vec<Term>),
}
