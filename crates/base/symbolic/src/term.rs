//! Terms that share their subterms, and know their hash and size.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use lopper_limits::deep;
use rustc_hash::{FxHashSet, FxHasher};
use smallvec::SmallVec;

/// A function symbol: an index into a [`Signature`](crate::Signature).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    /// Its place in a table that has an entry for each symbol.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable. It has no sort of its own: its place in a term gives it one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    /// Its place in a table that has an entry for each variable.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A first-order term. Cloning and hashing take constant time, and so does nearly every comparison
/// of different terms. Terms are ordered by size first.
#[derive(Clone)]
pub struct Term(Repr);

#[derive(Clone)]
enum Repr {
    Var(Var),
    App(Arc<Node>),
}

struct Node {
    symbol: Symbol,
    size: u32,
    depth: u32,
    var_bound: u32,
    hash: u64,
    args: SmallVec<[Term; 2]>,
}

/// The top of a term, to match on.
#[derive(Clone, Copy, Debug)]
pub enum View<'t> {
    /// A variable.
    Var(Var),
    /// A symbol and its arguments.
    App(Symbol, &'t [Term]),
}

/// A recursion over a term no deeper than this need not look at the stack.
const SHALLOW: u32 = 32;

impl Term {
    /// A variable.
    pub fn var(var: Var) -> Self {
        Self(Repr::Var(var))
    }

    /// A symbol applied to arguments.
    pub fn app(symbol: Symbol, args: impl IntoIterator<Item = Self>) -> Self {
        let args: SmallVec<[Self; 2]> = args.into_iter().collect();
        let (mut size, mut depth, mut var_bound) = (1u32, 0, 0);
        let mut hasher = FxHasher::with_seed(1);
        symbol.hash(&mut hasher);
        for arg in &args {
            size = size.saturating_add(arg.size() as u32);
            depth = depth.max(arg.depth() as u32);
            var_bound = var_bound.max(arg.var_bound());
            arg.hash(&mut hasher);
        }
        let node = Node { symbol, size, depth: depth + 1, var_bound, hash: hasher.finish(), args };
        Self(Repr::App(Arc::new(node)))
    }

    /// A symbol without arguments.
    pub fn constant(symbol: Symbol) -> Self {
        Self::app(symbol, [])
    }

