//! Matching of flat terms, by backtracking.

use lopper_limits::deep;
use lopper_symbolic::{Substitution, Symbol, Term, View};

use super::{Axioms, Theory, cancel, operands};
use crate::work::Work;

/// A variable that is not the last takes its operands from among so many. A match that needs more
/// is missed, which can only lose a proof.
const MOST_OPERANDS: usize = 12;

#[derive(Clone)]
enum Goal {
    /// A pattern must match a term.
    Match(Term, Term),
    /// Some operands of a pattern must share out those of a term.
    Share(Symbol, Vec<Term>, Vec<Term>),
}

/// What is left to do, and what has been found.
#[derive(Clone)]
struct Problem {
    goals: Vec<Goal>,
    matcher: Substitution,
}

impl Problem {
    fn with(&self, goals: impl IntoIterator<Item = Goal>) -> Self {
        let mut problem = self.clone();
        problem.goals.extend(goals);
        problem
    }
}

impl Theory {
    /// Some substitution that takes a pattern to a term.
    pub(super) fn matcher(
        &self,
        pattern: &Term,
        term: &Term,
        work: &mut Work,
    ) -> Option<Substitution> {
        let goals = vec![Goal::Match(pattern.clone(), term.clone())];
        self.solve(Problem { goals, matcher: Substitution::new() }, work)
    }

    fn solve(&self, mut problem: Problem, work: &mut Work) -> Option<Substitution> {
        work.spend(6)?;
        deep(|| match problem.goals.pop() {
            None => Some(problem.matcher),
            Some(Goal::Match(pattern, term)) => self.decompose(&pattern, &term, problem, work),
            Some(Goal::Share(symbol, patterns, terms)) => {
                self.share(symbol, patterns, &terms, &problem, work)
            }
        })
    }

    fn decompose(
        &self,
        pattern: &Term,
        term: &Term,
        mut problem: Problem,
        work: &mut Work,
    ) -> Option<Substitution> {
        let (symbol, args) = match pattern.view() {
            View::Var(_) => {
                problem.matcher.extend_to_match(pattern, term).then_some(())?;
                return self.solve(problem, work);
            }
            View::App(symbol, args) => (term.root() == Some(symbol)).then_some((symbol, args))?,
        };
        let goal = |(pattern, term): (&Term, &Term)| Goal::Match(pattern.clone(), term.clone());
        let in_order = args.iter().zip(term.args()).map(goal);
        match self.0.get(&symbol) {
            None => self.solve(problem.with(in_order), work),
            Some(Axioms::Commutative) => self.solve(problem.with(in_order), work).or_else(|| {
                self.solve(problem.with(args.iter().rev().zip(term.args()).map(goal)), work)
            }),
            Some(Axioms::AssociativeCommutative) => {
                self.share(symbol, args.to_vec(), term.args(), &problem, work)
            }
        }
    }

    /// Takes the operand of the pattern that leaves the fewest choices.
    fn share(
        &self,
        symbol: Symbol,
        mut patterns: Vec<Term>,
        terms: &[Term],
        problem: &Problem,
        work: &mut Work,
    ) -> Option<Substitution> {
        (patterns.len() <= terms.len()).then_some(())?;
        let value = |pattern: &Term| problem.matcher.get(pattern.as_var()?);
        let copies = |pattern: &Term| patterns.iter().filter(|it| *it == pattern).count();
        let urgency = |&at: &usize| {
            (value(&patterns[at]).is_some(), !patterns[at].is_var(), copies(&patterns[at]))
        };
        let Some(next) = (0..patterns.len()).max_by_key(urgency) else {
            return terms.is_empty().then(|| self.solve(problem.clone(), work))?;
        };
        let (copies, pattern) = (copies(&patterns[next]), patterns.swap_remove(next));
        let mut give = |taken: &[Term]| {
            let (missing, rest) = cancel(taken, terms);
            missing.is_empty().then_some(())?;
            let own = Goal::Match(pattern.clone(), self.app(symbol, taken.iter().cloned()));
            self.solve(problem.with([Goal::Share(symbol, patterns.clone(), rest), own]), work)
        };
        match value(&pattern) {
            Some(bound) => give(operands(symbol, bound)),
            None if !pattern.is_var() => {
                terms.chunks(1).filter(|it| it[0].root() == pattern.root()).find_map(give)
            }
            None if patterns.is_empty() => give(terms),
            None => {
                let fit = terms.chunk_by(Term::eq).flat_map(|same| &same[..same.len() / copies]);
                let fit: Vec<_> = fit.take(MOST_OPERANDS).collect();
                (1..1usize << fit.len()).find_map(|set| {
                    let chosen = (0..fit.len()).filter(|at| set >> at & 1 == 1);
                    give(&chosen.map(|at| fit[at].clone()).collect::<Vec<_>>())
                })
            }
        }
    }
}
