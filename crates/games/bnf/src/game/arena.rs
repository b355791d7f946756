//! The positions and moves of the parsing game.
//!
//! P chooses how to lay a production over a phrase's tokens, and O demands each of the phrases that
//! this leaves. Loddo and Saiu allow only productions whose phrases are all shorter. Here one may
//! be as long as its parent, unless its nonterminal has been tried on those very tokens already.
//! That ends every line of play, and loses no optimum, since no cycle lowers a cost.

use std::cell::Cell;
use std::num::Saturating;
use std::ops::Range;
use std::rc::Rc;

use lopper_limits::{Budget, Limit, deep};
use lopper_search::{Arena, Turn};

use crate::grammar::{Nonterminal, Symbol, Terminal};
use crate::problem::{Measure, Problem};

pub type Cost = Saturating<u32>;
/// The cost of what cannot be parsed.
pub const INFINITE: Cost = Saturating(u32::MAX);
/// How many splits are tried between two checks of the budget.
const CHECK_PERIOD: u64 = 1 << 10;

/// The numbers of some tokens in a row.
pub type Tokens = Range<u32>;

/// Tokens to be read as a nonterminal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phrase {
    pub nonterminal: Nonterminal,
    pub tokens: Tokens,
    /// The nonterminals of the phrases around it that have the same tokens, sorted.
    around: Vec<Nonterminal>,
}

/// What becomes of some tokens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Phrase(Phrase),
    /// The last is matched, and the others are deleted.
    Matched(Tokens),
    Inserted(Terminal),
    Skipped(Tokens),
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// P chooses how many tokens to delete at the end of the text.
    Text,
    /// P chooses a layout.
    Phrase(Phrase),
    /// O collects the fee for the layout's own errors, and then its phrases.
    Layout(Rc<[Part]>),
    /// A leaf.
    Fee(Cost),
}

pub struct ParsingGame<'a> {
    problem: &'a Problem<'a>,
    budget: &'a Budget,
    shortest_texts: Vec<Option<u64>>,
    /// How many positions have been asked for their moves.
    asked: u64,
    /// How many splits have been tried. Most may lead to no layout.
    splits: Cell<u64>,
}

impl<'a> ParsingGame<'a> {
    pub fn new(problem: &'a Problem<'a>, budget: &'a Budget) -> Self {
        let shortest_texts = problem.grammar.shortest_texts();
        Self { problem, budget, shortest_texts, asked: 0, splits: Cell::new(0) }
    }

    pub fn root(&self) -> Position {
        match self.problem.measure {
            Measure::Edits => Position::Text,
            Measure::Unmatched => Position::Phrase(self.whole(self.problem.tokens.len() as u32)),
        }
    }

    /// What a phrase is if no production is laid over it, where that is allowed.
    pub fn given_up(&self, phrase: &Phrase) -> Option<Part> {
        let may_be_empty = self.shortest_texts[phrase.nonterminal.index()] == Some(0);
        match self.problem.measure {
            Measure::Edits => None,
            _ if !self.problem.grammar.is_phrase(phrase.nonterminal) => None,
            Measure::Unmatched if phrase.tokens.is_empty() => (!may_be_empty).then_some(Part::Gap),
            Measure::Unmatched => Some(Part::Skipped(phrase.tokens.clone())),
        }
    }

    fn whole(&self, end: u32) -> Phrase {
        Phrase { nonterminal: self.problem.start, tokens: 0..end, around: Vec::new() }
    }

    fn layouts(&self, phrase: &Phrase) -> Result<Vec<Rc<[Part]>>, Limit> {
        let mut layouts = Vec::new();
        for right in self.problem.grammar.productions(phrase.nonterminal) {
            self.lay(phrase, right, phrase.tokens.start, &mut Vec::new(), &mut layouts)?;
        }
        // A layout that matches a token is cheaper than giving up, unless it has a helper, which
        // may have no parse at all. Any other layout may be no use.
        let is_helper = |part: &Part| match part {
            Part::Phrase(it) => !self.problem.grammar.is_phrase(it.nonterminal),
            _ => false,
        };
        let is_cheaper = |parts: &Rc<[Part]>| {
            parts.iter().any(|it| matches!(it, Part::Matched(_))) && !parts.iter().any(is_helper)
        };
        if !layouts.is_empty() && !layouts.iter().any(is_cheaper) {
            layouts.splice(..0, self.given_up(phrase).map(|part| [part].into()));
        }
        Ok(layouts)
    }

