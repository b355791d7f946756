//! The forms that are elaborated away, and the built-ins that go with them.

use lopper_heap::live_cells;
use lopper_limits::{Mebibytes, with_deep_stack};
use lopper_rewrite::{Backend, Memo};

use crate::harness::{engine, options};

/// Checks each line `term ~> result`, with and without the compiler, and that the result reads
/// back as itself and no cell leaks.
fn table(program: &str, lines: &str) {
    with_deep_stack(Mebibytes(256), || {
        let document = lopper_formats::load_text("case.lop", program, &Default::default());
        let document = document.unwrap_or_else(|errors| panic!("{errors}"));
        let baseline = live_cells();
        for backend in [Backend::Reference, Backend::Eager] {
            let engine = engine(document.program(), options(backend, Memo::Off));
            for line in lines.lines().filter(|it| !it.trim().is_empty()) {
                let (term, expected) = line.trim().split_once(" ~> ").unwrap();
                for term in [term, expected] {
                    let query =
                        document.query("-e", term, None).unwrap_or_else(|it| panic!("{it}"));
                    let result = engine.normalise(&query).unwrap();
                    assert_eq!(document.printer().show(&result), expected, "{term}, {backend:?}");
                }
            }
        }
        assert_eq!(live_cells(), baseline, "cells have leaked");
    });
}

#[test]
fn shifts_agree_with_powers_of_two_at_the_edges_of_a_word() {
    let program = "
        memo fun agrees(Int, Int) -> Bool
          | agrees(n, k) = shift_left(n, k) == n * pow(2, k) && shift_right(n, k) == n / pow(2, k)
              && count_ones(abs(n)) == ones(abs(n))
        fun ones(Int) -> Int | ones(0) = 0 | ones(n) = n % 2 + ones(n / 2)
        fun from(Int, Int) -> Bool
          | from(_, 131) = true
          | from(n, k) = agrees(n, k) && agrees(-n, k) && from(n, k + 1)
        fun row(Int) -> Bool | row(e) = from(pow(2, e), 0) && from(pow(2, e) - 1, 0)
        fun all_three(Int, Int) -> List(Int)
          | all_three(n, k) = [shift_left(n, k), shift_right(n, k), count_ones(k)]";
    table(
        program,
        "all(row, [0, 1, 31, 60, 61, 62, 64, 128]) ~> true
        all_three(1, -1) ~> [shift_left(1, -1), shift_right(1, -1), count_ones(-1)]
        all_three(?n, 3) ~> [shift_left(?n, 3), shift_right(?n, 3), 2]
        all_three(0, pow(2, 80)) ~> [0, 0, 1]
        shift_right(-7, pow(2, 80)) ~> -1",
    );
}

#[test]
fn a_huge_shift_meets_the_limit_on_memory() {
    let document = lopper_formats::load_text("case.lop", "", &Default::default()).unwrap();
    for term in ["shift_left(1, pow(2, 50))", "shift_left(-1, pow(2, 80))"] {
        let engine = engine(document.program(), options(Backend::Eager, Memo::Off));
        assert!(engine.normalise(&document.query("-e", term, None).unwrap()).is_err());
    }
}
