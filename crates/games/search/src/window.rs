//! What the ancestors of a node need to know of it, and what is known.
//!
//! Every method keeps one invariant. Under a window `(upper, lower)`, a node of value `v` may
//! return any `r` for which `upper ⊕ (lower ⊙ r) = upper ⊕ (lower ⊙ v)`.

use crate::Turn::{self, O, P};
use crate::algebra::{Algebra, Extended};

/// Two ends, of which an absent one is infinitely far.
///
/// As a *window*, they are α and β. As *bounds*, the exact value of a position lies between them;
/// that makes sense where ⊕ commutes and the tropical laws hold, since ≤ is then a partial order
/// that both operations respect.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Window<V> {
    pub upper: Option<V>,
    pub lower: Option<V>,
}

impl<V> Window<V> {
    pub const OPEN: Self = Self { upper: None, lower: None };

    /// The end that `turn` moves.
    #[inline(always)]
    pub fn end(&self, turn: Turn) -> Option<&V> {
        match turn {
            P => self.upper.as_ref(),
            O => self.lower.as_ref(),
        }
    }

    #[inline(always)]
    pub fn end_mut(&mut self, turn: Turn) -> &mut Option<V> {
        match turn {
            P => &mut self.upper,
            O => &mut self.lower,
        }
    }

    pub fn map<W>(&self, f: impl Fn(&V) -> W) -> Window<W> {
        Window { upper: self.upper.as_ref().map(&f), lower: self.lower.as_ref().map(&f) }
    }
}

impl<V: Clone + PartialEq> Window<V> {
    pub fn point(value: &V) -> Self {
        Self { upper: Some(value.clone()), lower: Some(value.clone()) }
    }

    /// A result for a position within `bounds`, if this window cannot tell them apart.
    pub fn settle<E>(&self, bounds: &Self, algebra: &impl Algebra<V, E>) -> Result<Option<V>, E> {
        let either = || bounds.lower.clone().or_else(|| bounds.upper.clone());
        if bounds.lower == bounds.upper {
            return Ok(either());
        }
        let (upper, lower) = (self.upper.as_ref(), self.lower.as_ref());
        let Some(least) = algebra.merge(O, lower, bounds.lower.as_ref())? else { return Ok(None) };
        let most = bounds.upper.as_ref().map(|most| algebra.fold(O, lower, most)).transpose()?;
        let same =
            Some(algebra.fold(P, upper, &least)?) == algebra.merge(P, upper, most.as_ref())?;
        Ok(if same { either() } else { None })
    }
}

/// What a visit returns beside its result: bounds, or nothing where no table could use them.
pub(crate) trait Bounds<V>: Sized {
    const KEPT: bool;

    fn from_window(window: impl FnOnce() -> Window<V>) -> Self;

    fn as_window(&self) -> Option<&Window<V>>;

    fn as_window_mut(&mut self) -> Option<&mut Window<V>>;

    fn to_window(&self) -> Window<V>
    where
        V: Clone,
    {
        self.as_window().map_or(Window::OPEN, Window::clone)
    }
}

impl<V> Bounds<V> for () {
    const KEPT: bool = false;

    fn from_window(_: impl FnOnce() -> Window<V>) {}

    fn as_window(&self) -> Option<&Window<V>> {
        None
    }

    fn as_window_mut(&mut self) -> Option<&mut Window<V>> {
        None
    }
}

impl<V> Bounds<V> for Window<V> {
    const KEPT: bool = true;

    fn from_window(window: impl FnOnce() -> Self) -> Self {
        window()
    }

    fn as_window(&self) -> Option<&Self> {
        Some(self)
    }

    fn as_window_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

/// The result of a visit.
pub(crate) struct Found<V, B> {
    pub value: V,
    pub bounds: B,
}

impl<V: Clone + PartialEq, B: Bounds<V>> Found<V, B> {
    #[inline(always)]
    pub fn exact(value: V) -> Self {
        Self { bounds: B::from_window(|| Window::point(&value)), value }
    }
}
