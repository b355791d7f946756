//! The names by which the meta level knows the symbols of a program.

use lopper_heap::Symbol;
use rustc_hash::FxHashMap;

/// What a program that imports `meta` knows of its own symbols.
#[derive(Clone, Debug)]
pub struct Reflection {
    pub(crate) constructors: [Symbol; 6],
    /// By symbol.
    pub(crate) names: Vec<Box<str>>,
    /// Some signs, such as `-` and `<`, name more than one.
    pub(crate) symbols: FxHashMap<Box<str>, Vec<Symbol>>,
}

impl Reflection {
    /// `constructors` are those of `Code`. Only the symbols in `nameable` are found by name.
    pub(crate) fn new(
        constructors: [Symbol; 6],
        names: Vec<Box<str>>,
        nameable: impl Iterator<Item = Symbol>,
    ) -> Self {
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        for symbol in nameable {
            symbols.entry(names[symbol.index()].clone()).or_default().push(symbol);
        }
        Self { constructors, names, symbols }
    }
}
