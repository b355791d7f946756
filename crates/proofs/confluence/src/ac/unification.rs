//! Stickel's unification of flat terms.

use lopper_symbolic::{Substitution, Symbol, Term, Var, View};

use super::{Axioms, MAX_SIZE, Theory, cancel};
use crate::work::Work;

/// Equations that are still to be solved, and the idempotent solution of the others.
#[derive(Clone)]
struct Problem {
    equations: Vec<(Term, Term)>,
    unifier: Substitution,
    /// The first variable that has not been used.
    fresh: u32,
}

/// A distinct operand in an equation between nests.
struct Column {
    term: Term,
    /// How often it occurs: positive on the left, negative on the right.
    coefficient: isize,
}

/// For each column, how many copies of one new variable go into it.
type Row = Vec<usize>;

impl Theory {
    /// A complete set of unifiers. New variables are numbered from `fresh`.
    pub(super) fn unifiers(
        &self,
        left: &Term,
        right: &Term,
        fresh: u32,
        work: &mut Work,
    ) -> Option<Vec<Substitution>> {
        let equations = vec![(left.clone(), right.clone())];
        let mut pending = vec![Problem { equations, unifier: Substitution::new(), fresh }];
        let mut unifiers = Vec::new();
        while let Some(mut problem) = pending.pop() {
            match problem.equations.pop() {
                None => unifiers.push(problem.unifier),
                Some((left, right)) => {
                    let [left, right] =
                        [left, right].map(|it| self.instance(&it, &problem.unifier));
                    (left.size() + right.size() <= MAX_SIZE).then_some(())?;
                    work.spend(20 + 4 * (left.size() + right.size()))?;
                    pending.extend(self.branches(&left, &right, problem, work)?);
                }
            }
        }
        Some(unifiers)
    }

    /// The problems that together have the solutions of this one with one more equation.
    fn branches(
        &self,
        left: &Term,
        right: &Term,
        problem: Problem,
        work: &mut Work,
    ) -> Option<Vec<Problem>> {
        let with = |equations: &mut dyn Iterator<Item = (&Term, &Term)>| {
            let mut problem = problem.clone();
            problem.equations.extend(equations.map(|(s, t)| (s.clone(), t.clone())));
            problem
        };
        Some(match (left.view(), right.view()) {
            _ if left == right => vec![problem],
            (View::Var(var), _) => Vec::from_iter(self.bind(var, right, problem)),
            (_, View::Var(var)) => Vec::from_iter(self.bind(var, left, problem)),
            (View::App(f, _), View::App(g, _)) if f != g => Vec::new(),
            (View::App(symbol, ss), View::App(_, ts)) => match self.0.get(&symbol) {
                None => vec![with(&mut ss.iter().zip(ts))],
                Some(Axioms::Commutative) => {
                    vec![with(&mut ss.iter().zip(ts)), with(&mut ss.iter().rev().zip(ts))]
                }
                Some(Axioms::AssociativeCommutative) => {
                    self.distribute(symbol, &columns(ss, ts), &problem, work)?
                }
            },
        })
    }

    fn bind(&self, var: Var, term: &Term, problem: Problem) -> Option<Problem> {
        term.var_occurrences().all(|other| other != var).then_some(())?;
        let binding = Substitution::from_iter([(var, term.clone())]);
        let old =
            problem.unifier.iter().map(|(bound, value)| (bound, self.instance(value, &binding)));
        Some(Problem { unifier: old.chain([(var, term.clone())]).collect(), ..problem })
    }

    /// Each way to make the operands of both nests out of the same new variables.
    fn distribute(
        &self,
        symbol: Symbol,
        columns: &[Column],
        problem: &Problem,
        work: &mut Work,
    ) -> Option<Vec<Problem>> {
        let mut branches = Vec::new();
        for rows in selections(columns, &basis(columns, work)?, work)? {
            work.spend(10 * columns.len() * rows.len())?;
            let mut branch = problem.clone();
            for (at, column) in columns.iter().enumerate() {
                let copies = |(row, number): (&&Row, u32)| vec![Term::var(Var(number)); row[at]];
                let nest = self.app(symbol, rows.iter().zip(problem.fresh..).flat_map(copies));
                branch.equations.push((nest, column.term.clone()));
            }
            branch.fresh += rows.len() as u32;
            branches.push(branch);
        }
        Some(branches)
    }
}

fn columns(left: &[Term], right: &[Term]) -> Vec<Column> {
    let (left, right) = cancel(left, right);
    let column = |same: &[Term], sign| Column {
        term: same[0].clone(),
        coefficient: sign * same.len() as isize,
    };
    let left = left.chunk_by(Term::eq).map(|same| column(same, 1));
    left.chain(right.chunk_by(Term::eq).map(|same| column(same, -1))).collect()
}

/// The least solutions in natural numbers that balance the columns. No entry exceeds the greatest
/// coefficient of the other side (Huet), and an operand that is no variable takes at most one.
fn basis(columns: &[Column], work: &mut Work) -> Option<Vec<Row>> {
    let mut rows = vec![Row::new()];
    for column in columns {
        let opposite = columns.iter().filter(|it| it.coefficient * column.coefficient < 0);
        let most = opposite.map(|it| it.coefficient.unsigned_abs()).max().unwrap_or(0);
        let most = if column.term.is_var() { most } else { most.min(1) };
        work.spend(4 * rows.len() * (most + 1))?;
        rows = rows
            .iter()
            .flat_map(|row| (0..=most).map(move |it| [&row[..], &[it]].concat()))
            .collect();
    }
    let balance = |row: &Row| {
        row.iter().zip(columns).map(|(&n, it)| n as isize * it.coefficient).sum::<isize>()
    };
    rows.retain(|row| balance(row) == 0 && row.iter().any(|&entry| entry > 0));
    // The rows are in lexicographic order, so a lesser one comes before those that it lies under.
    let mut basis: Vec<Row> = Vec::new();
    for row in rows {
        work.spend(1 + basis.len())?;
        if !basis.iter().any(|least| least.iter().zip(&row).all(|(a, b)| a <= b)) {
            basis.push(row);
        }
    }
    Some(basis)
}

/// The sets of rows that put something into each column, and just one variable into each that is
/// not a variable itself.
fn selections<'b>(
    columns: &[Column],
    basis: &'b [Row],
    work: &mut Work,
) -> Option<Vec<Vec<&'b Row>>> {
    let total = |rows: &[&Row], at: usize| rows.iter().map(|row| row[at]).sum::<usize>();
    let mut sets = vec![Vec::new()];
    for row in basis {
        work.spend(4 * sets.len() * columns.len())?;
        let fits = |set: &Vec<&Row>| {
            (0..columns.len()).all(|at| columns[at].term.is_var() || total(set, at) <= 1)
        };
        let larger: Vec<_> =
            sets.iter().map(|set| [&set[..], &[row]].concat()).filter(fits).collect();
        sets.extend(larger);
    }
    sets.retain(|set| (0..columns.len()).all(|at| total(set, at) > 0));
    Some(sets)
}
