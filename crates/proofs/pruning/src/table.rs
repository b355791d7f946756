//! Small algebras given by their tables, in which false conjectures are refuted.

use std::fmt::Write;

use lopper_limits::Limit;

use crate::algebra::Effort;
use crate::falsify::{Failure, falsify};
use crate::formula::{Op, Statement};
use crate::law::Law;
use crate::model::{Element, Structure};

/// One operation on the numbers below `size`, row by row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Operation {
    size: usize,
    results: Vec<usize>,
}

impl Operation {
    fn new(size: usize, result: impl Fn(usize, usize) -> usize) -> Self {
        Self { size, results: (0..size * size).map(|it| result(it / size, it % size)).collect() }
    }

    fn of(&self, a: usize, b: usize) -> usize {
        self.results[a * self.size + b]
    }

    /// Every associative operation.
    fn semigroups(size: usize) -> Vec<Self> {
        let (mut all, mut table) = (Vec::new(), Self::new(size, |_, _| 0));
        loop {
            if table.is_associative() {
                all.push(table.clone());
            }
            let Some(place) = table.results.iter().position(|&it| it + 1 < size) else {
                return all;
            };
            table.results[..place].fill(0);
            table.results[place] += 1;
        }
    }

    fn is_associative(&self) -> bool {
        let holds = |a, b, c| self.of(self.of(a, b), c) == self.of(a, self.of(b, c));
        (0..self.size).all(|a| (0..self.size).all(|b| (0..self.size).all(|c| holds(a, b, c))))
    }

    /// Whether no renaming gives an earlier table. Up to size 3, these renamings are all there are.
    fn is_canonical(&self) -> bool {
        let size = self.size;
        (0..size).flat_map(|shift| [(1, shift), (size - 1, shift)]).all(|(factor, shift)| {
            let to = |it: usize| (factor * it + shift) % size;
            let from = |it: usize| factor * (it + size - shift) % size;
            *self <= Self::new(size, |a, b| to(self.of(from(a), from(b))))
        })
    }

    fn neutral(&self) -> Option<usize> {
        (0..self.size).find(|&e| (0..self.size).all(|a| self.of(e, a) == a && self.of(a, e) == a))
    }
}

/// An algebra on the first few natural numbers.
#[derive(Clone, Debug)]
pub struct Table([Operation; 2]);

impl Table {
    /// Those that have `laws`, smallest first: all of two and three values, and a few larger ones.
    pub(crate) fn models(laws: &[Law]) -> Vec<Self> {
        let small = [2, 3].map(Operation::semigroups).into_iter().flat_map(|all| {
            let sums = all.iter().filter(|it| it.is_canonical());
            let pairs = sums.flat_map(|plus| all.iter().map(move |times| [plus, times]));
            pairs.map(|pair| Self(pair.map(Operation::clone))).collect::<Vec<_>>()
        });
        let laws: Vec<Statement> = laws.iter().map(|law| law.equation().into()).collect();
        let is_model = |table: &Self| laws.iter().all(|law| table.satisfies(law));
        small.chain(Self::classics()).filter(is_model).collect()
    }

    /// The lattices M3 and N5, the subsets of three things, and min-plus up to 31.
    fn classics() -> [Self; 4] {
        [
            Self::lattice(&[0b000, 0b001, 0b010, 0b100, 0b111]),
            Self::lattice(&[0b000, 0b001, 0b011, 0b100, 0b111]),
            Self::lattice(&[0, 1, 2, 3, 4, 5, 6, 7]),
            Self([Operation::new(32, usize::min), Operation::new(32, |a, b| (a + b).min(31))]),
        ]
    }

    /// Some sets, ordered by inclusion. They are closed under intersection, and listed smallest first.
    fn lattice(sets: &[u8]) -> Self {
        let least = |part: u8| sets.iter().position(|set| set & part == part).expect("a top");
        let meet = Operation::new(sets.len(), |a, b| least(sets[a] & sets[b]));
        Self([meet, Operation::new(sets.len(), |a, b| least(sets[a] | sets[b]))])
    }

    fn satisfies(&self, statement: &Statement) -> bool {
        let trial = falsify(self, statement, None, Effort::QUICK);
        trial.is_ok_and(|trial| trial.failure.is_none() && trial.undecided == 0)
    }

    /// Values of which `statement` is false.
    pub(crate) fn refute(&self, statement: &Statement) -> Option<Failure> {
        falsify(self, statement, None, Effort::QUICK).ok()?.failure
    }

    /// An algebra file that defines it.
    pub fn source(&self) -> String {
        let mut text = String::from("type Value = Int\n");
        let mut define = |name: &str, params, result, equation: String| {
            writeln!(text, "fun {name}({params}) -> {result}\n  | {name}{equation}")
                .expect("a string takes any write");
        };
        define("valid", "Value", "Bool", format!("(a) = 0 <= a && a < {}", self.size()));
        for (op, operation) in Op::BOTH.into_iter().zip(&self.0) {
            let rows: Vec<_> = operation.results.chunks(operation.size).collect();
            define(
                op.name(),
                "Value, Value",
                "Value",
                format!("(a, b) = nth(nth({rows:?}, a), b)"),
            );
            if let Some(neutral) = operation.neutral() {
                define(op.neutral_name(), "", "Value", format!("() = {neutral}"));
            }
        }
        text
    }
}

impl Structure for Table {
    fn size(&self) -> usize {
        self.0[0].size
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn apply(&self, op: Op, left: Element, right: Element) -> Element {
        match left.max(right) {
            Element::UNDEFINED => Element::UNDEFINED,
            _ => Element(self.0[op as usize].of(left.index(), right.index()) as u32),
        }
    }

    fn neutral(&self, op: Op) -> Element {
        self.0[op as usize].neutral().map_or(Element::UNDEFINED, |it| Element(it as u32))
    }

    fn check_limits(&self) -> Result<(), Limit> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn semigroups_are_all_found() {
        for (size, labelled, distinct) in [(2, 8, 5), (3, 113, 24)] {
            let all = Operation::semigroups(size);
            assert_eq!(all.len(), labelled);
            assert_eq!(all.iter().filter(|it| it.is_canonical()).count(), distinct);
        }
    }
}
