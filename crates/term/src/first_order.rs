//! What substitution and unification need to know about types and about terms.

use std::fmt::Debug;
use std::hash::Hash;

use lopper_heap::Term;

use crate::as_unknown;

/// A first-order term: a [`crate::Type`] with variables, or a [`Term`] with unknowns.
pub trait FirstOrder: Clone + PartialEq {
    /// What names a variable.
    type Var: Clone + Debug + Eq + Hash;

    /// The variable that this is, if it is one.
    fn as_var(&self) -> Option<Self::Var>;

    /// Whether it can tell without a walk that it holds no variable.
    fn is_known_ground(&self) -> bool;

    /// The same for two nodes only if they are equal, for as long as both live.
    fn identity(&self) -> u64;

    /// Whether the two are equal once their children are.
    fn may_equal_at_root(&self, other: &Self) -> bool;

    /// The arguments of the root.
    fn children(&self) -> impl Iterator<Item = Self>;

    /// The same root over other arguments.
    fn with_children(&self, children: Vec<Self>) -> Self;
}

/// Syntactically: a stuck call or a verbatim is a head like any other.
impl FirstOrder for Term {
    type Var = Box<str>;

    fn as_var(&self) -> Option<Box<str>> {
        as_unknown(self.borrowed()).map(Box::from)
    }

    fn is_known_ground(&self) -> bool {
        self.is_immediate() || self.args().len() == 0
    }

    fn identity(&self) -> u64 {
        self.word()
    }

    fn may_equal_at_root(&self, other: &Self) -> bool {
        // Two towers are told apart at once, not storey by storey.
        if self.is_immediate() && other.is_immediate() {
            return self == other;
        }
        self.view() == other.view()
    }

    fn children(&self) -> impl Iterator<Item = Self> {
        self.args().map(|arg| arg.to_term())
    }

    fn with_children(&self, children: Vec<Self>) -> Self {
        self.head().map_or_else(|| self.clone(), |head| Term::app(head, children))
    }
}
