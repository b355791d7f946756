//! Lopper's equations and rules as decision trees.
