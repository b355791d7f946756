//! Integers at the edges of a word, against 128-bit arithmetic.

use std::fmt::Write;

use crate::harness::gives;

/// The quotient rounded down.
fn quotient(a: i128, b: i128) -> Option<i128> {
    if b < 0 { quotient(-a, -b) } else { a.checked_div_euclid(b) }
}

/// What an operation on `a` and `b` prints as.
fn expected(operation: &str, a: i128, b: i128) -> String {
    let stuck = |operator| format!("{a} {operator} 0");
    match operation {
        "A + B" => (a + b).to_string(),
        "A - B" => (a - b).to_string(),
        "A * B" => (a * b).to_string(),
        "A / B" => quotient(a, b).map_or_else(|| stuck('/'), |q| q.to_string()),
        "A % B" => quotient(a, b).map_or_else(|| stuck('%'), |q| (a - q * b).to_string()),
        "-A + B" => (b - a).to_string(),
        "bit_and(A, B)" => (a & b).to_string(),
        "bit_or(A, B)" => (a | b).to_string(),
        "bit_xor(A, B)" => (a ^ b).to_string(),
        _ => i8::from(a > b).to_string(),
    }
}

#[test]
fn every_operation_is_exact_with_variables_and_with_constants() {
    let sizes = [1, 2, 3, 8, 1 << 31, (1 << 61) - 1, 1 << 61, (1 << 61) + 1, 1 << 63];
    let values: Vec<i128> = sizes.into_iter().flat_map(|n| [n, -n]).chain([0]).collect();
    let operations = "A + B;A - B;A * B;A / B;A % B;-A + B;bit_and(A, B);bit_or(A, B);\
                      bit_xor(A, B);if A > B then 1 else 0;if A <= B then 0 else 1";
    for operation in operations.split(';') {
        let apply = |a: &str, b: &str| operation.replace('A', a).replace('B', b);
        let mut program = format!("fun both(Int, Int) -> Int | both(a, b) = {}", apply("a", "b"));
        // One row holds an operation with each value: in a variable, on the right, on the left.
        let cells = values.iter().map(|n| {
            let n = format!("({n})");
            format!("both(x, {n}), {}, {}", apply("x", &n), apply(&n, "x"))
        });
        let cells = cells.collect::<Vec<_>>().join(", ");
        write!(program, " fun row(Int) -> List(Int) | row(x) = [{cells}]").unwrap();
        // A function that is always cached is never inlined, so its operands stay variables.
        let program = format!("memo {program}");
        let rows = values.iter().map(|&x| {
            let cells = values.iter().flat_map(|&n| [(x, n), (x, n), (n, x)]);
            let cells: Vec<_> = cells.map(|(a, b)| expected(operation, a, b)).collect();
            format!("[{}]", cells.join(", "))
        });
        let rows = rows.collect::<Vec<_>>().join(", ");
        gives(&program, &format!("map(row, {values:?})"), &format!("[{rows}]"));
    }
}
