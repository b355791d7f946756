//! Finds a grid of cells in a game's fluents.
//!
//! By custom a cell is a fluent like `(cell COLUMN ROW CONTENTS...)`. The grid is made of the
//! symbol of that shape that fills the most places, in the states that are known.

use indexmap::{IndexMap, IndexSet};
use lopper_play::Board;

use crate::term::{Symbol, Term, Terms};

/// A grid has at least this many columns and rows.
const SMALLEST: usize = 2;
/// A grid has at most this many.
const LARGEST: usize = 32;
/// What sheets call an empty cell, if at least a third of the first board is so called.
const BLANKS: [&str; 5] = ["b", "blank", "empty", "e", "none"];

#[derive(Debug)]
pub(crate) struct Grid {
    symbol: Symbol,
    columns: IndexSet<Term>,
    /// From the top, where the highest stands.
    rows: IndexSet<Term>,
    blank: Option<String>,
}

impl Grid {
    /// `possible` holds fluents that may be true, and `initial` those that are at first.
    pub fn find(terms: &Terms, possible: &[Term], initial: &[Term]) -> Option<Self> {
        let mut places = IndexMap::<Symbol, IndexSet<[Term; 2]>>::new();
        for &fluent in possible {
            if let &[column, row, _, ..] = terms.args(fluent) {
                places.entry(terms.head(fluent)).or_default().insert([column, row]);
            }
        }
        let (&symbol, places) = places.iter().rev().max_by_key(|(_, places)| places.len())?;
        let [columns, mut rows] = [0, 1].map(|axis| {
            let mut names: IndexSet<Term> = places.iter().map(|place| place[axis]).collect();
            names.sort_by(|&a, &b| terms.compare(a, b));
            names
        });
        rows.reverse();
        let cells = initial.iter().filter(|&&fluent| terms.head(fluent) == symbol);
        let contents: Vec<String> = cells.map(|&it| terms.show_all(&terms.args(it)[2..])).collect();
        let is_blank = |name: &&String| {
            let cells = contents.iter().filter(|other| other == name).count();
            BLANKS.contains(&name.to_lowercase().as_str()) && 3 * cells >= places.len()
        };
        let blank = IndexSet::<&String>::from_iter(&contents).into_iter().find(is_blank).cloned();
        let fits = [&columns, &rows].iter().all(|it| (SMALLEST..=LARGEST).contains(&it.len()));
        fits.then_some(Self { symbol, columns, rows, blank })
    }

    pub fn draw(&self, terms: &Terms, fluents: &[Term]) -> Board {
        let names = |axis: &IndexSet<Term>| axis.iter().map(|&it| terms.show(it)).collect();
        let cells = vec![vec![String::new(); self.columns.len()]; self.rows.len()];
        let mut board = Board {
            columns: names(&self.columns),
            rows: names(&self.rows),
            cells,
            others: Vec::new(),
        };
        for &fluent in fluents {
            let Some((row, column)) = self.place(terms, fluent) else {
                board.others.push(terms.show(fluent));
                continue;
            };
            let (cell, contents) =
                (&mut board.cells[row][column], terms.show_all(&terms.args(fluent)[2..]));
            if self.blank.as_ref() != Some(&contents) {
                cell.extend([if cell.is_empty() { "" } else { ", " }, &contents]);
            }
        }
        board
    }

    fn place(&self, terms: &Terms, fluent: Term) -> Option<(usize, usize)> {
        let args = (terms.head(fluent) == self.symbol).then(|| terms.args(fluent))?;
        Some((self.rows.get_index_of(&args[1])?, self.columns.get_index_of(&args[0])?))
    }
}
