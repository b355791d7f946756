//! Substitutions, and matching.

use smallvec::SmallVec;

use crate::term::{Term, Var, View};

/// A finite map from variables to terms. It leaves other variables as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substitution {
    /// Sorted by variable.
    bindings: SmallVec<[(Var, Term); 4]>,
}

impl Substitution {
    /// The identity.
    pub fn new() -> Self {
        Self::default()
    }

    #[inline]
    fn find(&self, var: Var) -> Result<usize, usize> {
        self.bindings.binary_search_by_key(&var, |(bound, _)| *bound)
    }

    /// The term for a variable, if it is bound.
    #[inline]
    pub fn get(&self, var: Var) -> Option<&Term> {
        self.find(var).ok().map(|index| &self.bindings[index].1)
    }

    /// Binds a variable, whether or not it was bound.
    pub fn bind(&mut self, var: Var, term: Term) {
        match self.find(var) {
            Ok(index) => self.bindings[index].1 = term,
            Err(index) => self.bindings.insert(index, (var, term)),
        }
    }

    /// Its bindings, in the order of their variables.
    pub fn iter(&self) -> impl Iterator<Item = (Var, &Term)> {
        self.bindings.iter().map(|(var, term)| (*var, term))
    }

    /// The instance of a term.
    pub fn apply(&self, term: &Term) -> Term {
        term.map_vars(&mut |var| self.get(var).cloned().unwrap_or(Term::var(var)))
    }

    /// Extends it so that it takes `pattern` to `term`. If that fails, it is left partly extended.
    pub fn extend_to_match(&mut self, pattern: &Term, term: &Term) -> bool {
        match pattern.view() {
            View::Var(var) => match self.find(var) {
                Ok(index) => self.bindings[index].1 == *term,
                Err(index) => {
                    self.bindings.insert(index, (var, term.clone()));
                    true
                }
            },
            View::App(symbol, args) => {
                let mut pairs = args.iter().zip(term.args());
                term.root() == Some(symbol)
                    && pattern.size() <= term.size()
                    && pattern.descend(|| pairs.all(|(arg, with)| self.extend_to_match(arg, with)))
            }
        }
    }
}

impl FromIterator<(Var, Term)> for Substitution {
    fn from_iter<I: IntoIterator<Item = (Var, Term)>>(bindings: I) -> Self {
        let mut substitution = Self::new();
        bindings.into_iter().for_each(|(var, term)| substitution.bind(var, term));
        substitution
    }
}

/// The substitution that takes `pattern` to `term`. The two may share variables.
pub fn matches(pattern: &Term, term: &Term) -> Option<Substitution> {
    let mut substitution = Substitution::new();
    substitution.extend_to_match(pattern, term).then_some(substitution)
}
