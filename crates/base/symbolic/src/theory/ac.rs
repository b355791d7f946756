//! Symbols that are associative and commutative: bags.
//!
//! In normal form such a symbol has all the *operands* of its nest as arguments, sorted. There are
//! at least two. Unification is Stickel's.

use lopper_limits::Work;

use super::steps::{Branch, Goal};
use crate::substitution::Substitution;
use crate::term::{Symbol, Term, Var};

/// A variable that is not the last takes its operands from among so many. A match that needs more
/// is missed.
const MOST_OPERANDS: usize = 12;

/// The normal form of a symbol over arguments in normal form. Over one operand, it is that operand.
pub(super) fn nest(symbol: Symbol, args: &[Term]) -> Term {
    let mut all: Vec<_> = args.iter().flat_map(|arg| operands(symbol, arg)).cloned().collect();
    all.sort();
    if let [only] = &all[..] { only.clone() } else { Term::app(symbol, all) }
}

/// The operands that a term brings to a nest of one symbol.
fn operands(symbol: Symbol, term: &Term) -> &[Term] {
    if term.root() == Some(symbol) { term.args() } else { std::slice::from_ref(term) }
}

/// What is left of two multisets when their common elements are taken out.
pub(crate) fn cancel(left: &[Term], right: &[Term]) -> (Vec<Term>, Vec<Term>) {
    let mut right = right.to_vec();
    let is_unmatched =
        |term: &&Term| right.iter().position(|it| it == *term).map(|at| right.remove(at)).is_none();
    (left.iter().filter(is_unmatched).cloned().collect(), right)
}

/// Offers each way to start sharing out `terms` among `patterns`, until `take` says that it has had
/// enough. It starts with the pattern that leaves the fewest choices.
pub(super) fn share(
    symbol: Symbol,
    mut patterns: Vec<Term>,
    terms: &[Term],
    matcher: &Substitution,
    take: &mut dyn FnMut(&[Goal]) -> bool,
) -> bool {
    if patterns.len() > terms.len() {
        return false;
    }
    let value = |pattern: &Term| matcher.get(pattern.as_var()?);
    let copies = |pattern: &Term| patterns.iter().filter(|it| *it == pattern).count();
    let urgency = |&at: &usize| {
        (value(&patterns[at]).is_some(), !patterns[at].is_var(), copies(&patterns[at]))
    };
    let Some(next) = (0..patterns.len()).max_by_key(urgency) else {
        return terms.is_empty() && take(&[]);
    };
    let (copies, pattern) = (copies(&patterns[next]), patterns.swap_remove(next));
    let mut give = |taken: &[Term]| {
        let (missing, rest) = cancel(taken, terms);
        missing.is_empty()
            && take(&[
                Goal::Share(symbol, patterns.clone(), rest),
                Goal::Match(pattern.clone(), nest(symbol, taken)),
            ])
    };
    match value(&pattern) {
        Some(bound) => give(operands(symbol, bound)),
        None if !pattern.is_var() => {
            terms.chunks(1).filter(|it| it[0].root() == pattern.root()).any(give)
        }
        None if patterns.is_empty() => give(terms),
        None => {
            let fit = terms.chunk_by(Term::eq).flat_map(|same| &same[..same.len() / copies]);
            let fit: Vec<_> = fit.take(MOST_OPERANDS).collect();
            (1..1usize << fit.len()).any(|set| {
                let chosen = (0..fit.len()).filter(|at| set >> at & 1 == 1);
                give(&chosen.map(|at| fit[at].clone()).collect::<Vec<_>>())
            })
        }
    }
}

/// A distinct operand in an equation between nests.
struct Column {
    term: Term,
    /// How often it occurs: positive on the left, negative on the right.
    coefficient: isize,
}

/// For each column, how many copies of one new variable go into it.
type Row = Vec<usize>;

/// Each way to make the operands of two nests out of the same new variables.
pub(super) fn branches(
    symbol: Symbol,
    [left, right]: [&[Term]; 2],
    fresh: u32,
    work: &mut Work,
) -> Option<Vec<Branch>> {
    let (columns, mut branches) = (&columns(left, right), Vec::new());
    for rows in selections(columns, &basis(columns, work)?, work)? {
        work.spend(10 * columns.len() * rows.len())?;
        let equation = |(at, column): (usize, &Column)| {
            let copies = |(row, number): (&&Row, u32)| vec![Term::var(Var(number)); row[at]];
            let parts: Vec<_> = rows.iter().zip(fresh..).flat_map(copies).collect();
            (nest(symbol, &parts), column.term.clone())
        };
        let equations = columns.iter().enumerate().map(equation).collect();
        branches.push(Branch { equations, new_vars: rows.len() as u32 });
    }
    Some(branches)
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