    /// Finds the ways to lay `symbols` from the token `from` to the end of `phrase`, after `parts`.
    fn lay(
        &self,
        phrase: &Phrase,
        symbols: &[Symbol],
        from: u32,
        parts: &mut Vec<Part>,
        layouts: &mut Vec<Rc<[Part]>>,
    ) -> Result<(), Limit> {
        let end = phrase.tokens.end;
        let Some((&symbol, rest)) = symbols.split_first() else {
            layouts.extend((from == end).then(|| parts.as_slice().into()));
            return Ok(());
        };
        let first_split = if rest.is_empty() { end } else { from };
        for split in first_split..=end {
            self.count_split()?;
            let Some(part) = self.part(phrase, symbol, from..split) else { continue };
            parts.push(part);
            deep(|| self.lay(phrase, rest, split, parts, layouts))?;
            parts.pop();
        }
        Ok(())
    }

    fn count_split(&self) -> Result<(), Limit> {
        self.splits.update(|splits| splits + 1);
        if self.splits.get().is_multiple_of(CHECK_PERIOD) { self.budget.check() } else { Ok(()) }
    }

    /// Some of the tokens of `parent` as `symbol`, if they can be that.
    fn part(&self, parent: &Phrase, symbol: Symbol, tokens: Tokens) -> Option<Part> {
        let may_edit = self.problem.measure == Measure::Edits;
        match symbol {
            Symbol::Terminal(terminal) if tokens.is_empty() => {
                may_edit.then_some(Part::Inserted(terminal))
            }
            Symbol::Terminal(terminal) => {
                let fits =
                    self.problem.tokens[tokens.end as usize - 1].terminals.contains(&terminal);
                (fits && (may_edit || tokens.len() == 1)).then_some(Part::Matched(tokens))
            }
            Symbol::Nonterminal(nonterminal) => {
                let mut around = Vec::new();
                if tokens == parent.tokens {
                    around.extend(parent.around.iter().chain([&parent.nonterminal]));
                    around.sort();
                }
                let is_new = !around.contains(&nonterminal);
                is_new.then_some(Part::Phrase(Phrase { nonterminal, tokens, around }))
            }
        }
    }

    /// The cost of a part's own errors.
    fn fee(&self, part: &Part) -> Cost {
        let skipping = |tokens: Tokens| {
            let price = |number| self.problem.skipping(&self.problem.tokens[number as usize]);
            tokens.map(|number| price(number).cost()).sum()
        };
        Saturating(match part {
            Part::Phrase(_) | Part::Gap => 0,
            Part::Matched(tokens) => skipping(tokens.start..tokens.end - 1),
            Part::Inserted(terminal) => self.problem.inserting(*terminal).cost(),
            Part::Skipped(tokens) => skipping(tokens.clone()),
        })
    }
}

impl Arena for ParsingGame<'_> {
    type Position = Position;
    type Move = Position;
    type Value = Cost;
    type Error = Limit;

    fn moves(&mut self, position: &Position, moves: &mut Vec<Position>) -> Result<(), Limit> {
        if self.budget.limits().max_steps == Some(self.asked) {
            return Err(Limit::Steps(self.asked));
        }
        self.asked += 1;
        match position {
            Position::Text => {
                let length = self.problem.tokens.len() as u32;
                let parts = |end| [Part::Phrase(self.whole(end)), Part::Skipped(end..length)];
                moves.extend((0..=length).rev().map(|end| Position::Layout(parts(end).into())));
            }
            Position::Phrase(phrase) => {
                moves.extend(self.layouts(phrase)?.into_iter().map(Position::Layout));
            }
            Position::Layout(parts) => {
                let fee: Cost = parts.iter().fold(Saturating(0), |sum, it| sum + self.fee(it));
                moves.extend((fee.0 > 0).then_some(Position::Fee(fee)));
                moves.extend(parts.iter().filter_map(|part| match part {
                    Part::Phrase(phrase) => Some(Position::Phrase(phrase.clone())),
                    _ => None,
                }));
            }
            Position::Fee(_) => {}
        }
        Ok(())
    }

    fn play(&mut self, _: &Position, next: &Position) -> Result<Position, Limit> {
        Ok(next.clone())
    }

    fn turn(&mut self, position: &Position) -> Result<Turn, Limit> {
        Ok(if matches!(position, Position::Layout(_)) { Turn::O } else { Turn::P })
    }

    fn payoff(&mut self, position: &Position) -> Result<Cost, Limit> {
        Ok(match position {
            Position::Phrase(phrase) => self.given_up(phrase).map_or(INFINITE, |it| self.fee(&it)),
            Position::Fee(fee) => *fee,
            Position::Text | Position::Layout(_) => Saturating(0),
        })
    }

    fn is_worth_caching(&self, position: &Position) -> bool {
        matches!(position, Position::Phrase(_))
    }

    fn poll(&mut self) -> Result<(), Limit> {
        self.budget.check()
    }
}
