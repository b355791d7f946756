//! Bodies with `or` and `and`, and the normal rules that they come to.

use std::sync::Arc;

use crate::pattern::Var;
use crate::rules::{Atom, Literal, Origin, Rule};
use crate::term::Terms;

/// The most rules that one conjunction is multiplied out to. A disjunction that would pass this
/// becomes a relation of its own.
const MAX_EXPANSION: usize = 256;

/// A formula in negation normal form.
pub(super) enum Formula {
    Literal(Literal),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    /// A disjunction. One of `distinct`s alone is common, and stays a single test.
    pub fn any(parts: Vec<Self>) -> Self {
        let pairs = parts.iter().map(|part| match part {
            Self::Literal(Literal::Distinct(pairs)) => Some(pairs.as_slice()),
            _ => None,
        });
        match pairs.collect::<Option<Vec<_>>>() {
            Some(pairs) => Self::Literal(Literal::Distinct(pairs.concat())),
            None => Self::Any(parts),
        }
    }

    fn count_variables(&self, counts: &mut [usize]) {
        match self {
            Self::Literal(literal) => literal.variables().iter().for_each(|var| counts[var.0] += 1),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.count_variables(counts));
            }
        }
    }
}

/// The normal rules that say what `head <= body` does.
pub(super) fn normalise(
    terms: &mut Terms,
    head: Atom,
    body: &Formula,
    origin: Origin,
) -> Vec<Rule> {
    let mut uses = vec![0; origin.variables.len()];
    head.pattern.variables().iter().for_each(|var| uses[var.0] += 1);
    body.count_variables(&mut uses);
    let mut expansion = Expansion { terms, origin: Arc::new(origin), uses, rules: Vec::new() };
    let bodies = expansion.bodies(body);
    expansion.define(&head, bodies);
    expansion.rules
}

struct Expansion<'a> {
    terms: &'a mut Terms,
    origin: Arc<Origin>,
    /// How often each variable occurs in the whole sentence.
    uses: Vec<usize>,
    rules: Vec<Rule>,
}

impl Expansion<'_> {
    fn define(&mut self, head: &Atom, bodies: Vec<Vec<Literal>>) {
        let rule = |body| Rule { head: head.clone(), body, origin: Arc::clone(&self.origin) };
        self.rules.extend(bodies.into_iter().map(rule));
    }

    /// The disjunctive normal form.
    fn bodies(&mut self, formula: &Formula) -> Vec<Vec<Literal>> {
        match formula {
            Formula::Literal(literal) => vec![vec![literal.clone()]],
            Formula::Any(parts) => parts.iter().flat_map(|part| self.bodies(part)).collect(),
            Formula::All(parts) => {
                parts.iter().fold(vec![Vec::new()], |bodies, part| self.conjoin(bodies, part))
            }
        }
    }

    fn conjoin(&mut self, mut bodies: Vec<Vec<Literal>>, part: &Formula) -> Vec<Vec<Literal>> {
        let mut branches = self.bodies(part);
        if branches.len() > 1 && bodies.len() * branches.len() > MAX_EXPANSION {
            branches = vec![vec![self.name(part, branches)]];
        }
        if let [only] = &branches[..] {
            bodies.iter_mut().for_each(|body| body.extend_from_slice(only));
            return bodies;
        }
        let pairs =
            bodies.iter().flat_map(|body| branches.iter().map(move |branch| (body, branch)));
        pairs.map(|(body, branch)| [&body[..], branch].concat()).collect()
    }

    /// Makes `part` a relation over the variables that it shares with the rest of the sentence.
    fn name(&mut self, part: &Formula, branches: Vec<Vec<Literal>>) -> Literal {
        let mut inside = vec![0; self.uses.len()];
        part.count_variables(&mut inside);
        let is_shared = |&var: &usize| (1..self.uses[var]).contains(&inside[var]);
        let shared: Vec<Var> = (0..inside.len()).filter(is_shared).map(Var).collect();
        let relation = self.terms.fresh_symbol(shared.len());
        let head = Atom::over(self.terms, relation, shared);
        self.define(&head, branches);
        Literal::Holds(head)
    }
}
