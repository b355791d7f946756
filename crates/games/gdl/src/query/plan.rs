//! Rules, compiled for each way in which they are called.

use std::ops::Index;

use crate::pattern::{Matcher, Pattern, Var};
use crate::rules::Phase;
use crate::term::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ProcedureId(pub u32);

/// Procedures. Index it by [`ProcedureId`].
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(super) procedures: Vec<Procedure>,
}

impl Index<ProcedureId> for Plan {
    type Output = Procedure;

    fn index(&self, id: ProcedureId) -> &Procedure {
        &self.procedures[id.0 as usize]
    }
}

/// Answers one atom: takes the values of some of its variables, and gives those of others.
#[derive(Debug)]
pub(crate) struct Procedure {
    pub(super) phase: Phase,
    pub(super) method: Method,
}

#[derive(Debug)]
pub(super) enum Method {
    Lookup(Lookup),
    Derive(Vec<Clause>),
}

/// An index on the stored atoms of a relation.
#[derive(Debug)]
pub(super) struct Lookup {
    pub relation: Symbol,
    pub matcher: Matcher,
    pub variables: usize,
    pub inputs: Box<[Var]>,
    pub outputs: Box<[Var]>,
}

#[derive(Debug)]
pub(super) struct Clause {
    pub variables: usize,
    pub inputs: Box<[Var]>,
    pub body: Body,
    pub outputs: Box<[Pattern]>,
}

/// The conditions of a rule, in the order in which they are tried.
#[derive(Debug)]
pub(crate) struct Body {
    /// These give values to all the variables that are wanted.
    pub(super) search: Vec<Step>,
    /// One solution of these is enough.
    pub(super) check: Vec<Step>,
}

#[derive(Debug)]
pub(super) enum Step {
    Match(Pattern, Matcher),
    /// Some pair differs.
    Distinct(Vec<[Pattern; 2]>),
    /// The atom is stored or, with `false`, it is not.
    Stored(Pattern, bool),
    /// Goes on with each answer.
    Call(Call),
    /// There is no answer.
    Refute(Call),
}

#[derive(Debug)]
pub(super) struct Call {
    pub procedure: ProcedureId,
    pub inputs: Box<[Var]>,
    pub outputs: Box<[Var]>,
}
