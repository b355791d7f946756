//! Lopper's decision trees as machine code.
