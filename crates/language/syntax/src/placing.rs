//! Where the text that the grammar was given stands in its source.

use std::ops::Range;

use lopper_source::Span;
use pest::iterators::Pair;

use crate::grammar::Rule;

/// The place of a text that starts at `base`, and to which a repair may have added.
#[derive(Clone)]
pub(crate) struct Placing {
    pub base: usize,
    /// The bytes of the text that the source lacks.
    pub added: Vec<Range<usize>>,
}

impl Placing {
    pub fn at(base: usize) -> Self {
        Self { base, added: Vec::new() }
    }

    /// The offset in the source of one in the text. What was added takes no room there.
    pub fn offset(&self, offset: usize) -> usize {
        let before = self.added.iter().map(|it| offset.clamp(it.start, it.end) - it.start);
        self.base + offset - before.sum::<usize>()
    }

    pub fn span(&self, pair: &Pair<Rule>) -> Span {
        Span::new(self.offset(pair.as_span().start()), self.offset(pair.as_span().end()))
    }
}
