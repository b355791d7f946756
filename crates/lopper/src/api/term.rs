//! Terms, each with its program and its type.

use std::fmt;

use lopper_formats::Document;
use lopper_heap::View;
use lopper_signature::{CONS, NIL, Role, Type, TypeSymbol, as_bool, as_cons};

/// A term of some [`Program`](crate::Program). It displays in source syntax, and what it displays reads back.
///
/// A clone shares the term. Terms stay on the thread that made them.
///
/// ```
/// let program = lopper::Program::load("prelude")?;
/// let pair = program.normalise(r#"Pair("squares", [1 * 1, 2 * 2])"#)?;
/// assert_eq!(pair.constructor(), Some("Pair"));
/// let [name, squares] = &pair.arguments()[..] else { unreachable!() };
/// assert_eq!(name.as_str(), Some("squares"));
/// assert_eq!(squares.as_list().unwrap()[1].as_i64(), Some(4));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone)]
pub struct Term<'p> {
    pub(super) document: &'p Document,
    pub(super) term: lopper_heap::Term,
    pub(super) ty: Type,
}

impl Term<'_> {
    /// Another term of the same type.
    pub(super) fn like(&self, term: lopper_heap::Term) -> Self {
        self.typed(term, self.ty.clone())
    }

    fn typed(&self, term: lopper_heap::Term, ty: Type) -> Self {
        Self { document: self.document, term, ty }
    }

    /// Its value, if it is an integer that fits.
    pub fn as_i64(&self) -> Option<i64> {
        match self.term.view() {
            View::Int(value) => Some(value),
            View::BigInt(value) => value.try_into().ok(),
            _ => None,
        }
    }

    /// Its value, if it is `true` or `false`.
    pub fn as_bool(&self) -> Option<bool> {
        as_bool(&self.term)
    }

    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let View::Str(text) = self.term.view() { Some(text) } else { None }
    }

    /// Its elements, if it is a list whose end is known.
    pub fn as_list(&self) -> Option<Vec<Self>> {
        (self.ty.symbol() == Some(TypeSymbol::LIST)).then_some(())?;
        let (mut elements, mut rest) = (Vec::new(), self.term.borrowed());
        while let Some((first, tail)) = as_cons(rest) {
            elements.push(self.typed(first.to_term(), self.ty.args()[0].clone()));
            rest = tail;
        }
        (rest.symbol() == Some(NIL)).then_some(elements)
    }

    /// The name of the constructor at its root. A list, a literal and a stuck call have none.
    pub fn constructor(&self) -> Option<&str> {
        let document = self.document;
        let symbol = self.term.symbol().filter(|&it| it != NIL && it != CONS.symbol())?;
        let info = &document.program().signature()[symbol];
        let is_applied = info.params.len() == self.term.args().len();
        (info.role == Role::Constructor && is_applied).then(|| document.printer().name(symbol))
    }

    /// The arguments of its [`constructor`](Self::constructor), or none.
    pub fn arguments(&self) -> Vec<Self> {
        let Some(symbol) = self.constructor().and(self.term.symbol()) else { return Vec::new() };
        let params = &self.document.program().signature()[symbol].params;
        let types = params.iter().map(|param| param.instantiate(self.ty.args()));
        self.term.args().zip(types).map(|(arg, ty)| self.typed(arg.to_term(), ty)).collect()
    }
}

/// Terms are equal if they are identical, and of the same program.
impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.document, other.document) && self.term == other.term
    }
}

impl Eq for Term<'_> {}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.document.printer().show(&self.term))
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
