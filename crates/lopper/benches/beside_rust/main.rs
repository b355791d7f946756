//! Direct search beside the same search written by hand.

fn main() {}
