//! What a path knows of its integers, and the certificates that this is contradictory.

use std::rc::Rc;

use dashu_int::ops::{BitTest, DivRemEuclid, PowerOfTwo};
use dashu_int::{IBig, UBig};
use lopper_limits::{Children, deep};
use rustc_hash::FxHashMap;

use super::bits::{Circuit, Gate};
use super::polynomial::Polynomial;

/// A mask with more runs of ones than this is treated as an unknown one is.
const MAX_RUNS: usize = 8;

#[derive(Default)]
pub(crate) struct Integers {
    /// Each is at least 0.
    pub bounds: Vec<Polynomial>,
    /// Of each, at least one is.
    pub choices: Vec<Vec<Polynomial>>,
    pub(super) circuit: Circuit,
    unknowns: u32,
    /// Dividend, divisor and quotient.
    quotients: Vec<[Polynomial; 3]>,
    /// Two operands, and their `bit_and`.
    conjunctions: Vec<[Polynomial; 3]>,
}

/// How a polynomial is shown to be at least 0. Each result is tightened.
#[derive(Clone, Debug)]
pub(crate) enum Inference {
    /// It is the bound with this number.
    Given(usize),
    Sum(Children<(UBig, Rc<Inference>)>),
    Product(Children<Rc<Inference>>),
    Square(Polynomial),
}

/// Why no integers meet the bounds and the choices.
#[derive(Clone, Debug)]
pub(crate) enum Refutation {
    /// A negative number is at least 0.
    Negative(Rc<Inference>),
    /// One for each polynomial of the choice with this number, which becomes the last bound.
    Choice(usize, Children<Refutation>),
    /// The same for a polynomial and its complement.
    Split(Polynomial, Children<Refutation>),
}

impl Inference {
    /// `known` has the conclusions so far, since one inference may serve many others.
    fn conclusion(
        &self,
        bounds: &[Polynomial],
        known: &mut FxHashMap<*const Self, Polynomial>,
    ) -> Option<Polynomial> {
        if let Some(result) = known.get(&std::ptr::from_ref(self)) {
            return Some(result.clone());
        }
        let result = deep(|| match self {
            Self::Given(index) => bounds.get(*index).cloned(),
            Self::Sum(parts) => parts.iter().try_fold(Polynomial::from(0), |sum, (by, part)| {
                Some(&sum + &part.conclusion(bounds, known)?.scaled(&by.clone().into()))
            }),
            Self::Product(parts) => parts.iter().try_fold(Polynomial::from(1), |all, part| {
                all.times(&part.conclusion(bounds, known)?)
            }),
            Self::Square(root) => root.times(root),
        });
        Some(known.entry(self).or_insert(result?.tightened()).clone())
    }
}

impl Refutation {
    pub(super) fn refutes(&self, integers: &Integers) -> bool {
        self.check(&mut integers.bounds.clone(), &integers.choices)
    }

    fn check(&self, bounds: &mut Vec<Polynomial>, choices: &[Vec<Polynomial>]) -> bool {
        let (cases, refutations) = match self {
            Self::Negative(it) => {
                return it
                    .conclusion(bounds, &mut FxHashMap::default())
                    .is_some_and(|it| it.is_negative());
            }
            Self::Choice(index, each) if *index < choices.len() => (choices[*index].clone(), each),
            Self::Choice(..) => return false,
            Self::Split(at, each) => (vec![at.clone(), at.complement()], each),
        };
        cases.len() == refutations.len()
            && cases.into_iter().zip(refutations.iter()).all(|(case, refutation)| {
                bounds.push(case);
                let is_refuted = deep(|| refutation.check(bounds, choices));
                bounds.pop();
                is_refuted
            })
    }
}

impl Integers {
    pub(super) fn fresh(&mut self) -> Polynomial {
        self.unknowns += 1;
        Polynomial::monomial(&[self.unknowns - 1])
    }

    pub(super) fn assume(&mut self, bound: Polynomial) {
        if bound.as_constant().is_none() || bound.is_negative() {
            self.bounds.push(bound.tightened());
        }
    }

