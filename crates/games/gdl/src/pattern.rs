//! Terms with variables: building them, matching them, and unifying them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::term::{Symbol, Term, Terms};

/// A variable, by its number in its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub usize);

/// A few terms.
pub(crate) type Tuple = SmallVec<[Term; 8]>;

/// A term with variables. It is no deeper than a sheet may nest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Ground(Term),
    Var(Var),
    /// Some argument has a variable.
    App(Symbol, Box<[Pattern]>),
}

impl Pattern {
    pub fn app(terms: &mut Terms, symbol: Symbol, args: Vec<Self>) -> Self {
        match args.iter().map(Self::as_ground).collect::<Option<Tuple>>() {
            Some(args) => Self::Ground(terms.app(symbol, &args)),
            None => Self::App(symbol, args.into()),
        }
    }

    pub fn as_ground(&self) -> Option<Term> {
        match self {
            Self::Ground(term) => Some(*term),
            _ => None,
        }
    }

    /// Its symbol and arguments, unless it is a variable.
    pub fn split(&self, terms: &Terms) -> Option<(Symbol, Vec<Self>)> {
        match self {
            Self::Var(_) => None,
            Self::App(symbol, args) => Some((*symbol, args.to_vec())),
            Self::Ground(term) => Some((
                terms.head(*term),
                terms.args(*term).iter().map(|&it| Self::Ground(it)).collect(),
            )),
        }
    }

    /// Each occurrence of a variable, from the left.
    pub fn variables(&self) -> Vec<Var> {
        let mut variables = Vec::new();
        self.collect_variables(&mut variables);
        variables
    }

    pub fn collect_variables(&self, variables: &mut Vec<Var>) {
        match self {
            Self::Ground(_) => {}
            Self::Var(var) => variables.push(*var),
            Self::App(_, args) => args.iter().for_each(|arg| arg.collect_variables(variables)),
        }
    }

    pub fn is_bound(&self, bound: &[bool]) -> bool {
        match self {
            Self::Ground(_) => true,
            Self::Var(var) => bound[var.0],
            Self::App(_, args) => args.iter().all(|arg| arg.is_bound(bound)),
        }
    }

    pub fn rename(&self, rename: &mut impl FnMut(Var) -> Var) -> Self {
        match self {
            Self::Ground(_) => self.clone(),
            Self::Var(var) => Self::Var(rename(*var)),
            Self::App(symbol, args) => {
                Self::App(*symbol, args.iter().map(|arg| arg.rename(rename)).collect())
            }
        }
    }

    /// Its instance, where `frame` holds the value of each variable.
    #[inline]
    pub fn build(&self, terms: &mut Terms, frame: &[Term]) -> Term {
        match self {
            Self::Ground(term) => *term,
            Self::Var(var) => frame[var.0],
            Self::App(symbol, args) => Self::build_app(*symbol, args, terms, frame),
        }
    }

    fn build_app(symbol: Symbol, args: &[Self], terms: &mut Terms, frame: &[Term]) -> Term {
        let mut values = Tuple::new();
        for arg in args {
            values.push(arg.build(terms, frame));
        }
        terms.app(symbol, &values)
    }

    /// Its instance, if that has ever been built.
    #[inline]
    pub fn find(&self, terms: &Terms, frame: &[Term]) -> Option<Term> {
        match self {
            Self::Ground(term) => Some(*term),
            Self::Var(var) => Some(frame[var.0]),
            Self::App(symbol, args) => Self::find_app(*symbol, args, terms, frame),
        }
    }

    fn find_app(symbol: Symbol, args: &[Self], terms: &Terms, frame: &[Term]) -> Option<Term> {
        let mut values = Tuple::new();
        for arg in args {
            values.push(arg.find(terms, frame)?);
        }
        terms.find(symbol, &values)
    }

    /// Whether the two have a common instance, their variables being taken apart.
    ///
    /// There is no occurs check, so a common instance may be infinite.
    pub fn unifies(&self, other: &Self, terms: &Terms) -> bool {
        if let (Self::Ground(a), Self::Ground(b)) = (self, other) {
            return a == b;
        }
        let offset = self.variables().iter().map(|var| var.0 + 1).max().unwrap_or(0);
        let mut pending = vec![(self.clone(), other.rename(&mut |var| Var(var.0 + offset)))];
        let (mut values, mut seen) = (FxHashMap::<Var, Self>::default(), FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            let [a, b] = [a, b].map(|mut side| {
                while let Self::Var(var) = side
                    && let Some(value) = values.get(&var)
                {
                    side = value.clone();
                }
                side
            });
            match (a, b) {
                (a, b) if a == b => {}
                (Self::Ground(_), Self::Ground(_)) => return false,
                (Self::Var(var), value) | (value, Self::Var(var)) => {
                    drop(values.insert(var, value))
                }
                (a, b) => match (a.split(terms), b.split(terms)) {
                    (Some((f, _)), Some((g, _))) if f != g => return false,
                    (Some((_, xs)), Some((_, ys))) if seen.insert((a, b)) => {
                        pending.extend(xs.into_iter().zip(ys));
                    }
                    _ => {}
                },
            }
        }
        true
    }
}

/// A pattern, in a place where it is known which of its variables have values.
#[derive(Clone, Debug)]
pub(crate) enum Matcher {
    Is(Term),
    Check(Var),
    Bind(Var),
    App(Symbol, Box<[Matcher]>),
}

impl Matcher {
    /// Marks the pattern's variables as bound.
    pub fn new(pattern: &Pattern, bound: &mut [bool]) -> Self {
        match pattern {
            Pattern::Ground(term) => Self::Is(*term),
            Pattern::Var(var) if std::mem::replace(&mut bound[var.0], true) => Self::Check(*var),
            Pattern::Var(var) => Self::Bind(*var),
            Pattern::App(symbol, args) => {
                Self::App(*symbol, args.iter().map(|arg| Self::new(arg, bound)).collect())
            }
        }
    }

    #[inline]
    pub fn matches(&self, term: Term, terms: &Terms, frame: &mut [Term]) -> bool {
        match self {
            Self::Is(expected) => term == *expected,
            Self::Check(var) => term == frame[var.0],
            Self::Bind(var) => {
                frame[var.0] = term;
                true
            }
            Self::App(symbol, args) => {
                terms.head(term) == *symbol && Self::all_match(args, terms.args(term), terms, frame)
            }
        }
    }

    fn all_match(matchers: &[Self], args: &[Term], terms: &Terms, frame: &mut [Term]) -> bool {
        matchers.iter().zip(args).all(|(matcher, &arg)| matcher.matches(arg, terms, frame))
    }
}
