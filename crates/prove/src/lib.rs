//! Tests and proofs.
