//! `verify` and `discover`.
