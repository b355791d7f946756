//! The board of a rule file's game, from its `fun cells(Position) -> List(List(String))`.

use lopper_formats::Document;
use lopper_heap::{Symbol, Term, TermRef, View};
use lopper_language::GameNames;
use lopper_play::Board;
use lopper_signature::{Type, TypeSymbol, as_cons};

use crate::job::Job;

/// A game's `cells`, which gives the rows from the top, and `""` for an empty cell.
#[derive(Clone, Copy)]
pub struct Cells(Symbol);

impl Cells {
    /// `None` if the game has no such function, of that type.
    pub fn find(document: &Document, names: &GameNames) -> Option<Self> {
        let (function, signature) = (document.function("cells")?, document.program().signature());
        let rows = Type::list(Type::list(Type::constant(TypeSymbol::STRING)));
        let needed = Type::function(signature[names.pos].params.iter().cloned(), rows);
        let info = &signature[function];
        let declared = Type::function(info.params.iter().cloned(), info.result.clone());
        needed.is_instance_of(&declared).then_some(Self(function))
    }

    /// Columns are lettered from the left, and rows are numbered from the bottom. There is no board
    /// if the call is stuck or stopped, or its rows are not all of one length from 1 to 26.
    pub fn board(self, job: &Job<'_>, position: &Term) -> Option<Board> {
        let rows = job.engine.call_function(self.0, std::slice::from_ref(position)).ok()?;
        let text = |cell: TermRef<'_>| match cell.view() {
            View::Str(text) => Some(text.to_owned()),
            _ => None,
        };
        let cells = elements(rows.borrowed(), |row| elements(row, text))?;
        let letters = ('a'..='z').take(cells.first()?.len());
        let columns: Vec<_> = letters.map(String::from).collect();
        let rows = (1..=cells.len()).rev().map(|number| number.to_string()).collect();
        let is_grid = !columns.is_empty() && cells.iter().all(|row| row.len() == columns.len());
        is_grid.then_some(Board { columns, rows, cells, others: Vec::new() })
    }

    /// Names like `b2` for the moves to `successors`, if each changes one cell that no other does.
    pub fn names(self, job: &Job<'_>, position: &Term, successors: &[Term]) -> Option<Vec<String>> {
        let before = self.board(job, position)?;
        let mut names = Vec::new();
        for successor in successors {
            let name = changed_cell(&before, &self.board(job, successor)?)?;
            if names.contains(&name) {
                return None;
            }
            names.push(name);
        }
        Some(names)
    }
}

/// `None` if the list ends in a stuck call, or `read` refuses an element.
fn elements<T>(mut list: TermRef<'_>, read: impl Fn(TermRef<'_>) -> Option<T>) -> Option<Vec<T>> {
    let mut elements = Vec::new();
    while let Some((first, rest)) = as_cons(list) {
        elements.push(read(first)?);
        list = rest;
    }
    (!list.is_opaque()).then_some(elements)
}

/// The name of the only cell in which two boards differ.
fn changed_cell(before: &Board, after: &Board) -> Option<String> {
    if (&before.rows, &before.columns) != (&after.rows, &after.columns) {
        return None;
    }
    let width = before.columns.len();
    let pairs = before.cells.iter().flatten().zip(after.cells.iter().flatten());
    let mut changed = pairs.enumerate().filter(|(_, (old, new))| old != new);
    let (place, _) = changed.next().filter(|_| changed.next().is_none())?;
    Some(format!("{}{}", before.columns[place % width], before.rows[place / width]))
}
