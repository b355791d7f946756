//! Most general unifiers, and one-way matching.
//!
//! Unification is Huet's: it merges classes of nodes, and leaves the occurs check to one last walk
//! that reads off the solution. So it takes almost linear time, however much the inputs share.

use std::fmt;

use lopper_limits::deep;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{FirstOrder, Substitution};

/// Why there is no unifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotUnifiable {
    /// Different heads would have to be equal.
    Clash,
    /// A variable would have to contain itself.
    Occurs,
}

impl fmt::Display for NotUnifiable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Clash => "different heads would have to be equal",
            Self::Occurs => "a variable would have to contain itself",
        })
    }
}

impl std::error::Error for NotUnifiable {}

/// The most general unifier of two types or two terms, which share their variables.
pub fn mgu<T: FirstOrder>(left: &T, right: &T) -> Result<Substitution<T>, NotUnifiable> {
    mgu_of(&[(left.clone(), right.clone())], |_| false)
}

/// The most general unifier of all the `pairs` that leaves the `rigid` variables alone.
///
/// It is idempotent: no variable that it replaces occurs in a replacement.
pub fn mgu_of<T: FirstOrder>(
    pairs: &[(T, T)],
    rigid: impl Fn(&T::Var) -> bool,
) -> Result<Substitution<T>, NotUnifiable> {
    let mut classes = Classes { links: FxHashMap::default(), solved: FxHashMap::default() };
    let mut bound = Vec::new();
    let mut pending: Vec<_> = pairs.iter().rev().cloned().collect();
    let flexible = |node: &T| node.as_var().filter(|var| !rigid(var));
    while let Some((left, right)) = pending.pop() {
        let (mut from, mut to) = (classes.find(left), classes.find(right));
        if Key::of(&from) == Key::of(&to) {
            continue;
        }
        // A class is represented by its most definite member.
        if flexible(&from).is_none() && (flexible(&to).is_some() || from.is_known_ground()) {
            std::mem::swap(&mut from, &mut to);
        }
        if let Some(var) = flexible(&from) {
            bound.push((var, from.clone()));
        } else if from.as_var().is_some() || to.as_var().is_some() || !from.may_equal_at_root(&to) {
            return Err(NotUnifiable::Clash);
        } else {
            pending.extend(from.children().zip(to.children()));
        }
        classes.links.insert(Key::of(&from), to);
    }
    bound.into_iter().map(|(var, node)| Ok((var, classes.solve(node)?))).collect()
}

/// The substitution that turns `pattern` into `subject`, whose own variables are left alone.
pub fn matcher<T: FirstOrder>(pattern: &T, subject: &T) -> Option<Substitution<T>> {
    let mut bindings = FxHashMap::default();
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![(pattern.clone(), subject.clone())];
    while let Some((pattern, subject)) = pending.pop() {
        let agree = if pattern.is_known_ground() {
            pattern == subject
        } else if let Some(var) = pattern.as_var() {
            let earlier = bindings.entry(var).or_insert_with_key(|var| {
                order.push((var.clone(), subject.clone()));
                subject.clone()
            });
            *earlier == subject
        } else {
            if seen.insert((pattern.identity(), subject.identity())) {
                pending.extend(pattern.children().zip(subject.children()));
            }
            pattern.may_equal_at_root(&subject)
        };
        if !agree {
            return None;
        }
    }
    Some(order.into_iter().collect())
}

#[derive(PartialEq, Eq, Hash)]
enum Key<V> {
    Var(V),
    Node(u64),
}

impl<V> Key<V> {
    fn of<T: FirstOrder<Var = V>>(node: &T) -> Self {
        node.as_var().map_or_else(|| Self::Node(node.identity()), Self::Var)
    }
}

/// A union-find structure over the nodes of the input, which outlives it.
struct Classes<T: FirstOrder> {
    links: FxHashMap<Key<T::Var>, T>,
    /// By representative. `None` while the walk is inside it.
    solved: FxHashMap<u64, Option<T>>,
}

impl<T: FirstOrder> Classes<T> {
    fn find(&mut self, mut node: T) -> T {
        let mut path = Vec::new();
        while let Some(next) = self.links.get(&Key::of(&node)) {
            path.push(Key::of(&node));
            node = next.clone();
        }
        self.links.extend(path.into_iter().map(|key| (key, node.clone())));
        node
    }

    fn solve(&mut self, node: T) -> Result<T, NotUnifiable> {
        let node = self.find(node);
        if node.is_known_ground() || node.as_var().is_some() {
            return Ok(node);
        } else if let Some(solved) = self.solved.get(&node.identity()) {
            return solved.clone().ok_or(NotUnifiable::Occurs);
        }
        self.solved.insert(node.identity(), None);
        let children: Result<_, _> =
            deep(|| node.children().map(|child| self.solve(child)).collect());
        let solved = node.with_children(children?);
        self.solved.insert(node.identity(), Some(solved.clone()));
        Ok(solved)
    }
}
