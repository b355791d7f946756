//! Lopper's matching, normalisation, steps and reduction graphs.
