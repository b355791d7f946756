//! Tables: the answers to calls.

use super::plan::ProcedureId;
use crate::term::{Term, Tuples};

#[derive(Clone, Copy, Debug)]
pub(super) struct TableId(u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct RowId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Its answers are right, but its rules must be run to find the rest.
    Partial,
    /// It has this place among the tables that are being filled.
    Open(u32),
    Complete,
}

#[derive(Debug)]
struct Table {
    status: Status,
    /// Its first and last rows.
    ends: Option<(RowId, RowId)>,
}

/// The tables of one phase, which go out of date together.
#[derive(Debug)]
pub(super) struct Store {
    /// The inputs of each table, tagged with its procedure.
    calls: Tuples,
    tables: Vec<Table>,
    /// The outputs of each answer, tagged with its table.
    rows: Tuples,
    /// The rows of a table are chained, so that it can grow while it is read.
    following: Vec<Option<RowId>>,
    /// For each procedure that is a look-up, how many stored atoms it has indexed.
    pub indexed: Vec<usize>,
}

impl Store {
    pub fn new(procedures: usize) -> Self {
        let (calls, tables, rows, following) = Default::default();
        Self { calls, tables, rows, following, indexed: vec![0; procedures] }
    }

    pub fn clear(&mut self) {
        self.calls.clear();
        self.tables.clear();
        self.rows.clear();
        self.following.clear();
        self.indexed.fill(0);
    }

    #[inline]
    pub fn find(&self, procedure: ProcedureId, inputs: &[Term]) -> Option<TableId> {
        self.calls.find(procedure.0, inputs).map(TableId)
    }

    #[inline]
    pub fn table(&mut self, procedure: ProcedureId, inputs: &[Term]) -> TableId {
        let (number, is_new) = self.calls.insert(procedure.0, inputs);
        if is_new {
            self.tables.push(Table { status: Status::Partial, ends: None });
        }
        TableId(number)
    }

    #[inline]
    pub fn status(&mut self, table: TableId) -> &mut Status {
        &mut self.tables[table.0 as usize].status
    }

    /// Adds an answer, and returns whether it is new.
    #[inline]
    pub fn add(&mut self, table: TableId, outputs: &[Term]) -> bool {
        let (number, is_new) = self.rows.insert(table.0, outputs);
        if is_new {
            let row = RowId(number);
            self.following.push(None);
            match &mut self.tables[table.0 as usize].ends {
                Some((_, last)) => {
                    self.following[std::mem::replace(last, row).0 as usize] = Some(row)
                }
                ends => *ends = Some((row, row)),
            }
        }
        is_new
    }

    #[inline]
    pub fn first(&self, table: TableId) -> Option<RowId> {
        self.tables[table.0 as usize].ends.map(|(first, _)| first)
    }

    #[inline]
    pub fn after(&self, row: RowId) -> Option<RowId> {
        self.following[row.0 as usize]
    }

    #[inline]
    pub fn outputs(&self, row: RowId) -> &[Term] {
        self.rows.items(row.0)
    }
}
