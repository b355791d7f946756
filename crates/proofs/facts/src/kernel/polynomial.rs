//! Polynomials with integer coefficients, in one normal form.

use std::ops::{Add, Neg, Sub};

use dashu_int::ops::{BitTest, DivEuclid, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use smallvec::SmallVec;

/// A product beyond these is not formed.
const MAX_TERMS: usize = 256;
const MAX_DEGREE: usize = 8;
const MAX_BITS: usize = 1 << 14;

/// A product of unknown integers, by their numbers in order. It is never empty.
pub(crate) type Monomial = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial {
    /// In order, each monomial once, and no coefficient 0.
    terms: Vec<(Monomial, IBig)>,
    pub constant: IBig,
}

impl<T: Into<IBig>> From<T> for Polynomial {
    fn from(constant: T) -> Self {
        Self { terms: Vec::new(), constant: constant.into() }
    }
}

impl Polynomial {
    pub fn monomial(factors: &[u32]) -> Self {
        Self { terms: vec![(factors.into(), IBig::ONE)], constant: IBig::ZERO }
    }

    fn of(mut terms: Vec<(Monomial, IBig)>, constant: IBig) -> Self {
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 += &next.1;
            }
            is_same
        });
        terms.retain(|term| !term.1.is_zero());
        Self { terms, constant }
    }

    pub fn terms(&self) -> &[(Monomial, IBig)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<&IBig> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn is_negative(&self) -> bool {
        self.as_constant().is_some_and(|it| *it < IBig::ZERO)
    }

    pub fn scaled(&self, by: &IBig) -> Self {
        let terms = self.terms.iter().map(|(monomial, it)| (monomial.clone(), it * by));
        Self::of(terms.collect(), &self.constant * by)
    }

    /// `None` if it would be too large.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let bits = |it: &Self| {
            it.terms.iter().fold(it.constant.bit_len(), |most, term| most.max(term.1.bit_len()))
        };
        if self.terms.len() * other.terms.len() > MAX_TERMS || bits(self) + bits(other) > MAX_BITS {
            return None;
        }
        let mut terms = self.scaled(&other.constant).terms;
        terms.extend(other.scaled(&self.constant).terms);
        for (one, a) in &self.terms {
            for (two, b) in &other.terms {
                let mut product: Monomial = one.iter().chain(two).copied().collect();
                product.sort_unstable();
                (product.len() <= MAX_DEGREE).then(|| terms.push((product, a * b)))?;
            }
        }
        Some(Self::of(terms, &self.constant * &other.constant))
    }

    /// The polynomial that is at least 0 on just the integers where this one is not.
    pub fn complement(&self) -> Self {
        &-self - &Self::from(1)
    }

    /// One that is at least 0 on the same integers, and whose coefficients have no common factor.
    pub fn tightened(mut self) -> Self {
        let mut coefficients = self.terms.iter().map(|term| (&term.1).unsigned_abs());
        let Some(first) = coefficients.next() else { return self };
        let common: UBig = coefficients.fold(first, |a, b| if a.is_one() { a } else { a.gcd(b) });
        if !common.is_one() {
            let common = IBig::from(common);
            self.terms.iter_mut().for_each(|term| term.1 /= &common);
            self.constant = self.constant.div_euclid(common);
        }
        self
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::of([&self.terms[..], &other.terms].concat(), &self.constant + &other.constant)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.scaled(&IBig::NEG_ONE)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}
