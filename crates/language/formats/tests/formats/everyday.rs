//! The forms that are elaborated away: how they print, and the messages for their mistakes.

use insta::assert_snapshot;

use crate::errors::messages;
use crate::{definition, load};

/// Checks that a function `f` prints as it is written.
fn prints_as_written(before: &str, function: &str) {
    assert_eq!(definition(&load("a.lop", &format!("{before}\n{function}")), "f"), function);
}

#[test]
fn orderings() {
    prints_as_written("", "fun f(String) -> Bool\n  | f(s) = s < \"a\" || \"b\" >= s");
    assert_snapshot!(messages(
        "a.lop",
        &["eval \"a\" < 1", "eval [1] < [2]", "eval compare(1, \"a\")"]
    ));
}
