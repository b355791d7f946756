//! Notation and the meta level.
