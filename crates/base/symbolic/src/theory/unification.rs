//! Unification modulo a theory. The root of each equation says which theory splits it into cases.

use lopper_limits::Work;

use super::steps::Branch;
use super::{Kind, Theory, ac, free, sequence};
use crate::substitution::Substitution;
use crate::term::{Symbol, Term, Var, View};

/// A larger equation is given up on.
const MAX_SIZE: usize = 5_000;

/// Equations that are still to be solved, and the idempotent solution of the others.
#[derive(Clone)]
struct Problem {
    equations: Vec<(Term, Term)>,
    unifier: Substitution,
    /// The first variable that has not been used.
    fresh: u32,
}

impl Problem {
    fn with(mut self, branch: Branch) -> Self {
        self.equations.extend(branch.equations);
        self.fresh += branch.new_vars;
        self
    }
}

/// Whether two terms unify in the free theory once each occurrence of a variable is made a new one.
pub fn may_unify(left: &Term, right: &Term) -> bool {
    may_unify_but_for(left, right, |_| false)
}

/// The same, without looking under the symbols that `has_axioms`.
fn may_unify_but_for(
    left: &Term,
    right: &Term,
    has_axioms: impl Fn(Symbol) -> bool + Copy,
) -> bool {
    let Some((f, g)) = left.root().zip(right.root()) else { return true };
    let mut pairs = left.args().iter().zip(right.args());
    f == g
        && (has_axioms(f)
            || left.descend(|| pairs.all(|(s, t)| may_unify_but_for(s, t, has_axioms))))
}

impl Theory {
    /// A complete set of unifiers of all the pairs at once, unless the work runs out. The terms
    /// must be in normal form. New variables are numbered from `fresh`.
    ///
    /// The free theory spends no work, and never gives up.
    pub fn unifiers<'t>(
        &self,
        pairs: impl IntoIterator<Item = (&'t Term, &'t Term)>,
        fresh: u32,
        work: &mut Work,
    ) -> Option<Vec<Substitution>> {
        if self.is_free() {
            return Some(Vec::from_iter(free::unify_all(pairs)));
        }
        let mut equations: Vec<_> =
            pairs.into_iter().map(|(left, right)| (left.clone(), right.clone())).collect();
        equations.reverse();
        let mut pending = vec![Problem { equations, unifier: Substitution::new(), fresh }];
        let mut unifiers = Vec::new();
        while let Some(mut problem) = pending.pop() {
            let Some((left, right)) = problem.equations.pop() else {
                unifiers.push(problem.unifier);
                continue;
            };
            let [left, right] = [left, right].map(|it| self.update(it, &problem.unifier));
            (left.size() + right.size() <= MAX_SIZE).then_some(())?;
            // Binding a variable visits all that is bound already.
            let bound: usize = problem.unifier.iter().map(|(_, value)| value.size()).sum();
            work.spend(20 + 4 * (left.size() + right.size()) + bound)?;
            match (left.view(), right.view()) {
                _ if left == right => pending.push(problem),
                (View::Var(var), _) => pending.extend(self.bind(var, &right, problem)),
                (_, View::Var(var)) => pending.extend(self.bind(var, &left, problem)),
                (View::App(f, _), View::App(g, _)) if f != g => {}
                (View::App(symbol, ss), View::App(_, ts)) => {
                    let branches = self.branches(symbol, [ss, ts], problem.fresh, work)?;
                    pending.extend(branches.into_iter().map(|it| problem.clone().with(it)));
                }
            }
        }
        Some(unifiers)
    }

    /// A quick test that terms in normal form pass if they unify.
    pub fn may_unify(&self, left: &Term, right: &Term) -> bool {
        may_unify_but_for(left, right, |symbol| self.kind(symbol) != Kind::Free)
    }

    /// The instance of a term in normal form, which is not built again if it is the same.
    fn update(&self, term: Term, substitution: &Substitution) -> Term {
        let is_changed = term.var_occurrences().any(|var| substitution.get(var).is_some());
        if is_changed { self.instance(&term, substitution) } else { term }
    }

    fn branches(
        &self,
        symbol: Symbol,
        [ss, ts]: [&[Term]; 2],
        fresh: u32,
        work: &mut Work,
    ) -> Option<Vec<Branch>> {
        let in_order = || Branch::of(ss.iter().cloned().zip(ts.iter().cloned()));
        Some(match self.kind(symbol) {
            Kind::Free => vec![in_order()],
            Kind::Commutative => {
                vec![in_order(), Branch::of(ss.iter().rev().cloned().zip(ts.iter().cloned()))]
            }
            Kind::Ac => ac::branches(symbol, [ss, ts], fresh, work)?,
            Kind::List => sequence::branches([ss, ts], fresh),
        })
    }

    fn bind(&self, var: Var, term: &Term, problem: Problem) -> Option<Problem> {
        if term.var_occurrences().any(|other| other == var) {
            return Some(problem.with(sequence::absorption(var, term)?));
        }
        let binding = Substitution::from_iter([(var, term.clone())]);
        let old =
            problem.unifier.iter().map(|(it, value)| (it, self.update(value.clone(), &binding)));
        Some(Problem { unifier: old.chain([(var, term.clone())]).collect(), ..problem })
    }
}
