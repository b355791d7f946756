//! Substitutions and their composition.

use indexmap::IndexMap;
use lopper_limits::deep;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::FirstOrder;

/// Replaces finitely many variables, all at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Substitution<T: FirstOrder> {
    /// No variable is bound to itself.
    bindings: IndexMap<T::Var, T, FxBuildHasher>,
}

impl<T: FirstOrder> Default for Substitution<T> {
    /// The identity.
    fn default() -> Self {
        Self { bindings: IndexMap::default() }
    }
}

impl<T: FirstOrder> FromIterator<(T::Var, T)> for Substitution<T> {
    /// Of two bindings for a variable, the later holds.
    fn from_iter<I: IntoIterator<Item = (T::Var, T)>>(bindings: I) -> Self {
        let mut bindings: IndexMap<T::Var, T, _> = bindings.into_iter().collect();
        bindings.retain(|var, value| value.as_var().as_ref() != Some(var));
        Self { bindings }
    }
}

impl<T: FirstOrder> Substitution<T> {
    /// What replaces `var`, if anything does.
    pub fn get(&self, var: &T::Var) -> Option<&T> {
        self.bindings.get(var)
    }

    /// The variables that it replaces, each with its replacement.
    pub fn iter(&self) -> impl Iterator<Item = (&T::Var, &T)> {
        self.bindings.iter()
    }

    /// Whether it is the identity.
    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty()
    }

    /// The instance of `subject`. What was shared stays shared.
    pub fn apply(&self, subject: &T) -> T {
        self.apply_sharing(subject, &mut FxHashMap::default())
    }

    /// `self ∘ first`: applies `first`, and then `self`.
    pub fn compose(&self, first: &Self) -> Self {
        let mut done = FxHashMap::default();
        let own = self.iter().map(|(var, value)| (var.clone(), value.clone()));
        let through =
            |(var, value): (&T::Var, _)| (var.clone(), self.apply_sharing(value, &mut done));
        own.chain(first.iter().map(through)).collect()
    }

    fn apply_sharing(&self, subject: &T, done: &mut FxHashMap<u64, T>) -> T {
        if subject.is_known_ground() || self.is_empty() {
            return subject.clone();
        } else if let Some(var) = subject.as_var() {
            return self.get(&var).unwrap_or(subject).clone();
        } else if let Some(instance) = done.get(&subject.identity()) {
            return instance.clone();
        }
        let children =
            deep(|| subject.children().map(|child| self.apply_sharing(&child, done)).collect());
        let instance = subject.with_children(children);
        done.insert(subject.identity(), instance.clone());
        instance
    }
}
