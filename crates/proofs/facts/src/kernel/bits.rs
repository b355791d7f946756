//! Equations between bitwise terms, decided by a truth table.
//!
//! The operations treat every place alike. So two integers are equal if their bits agree in each
//! column of bits that the operations, the constants and the other equations allow.

use dashu_int::ops::BitTest;
use indexmap::IndexSet;

use super::polynomial::Polynomial;

/// The most integers whose bits are free to vary.
const MAX_INPUTS: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Gate {
    And,
    Or,
    Xor,
}

#[derive(Default)]
pub(super) struct Circuit {
    /// Each with its operands and its result, in the order made.
    pub gates: Vec<(Gate, [Polynomial; 3])>,
    /// Pairs of integers, and whether they are equal.
    pub comparisons: Vec<([Polynomial; 2], bool)>,
}

impl Circuit {
    /// Whether two integers are said to differ that cannot.
    pub fn is_contradictory(&self) -> bool {
        let (mut wires, mut inputs) = (IndexSet::new(), Vec::new());
        let mut wire = |it, is_result: bool| {
            let (index, is_new) = wires.insert_full(it);
            let is_free = is_new && Polynomial::as_constant(it).is_none();
            inputs.extend((is_free && !is_result).then_some(index));
            (index, is_free)
        };
        let gates = self.gates.iter().map(|(gate, [a, b, result])| {
            (*gate, wire(a, false).0, wire(b, false).0, wire(result, true))
        });
        let gates: Vec<_> = gates.collect();
        let comparisons = self.comparisons.iter().filter(|_| !gates.is_empty());
        let comparisons = comparisons
            .map(|(sides, is_equal)| (sides.each_ref().map(|it| wire(it, false).0), is_equal));
        let (equal, mut alike): (Vec<_>, Vec<_>) = comparisons.partition(|it| *it.1);
        if inputs.len() > MAX_INPUTS {
            return false;
        }

        // Beyond the longest constant, every column is as the last.
        let places = wires.iter().map(|it| it.constant.bit_len() + 1).max().unwrap_or(0);
        let column = |at| wires.iter().map(|it| it.constant.bit(at)).collect::<Vec<_>>();
        for mut bits in (0..=places).map(column).collect::<IndexSet<_>>() {
            for choice in 0..1_u32 << inputs.len() {
                inputs.iter().enumerate().for_each(|(at, &it)| bits[it] = choice >> at & 1 == 1);
                let is_possible = gates.iter().all(|&(gate, a, b, (result, is_defined_here))| {
                    let bit = match gate {
                        Gate::And => bits[a] & bits[b],
                        Gate::Or => bits[a] | bits[b],
                        Gate::Xor => bits[a] ^ bits[b],
                    };
                    if is_defined_here {
                        bits[result] = bit;
                    }
                    bits[result] == bit
                });
                if is_possible && equal.iter().all(|&([a, b], _)| bits[a] == bits[b]) {
                    alike.retain(|&([a, b], _)| bits[a] == bits[b]);
                }
            }
        }
        !alike.is_empty()
    }
}
