//! The value of a term in an algebra, as a function of its variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use lopper_limits::Allowance;
use lopper_symbolic::{Term, Var, View};
use rustc_hash::FxHashMap;

use super::flaw::{Flaw, wrong};
use crate::order::{Affine, Algebra};

/// A constant plus multiples of the components of variables.
#[derive(Clone, Default)]
struct Linear {
    constant: i64,
    coefficients: BTreeMap<(Var, usize), i64>,
}

impl Linear {
    /// `self + factor * other`, unless that overflows.
    fn plus(&self, factor: u32, other: &Self) -> Option<Self> {
        let add = |old: i64, new: i64| old.checked_add(new.checked_mul(factor.into())?);
        let mut sum = self.clone();
        sum.constant = add(self.constant, other.constant)?;
        for (&unknown, &coefficient) in &other.coefficients {
            let entry = sum.coefficients.entry(unknown).or_default();
            *entry = add(*entry, coefficient)?;
        }
        Some(sum)
    }

    /// Whether `self >= other`, or `self > other`, on all natural numbers.
    fn dominates(&self, other: &Self, is_strict: bool) -> bool {
        let own = |unknown| self.coefficients.get(unknown).copied().unwrap_or(0);
        (self.constant > other.constant || !is_strict && self.constant == other.constant)
            && other.coefficients.iter().all(|(unknown, &coefficient)| own(unknown) >= coefficient)
    }
}

/// Adds to a maximum, which keeps nothing that another of its members dominates.
fn include(maximum: &mut Vec<Linear>, new: Linear) {
    if !maximum.iter().any(|old| old.dominates(&new, false)) {
        maximum.retain(|old| !new.dominates(old, false));
        maximum.push(new);
    }
}

/// A maximum for each component.
type Value = Rc<[Vec<Linear>]>;

pub(super) struct Evaluator<'a> {
    algebra: &'a Algebra,
    allowance: &'a Allowance,
    values: FxHashMap<Term, Value>,
}

impl<'a> Evaluator<'a> {
    pub fn new(algebra: &'a Algebra, allowance: &'a Allowance) -> Self {
        Self { algebra, allowance, values: FxHashMap::default() }
    }

    /// Whether `left` is sure to be at least `right`, or to be greater.
    pub fn dominates(&mut self, left: &Term, right: &Term, is_strict: bool) -> Result<bool, Flaw> {
        self.allowance.check()?;
        let (left, right) = (self.value(left)?, self.value(right)?);
        let holds = |component: usize| {
            let is_strict = is_strict && component == 0;
            let is_covered =
                |small| left[component].iter().any(|it| it.dominates(small, is_strict));
            right[component].iter().all(is_covered)
        };
        Ok((self.algebra.dimension > 0 || !is_strict) && (0..self.algebra.dimension).all(holds))
    }

    fn value(&mut self, term: &Term) -> Result<Value, Flaw> {
        if let Some(known) = self.values.get(term) {
            return Ok(Rc::clone(known));
        }
        let args = term.args().iter().map(|arg| self.value(arg));
        let args: Vec<_> = term.descend(|| args.collect::<Result<_, _>>())?;
        let component = |index: usize| match term.view() {
            View::Var(var) => {
                Ok(vec![Linear { constant: 0, coefficients: [((var, index), 1)].into() }])
            }
            View::App(symbol, _) => {
                let mut maximum = vec![Linear::default()];
                for affine in self.algebra.component(symbol, index) {
                    self.apply(affine, &args)?.into_iter().for_each(|it| include(&mut maximum, it));
                }
                Ok(maximum)
            }
        };
        let value: Value =
            (0..self.algebra.dimension).map(component).collect::<Result<_, Flaw>>()?;
        self.values.insert(term.clone(), Rc::clone(&value));
        Ok(value)
    }

    /// A sum of maxima is the maximum of the sums that take one member of each.
    fn apply(&self, affine: &Affine, args: &[Value]) -> Result<Vec<Linear>, Flaw> {
        let mut sums = vec![Linear { constant: affine.constant.into(), ..Linear::default() }];
        for &(factor, input) in &affine.summands {
            let members = args.get(input.argument).and_then(|value| value.get(input.component));
            let members = members.ok_or_else(|| wrong("a function reads what it is not given"))?;
            for sum in std::mem::take(&mut sums) {
                self.allowance.check()?;
                for member in members {
                    let longer = sum.plus(factor, member);
                    include(&mut sums, longer.ok_or_else(|| wrong("a value overflows"))?);
                }
            }
        }
        Ok(sums)
    }
}
