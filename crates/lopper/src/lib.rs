//! A typed term-rewriting engine: write the rules once, then run, step and check them.
