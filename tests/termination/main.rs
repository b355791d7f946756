//! `termination`.
