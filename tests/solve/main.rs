//! Direct searches.
