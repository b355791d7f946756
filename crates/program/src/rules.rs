//! Functions and systems.

use lopper_heap::Symbol;
use lopper_term::Type;

use crate::{Expr, Pattern, SystemId};

/// One condition after `when`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A term that must be `true`.
    Test(Expr),
    /// `let pattern = term`. The pattern's variables are new, though one may repeat within it.
    Let(Pattern, Expr),
}

/// An equation of a function, or the two sides of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// One for each argument of the function, or the one left side of the rule.
    pub patterns: Vec<Pattern>,
    /// Tried from left to right once the patterns match.
    pub guards: Vec<Guard>,
    /// The right side.
    pub body: Expr,
    /// The name of each [`crate::Var`], by its number.
    pub variables: Vec<Box<str>>,
}

/// Whether a function's results are cached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caching {
    /// As the run's setting says.
    #[default]
    Default,
    /// `memo fun`
    Always,
    /// `nomemo fun`
    Never,
}

/// Ordered equations, of which the first that applies gives the one result.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name and type are in the signature.
    pub symbol: Symbol,
    /// In the order tried. There may be none.
    pub equations: Vec<Clause>,
    /// Whether its results are cached.
    pub caching: Caching,
}

/// A named rule of a system.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Unique in its system.
    pub name: Box<str>,
    /// The most general type of both sides. The rule applies at subterms of its instances.
    pub ty: Type,
    /// It has one pattern.
    pub clause: Clause,
}

/// Rules that make a step relation.
#[derive(Clone, Debug)]
pub struct System {
    /// As declared. Two systems may have the same name.
    pub name: Box<str>,
    /// The systems whose rules follow its own, with no cycle.
    pub extends: Vec<SystemId>,
    /// Its own rules, in the order written.
    pub rules: Vec<Rule>,
}

/// A well-typed term to evaluate, as `eval` or the command line gives it.
#[derive(Clone, Debug)]
pub struct Query {
    /// Its only variables are those of its `let`s.
    pub expr: Expr,
    /// How many variables it has.
    pub variables: usize,
    /// Its most general type.
    pub ty: Type,
}
