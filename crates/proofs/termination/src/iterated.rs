//! Families of terms such as `f(s^(2n+1)(0))`, for reductions that never repeat themselves.
//!
//! An *iterated context* is a context applied some number of times, its *exponent*. A family is an
//! ordinary term with more symbols: one for each context and parameter, which stands for that many
//! applications. Those of one context commute, and in a *tidy* term the applications that are
//! certain come first, where rules can match them.

use std::array;

use lopper_symbolic::{Symbol, Term, Var, matches};

/// The variable that marks the holes of a context.
pub(crate) const HOLE: Var = Var(0);

/// A natural number that a family depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    N,
    M,
    /// In an induction, the turns that have been taken.
    Done,
    /// And those that are left.
    Left,
}

impl Parameter {
    pub const ALL: [Self; 4] = [Self::N, Self::M, Self::Done, Self::Left];
}

/// A constant plus multiples of the parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exponent {
    pub constant: usize,
    pub factors: [usize; 4],
}

impl Exponent {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(constant: usize) -> Self {
        Self { constant, factors: [0; 4] }
    }

    pub fn of(parameter: Parameter) -> Self {
        Self { constant: 0, factors: Parameter::ALL.map(|it| usize::from(it == parameter)) }
    }

    /// `self + factor * other`
    pub fn plus(self, factor: usize, other: Self) -> Self {
        Self {
            constant: self.constant + factor * other.constant,
            factors: array::from_fn(|index| self.factors[index] + factor * other.factors[index]),
        }
    }

    pub fn successor(self) -> Self {
        self.plus(1, Self::constant(1))
    }
}

pub(crate) struct IteratedContexts<'a> {
    pub contexts: &'a [Term],
    /// The number of the system's own symbols, which those of the iterated contexts follow.
    pub own_symbols: usize,
}

impl IteratedContexts<'_> {
    /// The context and the parameter of a term's root, if that is an iterated context.
    pub fn root(&self, term: &Term) -> Option<(usize, Parameter)> {
        let index = term.root()?.index().checked_sub(self.own_symbols)?;
        let count = Parameter::ALL.len();
        Some((index / count, Parameter::ALL[index % count]))
    }

    /// How often a context is applied at the top of a term, and what to.
    pub fn peel(&self, context: usize, term: &Term) -> (Exponent, Term) {
        let (mut exponent, mut core) = (Exponent::ZERO, term.clone());
        loop {
            (exponent, core) = match self.root(&core) {
                Some((own, parameter)) if own == context => {
                    (exponent.plus(1, Exponent::of(parameter)), core.args()[0].clone())
                }
                _ => match matches(&self.contexts[context], &core) {
                    Some(matcher) => (exponent.successor(), matcher.apply(&Term::var(HOLE))),
                    None => return (exponent, core),
                },
            };
        }
    }

    /// The tidy iterated context over a tidy term.
    pub fn build(&self, context: usize, exponent: Exponent, base: &Term) -> Term {
        let (below, mut term) = self.peel(context, base);
        let exponent = exponent.plus(1, below);
        for (index, &factor) in exponent.factors.iter().enumerate() {
            let symbol = Symbol((self.own_symbols + context * Parameter::ALL.len() + index) as u32);
            term = (0..factor).fold(term, |inner, _| Term::app(symbol, [inner]));
        }
        let wrap = |inner: Term, _| self.contexts[context].map_vars(&mut |_| inner.clone());
        (0..exponent.constant).fold(term, wrap)
    }

    /// The tidy term with other exponents for the parameters.
    pub fn substitute(&self, term: &Term, image: &impl Fn(Parameter) -> Exponent) -> Term {
        let term = term.map_args(|arg| self.substitute(arg, image));
        match self.root(&term) {
            Some((context, parameter)) => self.build(context, image(parameter), &term.args()[0]),
            None => term,
        }
    }

    pub fn tidy(&self, term: &Term) -> Term {
        self.substitute(term, &Exponent::of)
    }

    /// A term of the family that is well sorted only if all are: a context that fits into itself once
    /// does so any number of times.
    pub fn sample(&self, family: &Term) -> Term {
        self.substitute(family, &|_| Exponent::constant(2))
    }

    /// An induction's term, with so many turns taken and so many left.
    pub fn turn(&self, invariant: &Term, done: Exponent, left: Exponent) -> Term {
        self.substitute(invariant, &|parameter| match parameter {
            Parameter::Done => done,
            Parameter::Left => left,
            other => Exponent::of(other),
        })
    }

    /// An induction's term before and after any one turn.
    pub fn around_turn(&self, invariant: &Term) -> [Term; 2] {
        let [done, left] = [Parameter::Done, Parameter::Left].map(Exponent::of);
        [self.turn(invariant, done, left.successor()), self.turn(invariant, done.successor(), left)]
    }
}
