//! Linear inequalities over the integers, by Fourier-Motzkin elimination.
//!
//! Each derived row is tightened, as in Pugh's Omega test. A monomial counts as one variable.

use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, UnsignedAbs};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::{Inference, Monomial, Polynomial};

const MAX_ROWS: usize = 600;

/// A polynomial that is at least 0, and why. It is tightened, as the kernel will find it.
#[derive(Clone)]
pub(super) struct Row {
    pub bound: Polynomial,
    pub why: Rc<Inference>,
}

impl Row {
    pub fn new(bound: Polynomial, why: Inference) -> Self {
        Self { bound: bound.tightened(), why: Rc::new(why) }
    }

    fn coefficient(&self, variable: &Monomial) -> Option<&IBig> {
        self.bound.terms().iter().find(|term| term.0 == *variable).map(|term| &term.1)
    }
}

/// Values for variables. Any other is 0.
#[derive(Clone, Default)]
pub(super) struct Model(FxHashMap<Monomial, IBig>);

impl Model {
    pub fn of(&self, variable: &[u32]) -> IBig {
        self.0.get(variable).cloned().unwrap_or_default()
    }

    pub fn value(&self, polynomial: &Polynomial) -> IBig {
        let terms = polynomial.terms().iter().map(|(variable, by)| self.of(variable) * by);
        terms.sum::<IBig>() + &polynomial.constant
    }

    pub fn meets(&self, bound: &Polynomial) -> bool {
        self.value(bound) >= IBig::ZERO
    }
}

pub(super) enum Solution {
    Contradiction(Rc<Inference>),
    Model(Model),
    /// A solution in fractions lies between this polynomial and its complement.
    Gap(Polynomial),
    TooHard,
}

/// Keeps the tightest of the rows that differ only in their constants.
fn distinct(rows: Vec<Row>) -> Vec<Row> {
    let mut tightest = IndexMap::<_, usize, FxBuildHasher>::default();
    for (index, row) in rows.iter().enumerate().filter(|it| !it.1.bound.terms().is_empty()) {
        let best = tightest.entry(row.bound.terms()).or_insert(index);
        if row.bound.constant < rows[*best].bound.constant {
            *best = index;
        }
    }
    let mut is_kept = vec![false; rows.len()];
    tightest.values().for_each(|&index| is_kept[index] = true);
    rows.into_iter().zip(is_kept).filter(|it| it.1).map(|it| it.0).collect()
}

/// The variable to eliminate next: one that loses no integer reasoning, and adds few rows.
fn cheapest(rows: &[Row]) -> Option<Monomial> {
    // For the lower and the upper bounds: how many there are, and whether one has a factor.
    let mut uses = IndexMap::<_, [(i64, bool); 2], FxBuildHasher>::default();
    for (variable, by) in rows.iter().flat_map(|row| row.bound.terms()) {
        let side = &mut uses.entry(variable).or_default()[usize::from(*by < IBig::ZERO)];
        *side = (side.0 + 1, side.1 || !by.unsigned_abs().is_one());
    }
    let cost = |[low, high]: [(i64, bool); 2]| (low.1 && high.1, low.0 * high.0 - low.0 - high.0);
    uses.into_iter().min_by_key(|it| cost(it.1)).map(|it| it.0.clone())
}

/// Two rows that make an equation, and its variable with the least factor.
fn equation(rows: &[Row]) -> Option<(Monomial, [Row; 2])> {
    let known: FxHashMap<_, _> = rows.iter().map(|row| (&row.bound, row)).collect();
    let pairs = rows.iter().filter_map(|row| {
        let least = row.bound.terms().iter().min_by_key(|term| (&term.1).unsigned_abs())?;
        (least.1 > IBig::ZERO).then_some(())?;
        Some((least, [row, *known.get(&-&row.bound)?]))
    });
    let (term, pair) = pairs.min_by_key(|it| &it.0.1)?;
    Some((term.0.clone(), pair.map(Row::clone)))
}

fn resolvent(variable: &Monomial, low: &Row, high: &Row) -> Option<Row> {
    let [a, b] =
        [low.coefficient(variable)?, high.coefficient(variable)?].map(UnsignedAbs::unsigned_abs);
    let sum = &low.bound.scaled(&b.clone().into()) + &high.bound.scaled(&a.clone().into());
    Some(Row::new(sum, Inference::Sum([(b, low.why.clone()), (a, high.why.clone())].into())))
}

/// Counts the terms that it handles against `work`.
pub(super) fn solve(mut rows: Vec<Row>, work: &mut u64) -> Solution {
    let mut eliminated = Vec::new();
    loop {
        if let Some(row) = rows.iter().find(|row| row.bound.is_negative()) {
            return Solution::Contradiction(row.why.clone());
        }
        rows = distinct(rows);
        *work = work.saturating_sub(rows.iter().map(|it| 1 + it.bound.terms().len() as u64).sum());
        let (variable, pair) = match (equation(&rows), cheapest(&rows)) {
            (Some((variable, pair)), _) => (variable, Some(pair)),
            (_, Some(variable)) => (variable, None),
            _ => return substitute_back(eliminated),
        };
        let with: Vec<_> =
            rows.extract_if(.., |row| row.coefficient(&variable).is_some()).collect();
        let (lows, highs): (Vec<_>, Vec<_>) =
            with.into_iter().partition(|row| row.coefficient(&variable) > Some(&IBig::ZERO));
        if *work == 0 || (pair.is_none() && lows.len() * highs.len() + rows.len() > MAX_ROWS) {
            return Solution::TooHard;
        }
        let pairs: Vec<_> = match &pair {
            Some([low, high]) => {
                lows.iter().map(|it| (it, high)).chain(highs.iter().map(|it| (low, it))).collect()
            }
            None => lows.iter().flat_map(|low| highs.iter().map(move |high| (low, high))).collect(),
        };
        rows.extend(pairs.into_iter().filter_map(|(low, high)| resolvent(&variable, low, high)));
        eliminated.push((variable, lows, highs));
    }
}

/// Gives each variable the value nearest to 0 that its bounds allow, the last eliminated first.
fn substitute_back(eliminated: Vec<(Monomial, Vec<Row>, Vec<Row>)>) -> Solution {
    let mut model = Model::default();
    for (variable, lows, highs) in eliminated.into_iter().rev() {
        // How far the variable can go against its sign in a row.
        let slack = |row: &Row| {
            Some(
                model
                    .value(&row.bound)
                    .div_euclid(IBig::from(row.coefficient(&variable)?.unsigned_abs())),
            )
        };
        let low = lows.iter().filter_map(slack).min().map(|it| -it);
        let value = match (low, highs.iter().filter_map(slack).min()) {
            (Some(low), Some(high)) if low > high => {
                return Solution::Gap(&Polynomial::monomial(&variable) - &low.into());
            }
            (Some(low), _) if low > IBig::ZERO => low,
            (_, high) => high.unwrap_or_default().min(IBig::ZERO),
        };
        model.0.insert(variable, value);
    }
    Solution::Model(model)
}
