//! `confluence`, `complete` and the formats of the competitions.