    /// Its top.
    #[inline]
    pub fn view(&self) -> View<'_> {
        match &self.0 {
            Repr::Var(var) => View::Var(*var),
            Repr::App(node) => View::App(node.symbol, &node.args),
        }
    }

    #[inline]
    fn node(&self) -> Option<&Node> {
        match &self.0 {
            Repr::Var(_) => None,
            Repr::App(node) => Some(node),
        }
    }

    /// The variable that it is, if it is one.
    #[inline]
    pub fn as_var(&self) -> Option<Var> {
        match self.0 {
            Repr::Var(var) => Some(var),
            Repr::App(_) => None,
        }
    }

    /// Whether it is a variable.
    #[inline]
    pub fn is_var(&self) -> bool {
        self.node().is_none()
    }

    /// Its top symbol, unless it is a variable.
    #[inline]
    pub fn root(&self) -> Option<Symbol> {
        self.node().map(|node| node.symbol)
    }

    /// Its arguments. A variable has none.
    #[inline]
    pub fn args(&self) -> &[Self] {
        self.node().map_or(&[], |node| &node.args)
    }

    /// The number of its positions, or `u32::MAX` if there are more. Sharing lets a substitution
    /// make a huge term quickly, so look at this before walking one.
    #[inline]
    pub fn size(&self) -> usize {
        self.node().map_or(1, |node| node.size as usize)
    }

    /// The most symbols on a path: 0 for a variable, 1 for a constant.
    #[inline]
    pub fn depth(&self) -> usize {
        self.node().map_or(0, |node| node.depth as usize)
    }

    /// The least number above those of all its variables.
    #[inline]
    pub fn var_bound(&self) -> u32 {
        match &self.0 {
            Repr::Var(var) => var.0 + 1,
            Repr::App(node) => node.var_bound,
        }
    }

    /// Whether it has no variables.
    #[inline]
    pub fn is_ground(&self) -> bool {
        self.var_bound() == 0
    }

    /// Runs one level of a recursion into its arguments, on a stack that fits.
    #[inline]
    pub fn descend<R>(&self, level: impl FnOnce() -> R) -> R {
        if self.depth() <= SHALLOW as usize { level() } else { deep(level) }
    }

    /// The term at each position, in preorder, starting with itself.
    pub fn subterms(&self) -> impl Iterator<Item = &Self> {
        let mut pending: SmallVec<[&Self; 8]> = SmallVec::from_elem(self, 1);
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.args().iter().rev());
            Some(term)
        })
    }

    /// Each occurrence of a variable, from left to right.
    pub fn var_occurrences(&self) -> impl Iterator<Item = Var> {
        self.subterms().filter_map(Self::as_var)
    }

    /// Its variables, in the order of their first occurrences.
    pub fn vars(&self) -> IndexSet<Var> {
        self.var_occurrences().collect()
    }

    /// Each occurrence of a symbol, in preorder.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.subterms().filter_map(Self::root)
    }

    /// Whether no variable occurs twice.
    pub fn is_linear(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.var_occurrences().all(|var| seen.insert(var))
    }

    /// Whether `other` is this term or lies within it.
    pub fn contains(&self, other: &Self) -> bool {
        self.subterms().any(|subterm| subterm == other)
    }

    /// The same top over the images of its arguments. A variable stays as it is.
    pub fn map_args(&self, image: impl FnMut(&Self) -> Self) -> Self {
        match self.view() {
            View::Var(_) | View::App(_, []) => self.clone(),
            View::App(symbol, args) => self.descend(|| Self::app(symbol, args.iter().map(image))),
        }
    }

    /// Replaces each occurrence of a variable, from left to right.
    pub fn map_vars(&self, image: &mut impl FnMut(Var) -> Self) -> Self {
        match self.as_var() {
            Some(var) => image(var),
            None if self.is_ground() => self.clone(),
            None => self.map_args(|arg| arg.map_vars(image)),
        }
    }

    /// Adds `offset` to the number of each variable. With the [`var_bound`](Self::var_bound) of
    /// another term, this renames the two apart.
    pub fn shift(&self, offset: u32) -> Self {
        self.map_vars(&mut |var| Self::var(Var(var.0 + offset)))
    }

    /// The variant whose variables are numbered from 0, by first occurrence.
    pub fn canonical(&self) -> Self {
        self.renumber(&mut IndexSet::new())
    }

    /// Renames each variable to its index in `seen`, to which new ones are added.
    pub fn renumber(&self, seen: &mut IndexSet<Var>) -> Self {
        self.map_vars(&mut |var| Self::var(Var(seen.insert_full(var).0 as u32)))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.depth > SHALLOW {
            deep(|| self.args.clear());
        }
    }
}

impl PartialEq for Term {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Var(x), Repr::Var(y)) => x == y,
            (Repr::App(s), Repr::App(t)) => {
                Arc::ptr_eq(s, t)
                    || s.hash == t.hash && s.symbol == t.symbol && self.descend(|| s.args == t.args)
            }
            _ => false,
        }
    }
}

impl Eq for Term {}

impl Hash for Term {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match &self.0 {
            Repr::Var(var) => u64::from(var.0),
            Repr::App(node) => node.hash,
        });
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Var(x), Repr::Var(y)) => x.cmp(y),
            (Repr::Var(_), Repr::App(_)) => Ordering::Less,
            (Repr::App(_), Repr::Var(_)) => Ordering::Greater,
            (Repr::App(s), Repr::App(t)) if Arc::ptr_eq(s, t) => Ordering::Equal,
            (Repr::App(s), Repr::App(t)) => (s.size, s.symbol)
                .cmp(&(t.size, t.symbol))
                .then_with(|| self.descend(|| s.args.cmp(&t.args))),
        }
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            View::Var(var) => write!(f, "x{}", var.0),
            View::App(symbol, []) => write!(f, "f{}", symbol.0),
            View::App(symbol, args) => self.descend(|| write!(f, "f{}{args:?}", symbol.0)),
        }
    }
}
