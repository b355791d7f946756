//! `play` and UCT.
