//! Tests of terms with variables, of their theories and orders, and of their readers.

mod ac;
mod egraph;
mod orders;
mod overlaps;
mod readers;
mod sequences;
mod terms;
