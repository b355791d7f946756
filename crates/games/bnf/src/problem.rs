//! What is to be parsed, and what each kind of error costs.

use std::ops::Add;

use lopper_source::Span;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::grammar::{Grammar, Lexeme, Nonterminal, Terminal};

/// The most tokens in the shortest text of a start symbol. A repair may have to spell it out.
pub const MAX_SHORTEST_TEXT: u64 = 100_000;

/// The terminals that a token can be read as.
pub type Terminals = SmallVec<[Terminal; 4]>;

/// One token of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Where it stands.
    pub span: Span,
    /// How many characters it has.
    pub width: u32,
    /// It may have none.
    pub terminals: Terminals,
}

/// How wrong a parse is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The number of tokens deleted and inserted. It is 0 just for a valid text.
    Edits,
    /// The number of characters in the phrases that no production fits, as Loddo and Saiu have it.
    Unmatched,
}

/// Which of the optimal parses are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// One, with the most plausible errors.
    One,
    /// All, or this many if there are more.
    UpTo(usize),
}

/// A text to parse.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// The grammar.
    pub grammar: &'a Grammar,
    /// What the whole text should be.
    pub start: Nonterminal,
    /// The text.
    pub tokens: &'a [Token],
    /// What to minimise.
    pub measure: Measure,
    /// How many parses to find.
    pub wanted: Wanted,
}

/// A cost in the high half and, to settle ties between costs, a count of demerits in the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Price(u64);

impl Price {
    pub const FREE: Self = Self(0);
    /// The least that is not free.
    pub const DEMERIT: Self = Self(1);
    /// That of a token which is not of the usual cut. It outweighs the demerits of an error.
    pub const DETOUR: Self = Self(16);
    pub const INFINITE: Self = Self(u64::MAX);

    pub fn of(cost: u32) -> Self {
        Self(u64::from(cost) << 32)
    }

    /// So many 256ths of a cost of one.
    pub fn of_fraction(parts: u64) -> Self {
        Self(parts << 24)
    }

    pub fn cost(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// What is left without `part`, which is no larger.
    pub fn less(self, part: Self) -> Self {
        Self(self.0 - part.0)
    }
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Problem<'_> {
    /// The price of passing over a token.
    pub(crate) fn skipping(&self, token: &Token) -> Price {
        match self.measure {
            Measure::Edits => self.edit(token.terminals.iter().any(|&it| self.is_class(it))),
            Measure::Unmatched => Price::of(token.width),
        }
    }

    /// The price of supplying a token.
    pub(crate) fn inserting(&self, terminal: Terminal) -> Price {
        self.edit(self.is_class(terminal))
    }

    /// The keywords that the text has, where they could be read as names too.
    pub(crate) fn ambiguous_keywords(&self) -> FxHashSet<Terminal> {
        let is_keyword = |&it: &Terminal| match &self.grammar[it] {
            Lexeme::Literal(text) => text.chars().all(char::is_alphabetic),
            Lexeme::Class(_) => false,
        };
        let ambiguous = self.tokens.iter().filter(|it| it.width > 1 && it.terminals.len() > 1);
        ambiguous.flat_map(|it| it.terminals.iter().copied()).filter(is_keyword).collect()
    }

    /// What makes an edit less likely than one of a name.
    pub(crate) fn doubt(&self) -> Price {
        self.demerit() + self.demerit()
    }

    /// What a phrase that is left unmatched costs beyond its tokens.
    pub(crate) fn giving_up(&self) -> Price {
        self.demerit()
    }

    /// A slip in the punctuation is likelier than a name or a number too many or too few.
    fn edit(&self, changes_content: bool) -> Price {
        Price::of(1) + if changes_content { self.demerit() } else { Price::FREE }
    }

    fn demerit(&self) -> Price {
        match self.wanted {
            Wanted::One => Price::DEMERIT,
            Wanted::UpTo(_) => Price::FREE,
        }
    }

    fn is_class(&self, terminal: Terminal) -> bool {
        matches!(self.grammar[terminal], Lexeme::Class(_))
    }
}
