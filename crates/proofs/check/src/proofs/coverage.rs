//! Whether a row of patterns matches anything that some others don't.
//!
//! This is Maranget's algorithm ("Warnings for pattern matching"). Lists are split by length, and
//! all that are longer than any pattern spells out behave alike.

use std::iter::repeat_n;

use lopper_signature::{Role, Signature};

use crate::open::Open;

const MAX_WORK: usize = 50_000;
/// All variables are alike here.
const ANY: Open = Open::Var(0);

/// The search ran over its limit.
pub(crate) struct TooHard;

/// Patterns for arguments that `row` may match and none of `rows` does, if there can be any.
///
/// The rows must be linear. A variable in the answer can stand for other literals than theirs.
pub(crate) fn uncovered(
    signature: &Signature,
    rows: &[Vec<Open>],
    row: &[Open],
) -> Result<Option<Vec<Open>>, TooHard> {
    Search { signature, work: 0 }.useful(rows.to_vec(), row)
}

struct Search<'s> {
    signature: &'s Signature,
    work: usize,
}

/// The arguments of `pattern` where it faces a term with the root of `shape`.
fn specialise(pattern: &Open, shape: &Open) -> Option<Vec<Open>> {
    let arity = shape.children().len();
    match (pattern, shape) {
        (Open::Var(_), _) => Some(vec![ANY; arity]),
        (Open::App(f, args), Open::App(g, _)) => (f == g).then(|| args.clone()),
        (Open::List(items), Open::List(_)) => match items.iter().position(Open::is_splice) {
            None => (items.len() == arity).then(|| items.clone()),
            Some(at) => {
                let gap = repeat_n(ANY, (arity + 1).checked_sub(items.len())?);
                Some(
                    items[..at]
                        .iter()
                        .cloned()
                        .chain(gap)
                        .chain(items[at + 1..].iter().cloned())
                        .collect(),
                )
            }
        },
        _ => (pattern == shape).then(Vec::new),
    }
}

impl Search<'_> {
    /// The roots to try in a column, and whether every value has one of them.
    fn shapes(&self, first: &Open, column: &[&Open]) -> (Vec<Open>, bool) {
        let all = || column.iter().copied().chain([first]);
        if all().any(|it| matches!(it, Open::List(_))) {
            let ends = |list: &Open| {
                let (items, at) =
                    (list.children(), list.children().iter().position(Open::is_splice));
                at.map_or((items.len() + 1, 0), |at| (at, items.len() - at - 1))
            };
            let (front, back) = all().map(ends).fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
            return (
                (0..=front + back).map(|length| Open::List(vec![ANY; length])).collect(),
                true,
            );
        } else if !matches!(first, Open::Var(_)) {
            return (vec![first.clone()], true);
        }
        let data = column.iter().find_map(|it| match it {
            Open::App(symbol, _) if self.signature[*symbol].role == Role::Constructor => {
                self.signature[*symbol].result.symbol()
            }
            _ => None,
        });
        let constructors = data.iter().flat_map(|&data| &self.signature[data].constructors);
        let shape = |&it| Open::App(it, vec![ANY; self.signature[it].params.len()]);
        (constructors.map(shape).collect(), data.is_some())
    }

    fn useful(&mut self, rows: Vec<Vec<Open>>, row: &[Open]) -> Result<Option<Vec<Open>>, TooHard> {
        self.work += 1 + rows.len() / 8;
        if self.work > MAX_WORK {
            return Err(TooHard);
        }
        let Some((first, rest)) = row.split_first().filter(|_| !rows.is_empty()) else {
            return Ok(rows.is_empty().then(|| row.to_vec()));
        };
        let (mut shapes, is_whole) =
            self.shapes(first, &rows.iter().map(|row| &row[0]).collect::<Vec<_>>());
        // Only a variable matches this.
        shapes.extend((!is_whole).then_some(ANY));
        for shape in shapes {
            let narrow = |first: &Open, rest: &[Open]| {
                Some([&specialise(first, &shape)?[..], rest].concat())
            };
            let Some(row) = narrow(first, rest) else { continue };
            let rows = rows.iter().filter_map(|row| narrow(&row[0], &row[1..])).collect();
            if let Some(mut found) = lopper_limits::deep(|| self.useful(rows, &row))? {
                let args = found.drain(..shape.children().len()).collect();
                let root = match shape {
                    Open::App(symbol, _) => Open::App(symbol, args),
                    Open::List(_) => Open::List(args),
                    leaf => leaf,
                };
                found.insert(0, root);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
