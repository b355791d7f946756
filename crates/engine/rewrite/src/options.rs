//! How an engine is asked to work.

use lopper_heap::Symbol;

/// What evaluates functions and matches rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The reference rewriter at first, and machine code for whatever turns out to be busy.
    #[default]
    Tiered,
    /// Machine code from the first call. Slower to start, and meant for testing the compiler.
    Eager,
    /// The reference rewriter alone.
    Reference,
}

/// Which functions are cached, beside those declared `memo` and except those declared `nomemo`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memo {
    /// Those for which it is seen to pay.
    #[default]
    Auto,
    /// None.
    Off,
    /// All.
    All,
}

/// How an [`crate::Engine`] works. No option changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// What evaluates.
    pub backend: Backend,
    /// What is cached.
    pub memo: Memo,
    /// Whether to keep a [`crate::Profile`], at some cost in speed.
    pub profile: bool,
    /// What to count.
    pub watch: Option<Watch>,
    /// For tests: poll at every call, and then give all free memory back.
    pub stress: bool,
}

/// A function whose calls the steps of a system are to count, cached or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watch {
    /// The function. Its calls of itself do not count.
    pub function: Symbol,
    /// Whether to keep the first argument of each call too.
    pub record: bool,
}