    /// Whether `bound` is at least 0, if that is plain without reasoning.
    pub(super) fn evident(&self, bound: &Polynomial) -> Option<bool> {
        if bound.as_constant().is_some() {
            return Some(!bound.is_negative());
        }
        let follows = |goal: Polynomial| {
            let goal = goal.tightened();
            self.bounds.iter().any(|it| it.terms() == goal.terms() && it.constant <= goal.constant)
        };
        follows(bound.clone()).then_some(true).or(follows(bound.complement()).then_some(false))
    }

    /// The quotient, rounded down, and the remainder. `divisor` must be known to be positive.
    pub(super) fn divide(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
    ) -> Option<[Polynomial; 2]> {
        if let Some((a, b)) = dividend.as_constant().zip(divisor.as_constant()) {
            let (quotient, remainder) = a.div_rem_euclid(b);
            return Some([quotient.into(), remainder.into()]);
        }
        let known = self.quotients.iter().find(|it| it[0] == *dividend && it[1] == *divisor);
        let known = known.map(|it| it[2].clone());
        let quotient = known.clone().unwrap_or_else(|| self.fresh());
        let remainder = dividend - &quotient.times(divisor)?;
        if known.is_none() {
            self.assume(remainder.clone());
            self.assume((&remainder - divisor).complement());
            self.quotients.push([dividend.clone(), divisor.clone(), quotient.clone()]);
        }
        Some([quotient, remainder])
    }

    /// A bitwise operation. The other two are linear in the operands and their `bit_and`.
    pub(super) fn bitwise(&mut self, gate: Gate, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let both = self.conjunction(a, b);
        let result = match gate {
            Gate::And => both,
            Gate::Or => &(a + b) - &both,
            Gate::Xor => &(a + b) - &both.scaled(&2.into()),
        };
        if a.as_constant().is_none() || b.as_constant().is_none() {
            self.circuit.gates.push((gate, [a.clone(), b.clone(), result.clone()]));
        }
        result
    }

    fn conjunction(&mut self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let exact = match (a.as_constant(), b.as_constant()) {
            (Some(a), Some(b)) => Some((a & b).into()),
            (Some(mask), _) => self.masked(b, mask),
            (_, Some(mask)) => self.masked(a, mask),
            _ => (a == b).then(|| a.clone()),
        };
        let is_same = |it: &&[Polynomial; 3]| [(a, b), (b, a)].contains(&(&it[0], &it[1]));
        let known = || self.conjunctions.iter().find(is_same).map(|it| it[2].clone());
        if let Some(result) = exact.or_else(known) {
            return result;
        }
        let both = self.fresh();
        let either = &(a + b) - &both;
        for it in [a, b] {
            self.choices.extend([both.clone(), it - &both].map(|then| vec![it.complement(), then]));
            self.choices.extend([either.complement(), &either - it].map(|or| vec![it.clone(), or]));
        }
        // Two numbers of so many bits have no more bits between them.
        let is_full = |it: &&IBig| UBig::try_from(*it + 1).is_ok_and(|it| it.is_power_of_two());
        let limits = self.bounds.iter().map(|it| &it.constant).filter(|it| !it.is_zero());
        let mut limits: Vec<_> = limits.filter(is_full).collect();
        limits.sort();
        limits.dedup();
        for limit in limits.into_iter().map(|it| Polynomial::from(it.clone())) {
            let outside = [a, b].map(|it| [it.complement(), (&limit - it).complement()]);
            self.choices.push([outside.as_flattened(), &[&limit - &either]].concat());
        }
        self.conjunctions.push([a.clone(), b.clone(), both.clone()]);
        both
    }

    /// A run of ones in a mask keeps the difference of two remainders.
    fn masked(&mut self, number: &Polynomial, mask: &IBig) -> Option<Polynomial> {
        if *mask < IBig::ZERO {
            return Some(number - &self.masked(number, &!mask)?);
        }
        let edges = mask ^ (mask << 1);
        let edges: Vec<_> = (0..edges.bit_len()).filter(|&at| edges.bit(at)).collect();
        (edges.len() <= 2 * MAX_RUNS).then_some(())?;
        edges.into_iter().try_fold(Polynomial::from(0), |below, at| {
            let [_, remainder] = self.divide(number, &(IBig::ONE << at).into())?;
            Some(&remainder - &below)
        })
    }
}
