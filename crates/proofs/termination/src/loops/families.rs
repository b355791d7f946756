//! Guesses at families of terms that may not terminate.

use indexmap::{IndexMap, IndexSet};
use lopper_symbolic::{Rule, Substitution, Symbol, Term, Var, View};
use petgraph::unionfind::UnionFind;

use crate::iterated::{Exponent, HOLE, IteratedContexts, Parameter};

const MAX_LEAVES: usize = 16;
const MAX_CONTEXTS: usize = 24;
const MAX_LEAF_SIZE: usize = 3;

/// The finest sorts under which the rules are well sorted. They only keep the guesses few.
struct Sorts {
    /// For each symbol, the place of its result. Those of its arguments follow.
    places: IndexMap<Symbol, usize>,
    classes: UnionFind<usize>,
}

impl Sorts {
    fn new(rules: &[Rule]) -> Self {
        let mut sorts = Self { places: IndexMap::new(), classes: UnionFind::new_empty() };
        for Rule { lhs, rhs } in rules {
            let (whole, mut variables) = (sorts.classes.new_set(), IndexMap::new());
            let mut pending = vec![(lhs, whole), (rhs, whole)];
            while let Some((term, place)) = pending.pop() {
                let own = match term.view() {
                    View::Var(var) => *variables.entry(var).or_insert(place),
                    View::App(symbol, args) => sorts.declare(symbol, args.len()),
                };
                sorts.classes.union(own, place);
                pending.extend(term.args().iter().zip(own + 1..));
            }
        }
        sorts
    }

    fn declare(&mut self, symbol: Symbol, arity: usize) -> usize {
        *self.places.entry(symbol).or_insert_with(|| {
            let result = self.classes.new_set();
            (0..arity).for_each(|_| _ = self.classes.new_set());
            result
        })
    }

    fn of_term(&self, term: &Term) -> Option<usize> {
        Some(self.classes.find(self.places[&term.root()?]))
    }

    fn of_variable(&self, var: Var, term: &Term) -> Option<usize> {
        term.subterms().find_map(|parent| {
            let index = parent.args().iter().position(|arg| arg.as_var() == Some(var))?;
            Some(self.classes.find(self.places[&parent.root()?] + 1 + index))
        })
    }
}

/// The data that the rules speak of.
pub(super) struct Vocabulary {
    sorts: Sorts,
    /// Small ground terms.
    leaves: Vec<Term>,
    /// A constructor over holes and leaves.
    pub contexts: Vec<Term>,
}

impl Vocabulary {
    pub fn new(rules: &[Rule]) -> Self {
        let defined: IndexSet<_> = rules.iter().filter_map(|rule| rule.lhs.root()).collect();
        let terms = || rules.iter().flat_map(|rule| rule.lhs.subterms().chain(rule.rhs.subterms()));
        let data = || terms().filter(|term| term.root().is_some_and(|it| !defined.contains(&it)));
        let leaves: IndexSet<_> =
            data().filter(|it| it.is_ground() && it.size() <= MAX_LEAF_SIZE).collect();
        let leaves = leaves.into_iter().take(MAX_LEAVES).cloned().collect();
        let mut vocabulary = Self { sorts: Sorts::new(rules), leaves, contexts: Vec::new() };
        let shallow =
            data().filter(|term| term.args().iter().all(|it| it.is_var() || it.is_ground()));
        let contexts: IndexSet<_> =
            shallow.flat_map(|term| vocabulary.contexts_like(term)).collect();
        vocabulary.contexts = contexts.into_iter().take(MAX_CONTEXTS).collect();
        vocabulary
    }

    fn leaves_of(&self, sort: Option<usize>) -> impl Iterator<Item = &Term> {
        self.leaves.iter().filter(move |leaf| self.sorts.of_term(leaf) == sort)
    }

    /// Those with a hole for one variable of `term`, and leaves for the others.
    fn contexts_like(&self, term: &Term) -> Vec<Term> {
        let (sort, variables) = (|var| self.sorts.of_variable(var, term), term.vars());
        let holes = variables.iter().filter(|&&var| sort(var) == self.sorts.of_term(term));
        let fill = |hole: Var| {
            let choices = move |var: Var| match var == hole {
                true => vec![Term::var(HOLE)],
                false => self.leaves_of(sort(var)).cloned().collect(),
            };
            instances(term, choices).take(MAX_CONTEXTS)
        };
        holes.flat_map(|&hole| fill(hole)).collect()
    }

    /// Instances of a left side with a leaf, or an iterated context on one, for each variable.
    pub fn families(
        &self,
        iterated: &IteratedContexts<'_>,
        lhs: &Term,
    ) -> impl Iterator<Item = Term> {
        let [n, m] = [Parameter::N, Parameter::M].map(|it| Exponent::of(it).successor());
        let exponents = [n, m, n.plus(1, m), n.plus(1, n)];
        instances(lhs, move |var| {
            let (sort, mut choices) = (self.sorts.of_variable(var, lhs), Vec::new());
            for leaf in self.leaves_of(sort) {
                choices.push(leaf.clone());
                for context in (0..self.contexts.len())
                    .filter(|&it| self.sorts.of_term(&self.contexts[it]) == sort)
                {
                    choices
                        .extend(exponents.map(|exponent| iterated.build(context, exponent, leaf)));
                }
            }
            choices
        })
    }
}

/// Every instance of a term with one of its choices for each variable.
fn instances<F: Fn(Var) -> Vec<Term>>(
    term: &Term,
    choices: F,
) -> impl Iterator<Item = Term> + use<'_, F> {
    let choices: Vec<_> = term.vars().into_iter().map(|var| (var, choices(var))).collect();
    let count = choices.iter().fold(1usize, |count, (_, terms)| count.saturating_mul(terms.len()));
    (0..count).map(move |mut number| {
        let pick = |(var, terms): &(Var, Vec<Term>)| {
            let digit = number % terms.len();
            number /= terms.len();
            (*var, terms[digit].clone())
        };
        choices.iter().map(pick).collect::<Substitution>().apply(term)
    })
}
