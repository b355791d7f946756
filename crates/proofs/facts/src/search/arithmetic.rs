//! Looks for a refutation of what a path knows of its integers, or for integers that meet it.
//!
//! The bounds are solved first. A choice is split only once a solution misses it, and a product is
//! looked into only once a solution gets it wrong: by multiplying bounds, and by splitting a factor.

use dashu_int::IBig;
use indexmap::IndexSet;
use lopper_limits::deep;

use super::linear::{Model, Row, Solution, solve};
use crate::kernel::{Inference, Integers, Monomial, Polynomial, Refutation};

/// The most splits between fractions on one branch, and the most products of bounds.
const MAX_GAPS: usize = 16;
const MAX_PRODUCTS: usize = 80;

/// A refutation, or else a solution if one was found. It may get products wrong.
pub(super) type Answer = Result<Refutation, Option<Model>>;

struct Search<'a> {
    choices: &'a [Vec<Polynomial>],
    rows: Vec<Row>,
    /// The products to reason about.
    products: IndexSet<Monomial>,
    /// The factors that have been split on this branch.
    split: Vec<u32>,
    gaps: usize,
    work: &'a mut u64,
}

pub(super) fn is_met(integers: &Integers, model: &Model) -> bool {
    integers.bounds.iter().rev().all(|it| model.meets(it))
        && integers.choices.iter().rev().all(|choice| choice.iter().any(|it| model.meets(it)))
}

pub(super) fn refute(integers: &Integers, with_products: bool, work: &mut u64) -> Answer {
    let bounds = integers.bounds.iter().enumerate();
    let rows = bounds.map(|(index, it)| Row::new(it.clone(), Inference::Given(index))).collect();
    let all = integers.bounds.iter().chain(integers.choices.iter().flatten());
    let monomials = all.flat_map(Polynomial::terms).map(|term| &term.0);
    let mut products: IndexSet<_> =
        monomials.filter(|it| with_products && it.len() > 1).cloned().collect();
    let mut done = 0;
    while let Some(product) = products.get_index(done).cloned() {
        let without = |at| [&product[..at], &product[at + 1..]].concat().into();
        products.extend((0..product.len()).filter(|_| product.len() > 2).map(without));
        done += 1;
    }
    Search { choices: &integers.choices, rows, products, split: Vec::new(), gaps: 0, work }.run()
}

impl Search<'_> {
    fn run(&mut self) -> Answer {
        let mut solution = solve(self.rows.clone(), self.work);
        if matches!(&solution, Solution::Model(model) if self.wrong_factors(model).next().is_some())
        {
            match solve(self.with_products(), self.work) {
                Solution::TooHard => {}
                better => solution = better,
            }
        }
        let model = match solution {
            Solution::Contradiction(why) => return Ok(Refutation::Negative(why)),
            Solution::Gap(at) if self.gaps < MAX_GAPS => {
                self.gaps += 1;
                let answer = self.split(&at, Self::run);
                self.gaps -= 1;
                return answer;
            }
            Solution::Gap(_) | Solution::TooHard => return Err(None),
            Solution::Model(model) => model,
        };
        let choices = self.choices;
        if let Some(index) = choices.iter().rposition(|it| !it.iter().any(|it| model.meets(it))) {
            let each = choices[index].iter().map(|case| self.given(case.clone(), Self::run));
            return Ok(Refutation::Choice(index, each.collect::<Result<_, _>>()?));
        }
        // A factor is split by its sign first, and then at the value that it has.
        let times = |factor: &u32| self.split.iter().filter(|it| *it == factor).count();
        let factor = self.wrong_factors(&model).min_by_key(times).filter(|it| times(it) < 2);
        let Some(factor) = factor else { return Err(Some(model)) };
        let pivot = if times(&factor) == 0 { IBig::ZERO } else { model.of(&[factor]) };
        let above = &Polynomial::monomial(&[factor]) - &pivot.into();
        self.split.push(factor);
        let answer = self.split(&above, |search| search.split(&-&above, Self::run));
        self.split.pop();
        answer
    }

    fn given(&mut self, bound: Polynomial, then: impl FnOnce(&mut Self) -> Answer) -> Answer {
        self.rows.push(Row::new(bound, Inference::Given(self.rows.len())));
        let answer = deep(|| then(self));
        self.rows.pop();
        answer
    }

    /// Goes on by `then` where `at` is at least 0, and as usual where it is not.
    fn split(&mut self, at: &Polynomial, then: impl FnOnce(&mut Self) -> Answer) -> Answer {
        let both = [self.given(at.clone(), then)?, self.given(at.complement(), Self::run)?];
        Ok(Refutation::Split(at.clone(), both.into()))
    }

    /// The factors of the products to which `model` gives the wrong value.
    fn wrong_factors(&self, model: &Model) -> impl Iterator<Item = u32> {
        let is_wrong = |product: &&Monomial| {
            product.iter().map(|&it| model.of(&[it])).product::<IBig>() != model.of(product)
        };
        self.products.iter().filter(is_wrong).flatten().copied()
    }

    /// The rows, and those of their products and of some squares that have no new monomial.
    fn with_products(&mut self) -> Vec<Row> {
        let is_known = |it: &Polynomial| {
            it.terms().iter().all(|term| term.0.len() == 1 || self.products.contains(&term.0))
        };
        let mut rows = self.rows.clone();
        for product in &self.products {
            let [a, b] = [&product[..1], &product[1..]].map(Polynomial::monomial);
            let half: Vec<_> = product.iter().copied().step_by(2).collect();
            for root in [Polynomial::monomial(&half), &a + &b, &a - &b] {
                let square = root.times(&root).filter(is_known);
                rows.extend(square.map(|it| Row::new(it, Inference::Square(root))));
            }
        }
        let (mut seen, mut done) = (IndexSet::new(), 0);
        while let Some(row) =
            rows.get(done).cloned().filter(|_| seen.len() < MAX_PRODUCTS && *self.work > 0)
        {
            for other in self.rows.iter().take(done + 1).filter(|it| !it.bound.terms().is_empty()) {
                let product =
                    row.bound.times(&other.bound).filter(|_| !row.bound.terms().is_empty());
                if let Some(product) = product.filter(|it| is_known(it) && seen.insert(it.clone()))
                {
                    let why = Inference::Product([row.why.clone(), other.why.clone()].into());
                    rows.push(Row::new(product, why));
                }
            }
            *self.work =
                self.work.saturating_sub((self.rows.len() * (4 + row.bound.terms().len())) as u64);
            done += 1;
        }
        rows
    }
}
