//! Tests of terms with variables, of their theories and orders, and of their readers.

mod ac;
mod orders;
mod overlaps;
mod readers;
mod sequences;
mod terms;
