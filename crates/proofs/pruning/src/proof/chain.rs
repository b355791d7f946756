//! Equational proofs, and the checker that replays them. It shares no code with egg.

use std::collections::BTreeMap;

use crate::formula::{Equation, Formula, Statement};

/// A statement that a proof may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axiom {
    /// That of a law, a lemma, or an earlier case of the same rule.
    pub name: String,
    /// What it says, for all values of its variables.
    pub statement: Statement,
}

/// One link of a chain of equations.
#[derive(Clone, Debug)]
pub struct Link {
    /// What it uses, at one place and in either direction. `None` is a hypothesis.
    pub axiom: Option<Axiom>,
    /// The term reached.
    pub term: Formula,
}

/// A chain from the left side of a conclusion to its right side.
#[derive(Clone, Debug)]
pub struct Proof {
    /// What it proves.
    pub statement: Statement,
    /// The chain.
    pub links: Vec<Link>,
}

/// Terms for the variables of an axiom.
pub(super) type Substitution<'a> = BTreeMap<usize, &'a Formula>;

impl Link {
    /// The name of what it uses.
    pub fn reason(&self) -> &str {
        self.axiom.as_ref().map_or("hypothesis", |axiom| &axiom.name)
    }

    /// Whether it leads from `before` to its term.
    fn follows(&self, before: &Formula, hypotheses: &[Equation]) -> bool {
        differs_once(before, &self.term, &|one, other| match &self.axiom {
            None => hypotheses.iter().any(|it| [&it.left, &it.right] == [one, other]),
            Some(Axiom { statement, .. }) => {
                let Equation { left, right } = &statement.conclusion;
                instances(&statement.hypotheses, hypotheses)
                    .into_iter()
                    .any(|mut it| matches(left, one, &mut it) && matches(right, other, &mut it))
            }
        })
    }
}

impl Proof {
    /// Whether each link follows from the one before, and the last reaches the right side.
    pub fn replays(&self) -> bool {
        let Statement { hypotheses, conclusion } = &self.statement;
        let end = self.links.iter().try_fold(&conclusion.left, |before, link| {
            link.follows(before, hypotheses).then_some(&link.term)
        });
        end == Some(&conclusion.right)
    }

    /// The axioms that it uses, with repeats.
    pub fn axioms(&self) -> impl Iterator<Item = &Axiom> {
        self.links.iter().filter_map(|link| link.axiom.as_ref())
    }
}

/// Whether two terms are the same but for one pair of parts, which `is_step` relates either way.
fn differs_once<'a>(
    one: &'a Formula,
    other: &'a Formula,
    is_step: &impl Fn(&'a Formula, &'a Formula) -> bool,
) -> bool {
    let inside = || match (one, other) {
        (Formula::Apply(op, ones), Formula::Apply(same, others)) if op == same => {
            (0..2).any(|at| {
                ones[1 - at] == others[1 - at] && differs_once(&ones[at], &others[at], is_step)
            })
        }
        _ => false,
    };
    is_step(one, other) || is_step(other, one) || inside()
}

fn matches<'a>(pattern: &Formula, term: &'a Formula, found: &mut Substitution<'a>) -> bool {
    match (pattern, term) {
        (Formula::Var(var), _) => *found.entry(*var).or_insert(term) == term,
        (Formula::Apply(op, patterns), Formula::Apply(same, terms)) if op == same => {
            patterns.iter().zip(&**terms).all(|(pattern, term)| matches(pattern, term, found))
        }
        _ => pattern == term,
    }
}

/// The substitutions under which each of `needed` is one of `given`.
pub(super) fn instances<'a>(needed: &[Equation], given: &'a [Equation]) -> Vec<Substitution<'a>> {
    let sides = given.iter().flat_map(|it| [[&it.left, &it.right], [&it.right, &it.left]]);
    needed.iter().fold(vec![Substitution::new()], |partial, needed| {
        let extended = |so_far: &Substitution<'a>, [left, right]: [&'a Formula; 2]| {
            let mut it = so_far.clone();
            (matches(&needed.left, left, &mut it) && matches(&needed.right, right, &mut it))
                .then_some(it)
        };
        let pairs = partial.iter().flat_map(|it| sides.clone().map(move |sides| (it, sides)));
        pairs.filter_map(|(so_far, sides)| extended(so_far, sides)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formula::{A, B, C};

    fn chain(statement: Statement, axiom: &Statement, term: Formula) -> Proof {
        let axiom = Some(Axiom { name: "axiom".into(), statement: axiom.clone() });
        Proof { statement, links: vec![Link { axiom, term }] }
    }

    #[test]
    fn a_link_uses_its_axiom_once() {
        let idempotent = (A + A).equals(A).into();
        let replays = |from: Formula, to: Formula| {
            chain(from.equals(to.clone()).into(), &idempotent, to).replays()
        };
        assert!(replays(C * (B + B), C * B) && replays(C * B, (C + C) * B));
        assert!(!replays(C * (A + B), C * A) && !replays(B * B, B));
        assert!(!replays((A + A) * (B + B), A * B) && !replays(C * (B + B), C + B));
    }

    #[test]
    fn a_chain_must_reach_the_right_side() {
        assert!(!chain((B + B).equals(C).into(), &(A + A).equals(A).into(), B).replays());
    }

    #[test]
    fn a_conditional_axiom_needs_its_hypothesis() {
        let assuming = |hypothesis: Equation| Statement {
            hypotheses: vec![hypothesis],
            conclusion: (A + B * C).equals(A),
        };
        let irrelevance = assuming((A + B).equals(A));
        assert!(chain(assuming(A.equals(A + B)), &irrelevance, A).replays());
        assert!(!chain(assuming((A + C).equals(A)), &irrelevance, A).replays());
        assert!(!chain((A + B * C).equals(A).into(), &irrelevance, A).replays());
    }
}
