//! Tests of first-order terms and of their readers.

mod readers;
mod terms;
