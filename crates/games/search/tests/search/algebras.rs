//! Algebras that have some laws and lack others.

use std::convert::Infallible;

use lopper_search::{Algebra, Turn};

#[derive(Clone)]
pub struct Operations<V> {
    plus: fn(&V, &V) -> V,
    times: fn(&V, &V) -> V,
    zero: Option<V>,
    one: Option<V>,
    commutes: [bool; 2],
}

impl<V: Clone> Algebra<V> for Operations<V> {
    fn plus(&self, a: &V, b: &V) -> Result<V, Infallible> {
        Ok((self.plus)(a, b))
    }

    fn times(&self, a: &V, b: &V) -> Result<V, Infallible> {
        Ok((self.times)(a, b))
    }

    fn zero(&self) -> Option<V> {
        self.zero.clone()
    }

    fn one(&self) -> Option<V> {
        self.one.clone()
    }

    fn commutes(&self, turn: Turn) -> bool {
        self.commutes[turn as usize]
    }
}

impl<V> Operations<V> {
    fn new(plus: fn(&V, &V) -> V, times: fn(&V, &V) -> V, commutes: [bool; 2]) -> Self {
        Self { plus, times, zero: None, one: None, commutes }
    }

    /// The same operations, with nothing said of them.
    pub fn bare(&self) -> Self {
        Self::new(self.plus, self.times, [false; 2])
    }
}

pub fn min_max() -> Operations<u64> {
    Operations::new(|a, b| *a.min(b), |a, b| *a.max(b), [true; 2])
}

pub fn min_plus() -> Operations<u64> {
    Operations { one: Some(0), ..Operations::new(|a, b| *a.min(b), |a, b| a + b, [true; 2]) }
}

pub fn sets(bits: u64) -> Operations<u64> {
    let operations = Operations::new(|a, b| a & b, |a, b| a | b, [true; 2]);
    Operations { zero: Some((1 << bits) - 1), one: Some(0), ..operations }
}

/// The shortest string, and then the first. Concatenation does not commute.
pub fn strings() -> Operations<String> {
    let plus = |a: &String, b: &String| if (a.len(), a) <= (b.len(), b) { a } else { b }.clone();
    let operations = Operations::new(plus, |a, b| format!("{a}{b}"), [true, false]);
    Operations { one: Some(String::new()), ..operations }
}

/// A cost and a witness, with ties going to the left. Neither operation commutes.
pub fn witnesses() -> Operations<(u64, String)> {
    Operations::new(
        |a, b| if a.0 <= b.0 { a } else { b }.clone(),
        |a, b| (a.0 + b.0, format!("{}{}", a.1, b.1)),
        [false; 2],
    )
}

/// Two costs, each minimised by itself: tropical, but neither a chain nor a lattice.
pub fn pairs() -> Operations<(u64, u64)> {
    let plus = |a: &(u64, u64), b: &(u64, u64)| (a.0.min(b.0), a.1.min(b.1));
    Operations {
        one: Some((0, 0)),
        ..Operations::new(plus, |a, b| (a.0 + b.0, a.1 + b.1), [true; 2])
    }
}

/// Neither operation is even associative.
pub fn lawless() -> Operations<u64> {
    Operations::new(|a, b| (3 * a + b + 1) % 1009, |a, b| (a * b + 2 * a) % 1009, [false; 2])
}
