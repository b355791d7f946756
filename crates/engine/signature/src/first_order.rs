//! What substitution and unification need to know about types and about terms.

use std::fmt::Debug;
use std::hash::Hash;

/// A first-order term: a [`crate::Type`] with variables, or a [`lopper_heap::Term`] with unknowns.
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
