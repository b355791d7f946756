//! Tree automata that accept all the reducts of a term.

use std::collections::{BTreeMap, BTreeSet};

use lopper_symbolic::{Rule, Term, Var, View};

use super::{Checked, Checker, require};
use crate::counterexample::{Automaton, State, Transition};

type States = BTreeSet<State>;

/// For each variable, the states that a run gives to its occurrences.
type Assignment = BTreeMap<Var, States>;

impl Checker<'_> {
    pub(super) fn automata(self, terms: &[Term; 2], automata: &[Automaton; 2]) -> Checked {
        require(self.rules.iter().all(Rule::is_proper), "a rule is not proper")?;
        let [left, right] = automata.each_ref().map(Runner::new);
        for (term, runner) in terms.iter().zip([&left, &right]) {
            let accepts = runner.run(term, &Assignment::new()).contains(&runner.accepting);
            require(accepts, "an automaton does not accept its term")?;
            self.closed_under_rewriting(runner)?;
        }
        let overlap = self.common(&left, &right)?.contains(&(left.accepting, right.accepting));
        require(!overlap, "the automata accept a common term")
    }

    /// Checks that a right side reaches every state that its left side does. One term stands for
    /// all the occurrences of a variable, so their states must have a term in common.
    fn closed_under_rewriting(self, runner: &Runner) -> Checked {
        let is_left_linear = self.rules.iter().all(Rule::is_left_linear);
        let common = if is_left_linear { BTreeSet::new() } else { self.common(runner, runner)? };
        let is_possible = |states: &States| {
            states.iter().all(|&p| states.iter().all(|&q| p == q || common.contains(&(p, q))))
        };
        for rule in self.rules {
            for (state, assignment) in self.runs(runner, &rule.lhs)? {
                self.tick()?;
                let is_closed = !assignment.values().all(is_possible)
                    || runner.run(&rule.rhs, &assignment).contains(&state);
                require(is_closed, "an automaton is not closed under rewriting")?;
            }
        }
        Ok(())
    }

    /// The states that a pattern can reach, each with the assignments under which it does.
    fn runs(self, runner: &Runner, pattern: &Term) -> Checked<BTreeSet<(State, Assignment)>> {
        let of_args = pattern.args().iter().map(|arg| pattern.descend(|| self.runs(runner, arg)));
        let of_args = of_args.collect::<Checked<Vec<_>>>()?;
        let mut runs = BTreeSet::new();
        for Transition { args, target, .. } in runner.transitions_for(pattern) {
            let mut assignments = vec![Assignment::new()];
            for ((&state, arg), of_arg) in args.iter().zip(pattern.args()).zip(&of_args) {
                self.tick()?;
                let here: Vec<_> = match arg.as_var() {
                    Some(var) => vec![Assignment::from([(var, States::from([state]))])],
                    None => {
                        let from = of_arg.range((state, Assignment::new())..);
                        from.take_while(|run| run.0 == state).map(|run| run.1.clone()).collect()
                    }
                };
                let both =
                    assignments.iter().flat_map(|old| here.iter().map(|new| merge(old, new)));
                assignments = both.collect();
            }
            for state in runner.closure([*target]) {
                runs.extend(assignments.iter().map(|assignment| (state, assignment.clone())));
            }
        }
        Ok(runs)
    }

    /// The pairs of states that some term reaches both of.
    fn common(self, left: &Runner, right: &Runner) -> Checked<BTreeSet<(State, State)>> {
        let mut pairs = BTreeSet::new();
        loop {
            let known = pairs.len();
            for s in left.transitions {
                self.tick()?;
                for t in right.transitions.iter().filter(|t| t.symbol == s.symbol) {
                    let meet = s.args.iter().zip(&t.args).all(|(&p, &q)| pairs.contains(&(p, q)));
                    if meet && !pairs.contains(&(s.target, t.target)) {
                        let (ps, qs) = (left.closure([s.target]), right.closure([t.target]));
                        pairs.extend(ps.iter().flat_map(|&p| qs.iter().map(move |&q| (p, q))));
                    }
                }
            }
            if pairs.len() == known {
                return Ok(pairs);
            }
        }
    }
}

fn merge(old: &Assignment, new: &Assignment) -> Assignment {
    let mut merged = old.clone();
    new.iter().for_each(|(var, states)| merged.entry(*var).or_default().extend(states));
    merged
}

/// An automaton, with its epsilon transitions indexed by their sources.
struct Runner<'a> {
    transitions: &'a [Transition],
    epsilons: BTreeMap<State, States>,
    accepting: State,
}

impl<'a> Runner<'a> {
    fn new(automaton: &'a Automaton) -> Self {
        let mut epsilons = BTreeMap::<State, States>::new();
        for &(from, to) in &automaton.epsilons {
            epsilons.entry(from).or_default().insert(to);
        }
        Self { transitions: &automaton.transitions, epsilons, accepting: automaton.accepting }
    }

    fn transitions_for(&self, term: &Term) -> impl Iterator<Item = &'a Transition> {
        let fits =
            |it: &&Transition| Some(it.symbol) == term.root() && it.args.len() == term.args().len();
        self.transitions.iter().filter(fits)
    }

    fn closure(&self, states: impl IntoIterator<Item = State>) -> States {
        let (mut pending, mut closure) = (Vec::from_iter(states), States::new());
        while let Some(state) = pending.pop() {
            if closure.insert(state) {
                pending.extend(self.epsilons.get(&state).into_iter().flatten());
            }
        }
        closure
    }

    /// The states that a term reaches.
    fn run(&self, term: &Term, assignment: &Assignment) -> States {
        match term.view() {
            View::Var(var) => self.closure(assignment.get(&var).into_iter().flatten().copied()),
            View::App(_, args) => {
                let args = args.iter().map(|arg| term.descend(|| self.run(arg, assignment)));
                let args: Vec<_> = args.collect();
                let fits =
                    |it: &&Transition| it.args.iter().zip(&args).all(|(p, arg)| arg.contains(p));
                self.closure(self.transitions_for(term).filter(fits).map(|it| it.target))
            }
        }
    }
}
