//! The searches, against their definitions.
