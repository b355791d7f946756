//! Matching modulo a theory, by backtracking.

use lopper_limits::{Work, deep};

use super::steps::Goal;
use super::{Kind, Theory, ac, sequence};
use crate::substitution::Substitution;
use crate::term::{Term, View};

/// What is left to do, and what has been found.
#[derive(Clone)]
struct Problem {
    goals: Vec<Goal>,
    matcher: Substitution,
}

struct Search<'a, 'w> {
    theory: &'a Theory,
    work: &'a mut Work<'w>,
    found: Vec<Substitution>,
    most: usize,
}

impl Theory {
    /// The first `most` substitutions that take a pattern to a term, or as many as the work allows.
    /// Both must be in normal form.
    pub fn matchers(
        &self,
        pattern: &Term,
        term: &Term,
        most: usize,
        work: &mut Work,
    ) -> Vec<Substitution> {
        let goals = vec![Goal::Match(pattern.clone(), term.clone())];
        let mut search = Search { theory: self, work, found: Vec::new(), most };
        search.solve(Problem { goals, matcher: Substitution::new() });
        search.found
    }
}

/// Each method says whether the search is over.
impl Search<'_, '_> {
    fn solve(&mut self, mut problem: Problem) -> bool {
        if self.work.spend(6).is_none() {
            return true;
        }
        deep(|| match problem.goals.pop() {
            None => {
                self.found.push(problem.matcher);
                self.found.len() >= self.most
            }
            Some(Goal::Match(pattern, term)) => self.decompose(&pattern, &term, problem),
            Some(Goal::Share(symbol, patterns, terms)) => {
                let take = &mut |goals: &[Goal]| self.solve_with(&problem, goals);
                ac::share(symbol, patterns, &terms, &problem.matcher, take)
            }
        })
    }

    fn solve_with(&mut self, problem: &Problem, goals: &[Goal]) -> bool {
        let goals = [&problem.goals, goals].concat();
        self.solve(Problem { goals, matcher: problem.matcher.clone() })
    }

    fn decompose(&mut self, pattern: &Term, term: &Term, mut problem: Problem) -> bool {
        let (symbol, args) = match pattern.view() {
            View::Var(_) => {
                return problem.matcher.extend_to_match(pattern, term) && self.solve(problem);
            }
            View::App(symbol, args) if term.root() == Some(symbol) => (symbol, args),
            View::App(..) => return false,
        };
        let pairwise = |args: &mut dyn Iterator<Item = &Term>| -> Vec<_> {
            args.zip(term.args()).map(|(arg, it)| Goal::Match(arg.clone(), it.clone())).collect()
        };
        let theory = self.theory;
        let take = &mut |goals: &[Goal]| self.solve_with(&problem, goals);
        match theory.kind(symbol) {
            Kind::Free => take(&pairwise(&mut args.iter())),
            Kind::Commutative => {
                take(&pairwise(&mut args.iter())) || take(&pairwise(&mut args.iter().rev()))
            }
            Kind::Ac => ac::share(symbol, args.to_vec(), term.args(), &problem.matcher, take),
            Kind::List => sequence::split(args, term.args(), |s, t| theory.may_unify(s, t), take),
        }
    }
}
