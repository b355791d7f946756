//! Random claims about random functions. No proof may be contradicted by the engine.
//!
//! `PROPTEST_CASES` makes this a longer search.

use fastrand::Rng;
use lopper_heap::Term;
use lopper_signature::{list, nil};

use super::{decide, engine, fails, goals, load};
use crate::Outcome;

const THRESHOLD: i64 = 1_000_003;

/// Makes terms in the integers `a` and `b` and the list `xs`. They may call the first few functions.
struct Maker {
    rng: Rng,
    functions: usize,
}

impl Maker {
    fn pick<'a>(&mut self, all: &[&'a str]) -> &'a str {
        all[self.rng.usize(..all.len())]
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["a", "a", "a", "b", "b", "0", "1", "2", "(-1)", "6", "1000003"])
                .into();
        };
        let [x, y] = [depth, 0].map(|it| self.number(it));
        match self.rng.usize(..12) {
            0..4 => format!("({x} {} {y})", self.pick(&["+", "-", "+", "*", "/", "%"])),
            4..7 => {
                format!("{}({x}, {y})", self.pick(&["min", "max", "bit_and", "bit_or", "bit_xor"]))
            }
            7 => format!("(if {} then {x} else {y})", self.test(depth)),
            8 => {
                format!("{}({})", self.pick(&["length", "length", "sum", "head"]), self.list(depth))
            }
            9 | 10 if self.functions > 0 => {
                format!("f{}({x}, {y}, {})", self.rng.usize(..self.functions), self.list(0))
            }
            _ => x,
        }
    }

    fn list(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["xs", "xs", "xs", "[]", "[a]", "[b, ..xs]", "[..xs, a]"]).into();
        };
        let (x, y) = (self.list(depth), self.list(0));
        match self.rng.usize(..6) {
            0 | 1 => format!("[..{x}, ..{y}]"),
            2 => format!("{}{x})", self.pick(&["reverse(", "tail(", "map(abs, ", "take(a, "])),
            _ => x,
        }
    }

    fn test(&mut self, depth: usize) -> String {
        match self.rng.usize(..8) {
            0 | 1 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.test(depth - 1),
                    self.pick(&["||", "||", "&&"]),
                    self.test(depth - 1)
                )
            }
            2 => format!("{} {} {}", self.list(depth), self.pick(&["==", "!="]), self.list(depth)),
            _ => {
                let operator = self.pick(&["<=", ">=", "<", "==", "!=", "!="]);
                format!("{} {operator} {}", self.number(depth), self.number(depth))
            }
        }
    }

    fn function(&mut self) -> String {
        let name = format!("f{}", self.functions);
        let mut text = format!("fun {name}(Int, Int, List(Int)) -> Int");
        for left in [
            self.pick(&["a, b, [b, ..xs]", "a, a, [.., b, _]", "0, a, [b]", "a, _, [..xs, b]"]),
            "a, b, xs",
        ] {
            let rest = if left.contains("xs") { "true" } else { "let xs = [a]" };
            let guard = if self.rng.u8(..3) == 0 { self.test(1) } else { "true".into() };
            let mut body = self.number(2);
            if left.contains("..xs") && self.rng.bool() {
                body = format!("{} + {name}({}, b, xs)", self.number(0), self.number(1));
            }
            text += &format!("\n  | {name}({left}) = {body} when {rest}, {guard}");
        }
        self.functions += 1;
        text + "\n"
    }
}

#[test]
fn no_proof_is_contradicted() {
    let numbers =
        [-7, -2, -1, 0, 1, 2, 5, 6, THRESHOLD - 1, THRESHOLD, THRESHOLD + 1].map(Term::int);
    let lists: [&[i64]; 8] =
        [&[], &[0], &[1], &[-2], &[1, 1], &[0, 6], &[2, -1, 2], &[THRESHOLD, -7, 0, 1]];
    let lists = lists.map(|it| list(it.iter().map(|&it| Term::int(it)), nil()));
    let programs = std::env::var("PROPTEST_CASES").map_or(12, |it| it.parse().unwrap());
    let (mut proved, mut refuted, mut open) = (0, 0, 0);
    for seed in 0..programs {
        let mut maker = Maker { rng: Rng::with_seed(seed), functions: 0 };
        let mut text = maker.function() + &maker.function();
        for number in 0..12 {
            let (conclusion, premise) = (maker.test(2), maker.test(1));
            text += &format!(
                "claim c{number}(a: Int, b: Int, xs: List(Int)): {conclusion} when {premise}\n"
            );
        }
        let document = load(&text);
        let engine = engine(&document);
        for (number, goal) in goals(&document).iter().enumerate() {
            match decide(&document, goal) {
                Outcome::Proved(_) => {
                    proved += 1;
                    for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
                        let is_false =
                            |xs: &Term| fails(&engine, goal, &[a.clone(), b.clone(), xs.clone()]);
                        assert!(
                            !lists.iter().any(is_false),
                            "c{number} is false of {a:?}, {b:?}:\n{text}"
                        );
                    }
                }
                Outcome::Refuted(_) => refuted += 1,
                Outcome::Open => open += 1,
            }
        }
    }
    println!("{proved} proved, {refuted} refuted, {open} open");
    assert!(proved > programs && refuted > programs && open < 3 * programs);
}
