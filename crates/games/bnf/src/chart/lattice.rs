//! Several ways to cut one text.
//!
//! The chart and its estimate go from seam to seam. In a plain text one token starts at each seam,
//! and ends at the next. In a lattice several may start there.

use std::ops::Range;

use crate::problem::{Price, Problem, Token};

/// Where a token of a lattice lies.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// The numbers of the seams before and after it.
    pub seams: [u32; 2],
    /// Whether it is of the usual cut, which wins a tie.
    pub is_usual: bool,
}

/// How the tokens of a problem are joined, if they are not all in a row.
pub struct Lattice {
    /// One for each token, in the order of their starts.
    stretches: Vec<Stretch>,
    /// For each seam, the tokens that start there.
    starts: Vec<Range<usize>>,
}

/// A way on from a seam.
pub struct Reading<'t> {
    pub token: &'t Token,
    pub end: u32,
    /// What taking it costs in any case.
    pub toll: Price,
}

/// A text, with or without a choice of tokens.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub tokens: &'a [Token],
    pub lattice: Option<&'a Lattice>,
}

impl<'a> Text<'a> {
    pub fn plain(problem: &Problem<'a>) -> Self {
        Self { tokens: problem.tokens, lattice: None }
    }

    /// The number of the last seam.
    pub fn end(self) -> u32 {
        self.lattice.map_or(self.tokens.len(), |it| it.starts.len() - 1) as u32
    }

    #[inline]
    pub fn readings(self, seam: u32) -> impl ExactSizeIterator<Item = Reading<'a>> {
        let at = seam as usize;
        let numbers =
            self.lattice.map_or(at..self.tokens.len().min(at + 1), |it| it.starts[at].clone());
        numbers.map(move |number| {
            let stretch = self.lattice.map(|it| it.stretches[number]);
            Reading {
                token: &self.tokens[number],
                end: stretch.map_or(seam + 1, |it| it.seams[1]),
                toll: if stretch.is_none_or(|it| it.is_usual) {
                    Price::FREE
                } else {
                    Price::DETOUR
                },
            }
        })
    }
}

impl Lattice {
    /// Some token starts at each seam but the last.
    pub fn new(stretches: Vec<Stretch>) -> Self {
        let mut starts = Vec::<Range<usize>>::new();
        for run in stretches.chunk_by(|a, b| a.seams[0] == b.seams[0]).chain([&[][..]]) {
            let first = starts.last().map_or(0, |it| it.end);
            starts.push(first..first + run.len());
        }
        Self { stretches, starts }
    }

    /// For each token, whether every cut has it.
    pub(super) fn shared(&self) -> Vec<bool> {
        let mut reach = 0;
        let is_shared = |&Stretch { seams: [from, to], .. }: &Stretch| {
            let is_alone = reach <= from && self.starts[from as usize].len() == 1;
            reach = reach.max(to);
            is_alone
        };
        self.stretches.iter().map(is_shared).collect()
    }
}
