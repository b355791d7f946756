//! One view of terms, expressions and patterns, so that one routine lays them all out.

use dashu_int::IBig;
use lopper_heap::{Symbol, TermRef, View};
use lopper_program::{Expr, Literal, Pattern};
use lopper_term::Builtin;

/// What stands at the root of a tree.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    Int(i64),
    BigInt(&'a IBig),
    Str(&'a str),
    Unknown(&'a str),
    Variable(&'a str),
    /// A constant under so many successors.
    Tower(Symbol, u64),
    /// A symbol with so many children.
    App(Symbol, usize),
    /// `let name = child 0 in child 1`
    Let(&'a str),
}

pub(super) trait Tree<'a>: Copy {
    fn root(self) -> Root<'a>;
    fn child(self, index: usize) -> Self;
}

impl<'a> Tree<'a> for TermRef<'a> {
    #[inline]
    fn root(self) -> Root<'a> {
        match self.as_tower() {
            Some((symbol, 0)) => return Root::App(symbol, 0),
            Some((zero, height)) => return Root::Tower(zero, height),
            None => {}
        }
        match self.view() {
            View::Int(value) => Root::Int(value),
            View::BigInt(value) => Root::BigInt(value),
            View::Str(text) => Root::Str(text),
            View::App(head) if head.symbol() == Builtin::Unknown.symbol() => {
                Root::Unknown(lopper_term::as_unknown(self).unwrap_or_default())
            }
            View::App(head) => Root::App(head.symbol(), head.arity()),
        }
    }

    #[inline]
    fn child(self, index: usize) -> Self {
        self.arg(index)
    }
}

/// An expression or a pattern, with the names of its variables.
pub(super) struct Named<'a, T>(pub &'a T, pub &'a [Box<str>]);

impl<T> Clone for Named<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Named<'_, T> {}

fn literal(literal: &Literal) -> Root<'_> {
    match literal {
        Literal::Int(value) => Root::BigInt(value),
        Literal::Str(text) => Root::Str(text),
    }
}

impl<'a> Tree<'a> for Named<'a, Expr> {
    fn root(self) -> Root<'a> {
        match self.0 {
            Expr::Var(var) => Root::Variable(&self.1[var.index()]),
            Expr::Unknown(name) => Root::Unknown(name),
            Expr::Literal(value) => literal(value),
            Expr::Unapplied(symbol) => Root::App(*symbol, 0),
            Expr::App(symbol, args) => Root::App(*symbol, args.len()),
            Expr::Let(var, _) => Root::Let(&self.1[var.index()]),
        }
    }

    fn child(self, index: usize) -> Self {
        Self(&self.0.children()[index], self.1)
    }
}

impl<'a> Tree<'a> for Named<'a, Pattern> {
    fn root(self) -> Root<'a> {
        match self.0 {
            Pattern::Wildcard => Root::Variable("_"),
            Pattern::Var(var) => Root::Variable(&self.1[var.index()]),
            Pattern::Literal(value) => literal(value),
            Pattern::Unapplied(symbol) => Root::App(*symbol, 0),
            Pattern::App(symbol, args) => Root::App(*symbol, args.len()),
            Pattern::Segment(_) => Root::App(Builtin::Append.symbol(), 2),
        }
    }

    fn child(self, index: usize) -> Self {
        Self(&self.0.children()[index], self.1)
    }
}
