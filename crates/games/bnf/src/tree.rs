//! Parse trees, and the errors in them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::grammar::{Grammar, Nonterminal, Terminal};
use crate::problem::{Measure, Problem, Wanted};

/// A list is cut short after so many parses in a row that look like earlier ones.
const MAX_LOOKALIKES: usize = 10_000;

/// One step of a walk through a parse tree, from left to right. Tokens go by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A phrase starts.
    Open(Nonterminal),
    /// The innermost phrase ends.
    Close,
    /// A token fits a terminal.
    Matched(u32),
    /// A token is deleted, or lies in an unmatched phrase.
    Skipped(u32),
    /// A token is supplied.
    Inserted(Terminal),
    /// The phrase is unmatched, and has no tokens.
    Gap,
}

/// A parse tree. It is flat, so its depth needs no stack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parse {
    steps: Vec<Step>,
}

/// One place where a text is wrong: a run of edits, or an unmatched phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The numbers of the tokens at fault. If there are none, it starts at the token after it.
    pub tokens: Range<usize>,
    /// What a repair puts in their place.
    pub inserted: Vec<Terminal>,
    /// The phrase that is unmatched, or that is inserted whole.
    pub expected: Option<Nonterminal>,
    /// Its share of the cost.
    pub cost: u32,
}

impl Parse {
    /// The tree of a walk. Tokens that are deleted after the root become its last children.
    pub(crate) fn new(mut steps: Vec<Step>) -> Self {
        let close = steps.iter().rposition(|&step| step == Step::Close).expect("there is a root");
        steps[close..].rotate_left(1);
        Self { steps }
    }

    /// The walk through it.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The walk without the helpers.
    pub fn visible_steps(&self, grammar: &Grammar) -> impl Iterator<Item = Step> {
        let mut open = Vec::new();
        self.steps.iter().copied().filter(move |step| match *step {
            Step::Open(it) => *open.push_mut(grammar.is_phrase(it)),
            Step::Close => open.pop().expect("it was opened"),
            _ => true,
        })
    }

    /// Its errors, from left to right.
    pub fn faults(&self, problem: &Problem<'_>) -> Vec<Fault> {
        let (mut faults, mut current) = (Vec::new(), None::<Fault>);
        // The phrases that are open, each with how many tokens had been read and inserted by then.
        let mut open = Vec::new();
        let (mut read, mut inserted) = (0, 0);
        for step in self.visible_steps(problem.grammar) {
            let fresh = Fault { tokens: read..read, inserted: vec![], expected: None, cost: 0 };
            match step {
                Step::Open(phrase) => open.push((phrase, read, inserted)),
                Step::Matched(_) => {
                    faults.extend(current.take());
                    read += 1;
                }
                Step::Skipped(_) => {
                    let fault = current.get_or_insert(fresh);
                    fault.cost += problem.skipping(&problem.tokens[read]).cost();
                    read += 1;
                    fault.tokens.end = read;
                }
                Step::Inserted(terminal) => {
                    let fault = current.get_or_insert(fresh);
                    fault.cost += problem.inserting(terminal).cost();
                    fault.inserted.push(terminal);
                    fault.expected = None;
                    inserted += 1;
                }
                Step::Gap => current = Some(fresh),
                Step::Close => {
                    let (phrase, read_then, inserted_then) = open.pop().expect("it was opened");
                    let Some(fault) = &mut current else { continue };
                    let own = inserted - inserted_then;
                    if problem.measure == Measure::Unmatched {
                        fault.expected = Some(phrase);
                        faults.extend(current.take());
                    } else if read == read_then && own > 0 && own == fault.inserted.len() {
                        fault.expected = Some(phrase);
                    }
                }
            }
        }
        faults.extend(current);
        faults
    }
}

/// The least wrong parses of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimum {
    /// How wrong they are.
    pub cost: u32,
    /// At least one. In none of them does a phrase hold itself on the same tokens.
    pub parses: Vec<Parse>,
    /// Whether a list was wanted, and is cut short.
    pub has_more: bool,
}

impl Optimum {
    /// Takes as many of `parses` as are wanted. Those that differ only in helpers count as one.
    pub(crate) fn gather<E>(
        problem: &Problem<'_>,
        cost: u32,
        mut parses: impl Iterator<Item = Result<Parse, E>>,
    ) -> Result<Self, E> {
        let Wanted::UpTo(most) = problem.wanted else {
            return Ok(Self {
                cost,
                parses: Vec::from_iter(parses.next().transpose()?),
                has_more: false,
            });
        };
        let (mut taken, mut seen, mut lookalikes) = (Vec::new(), FxHashSet::default(), 0);
        for parse in parses {
            let parse = parse?;
            let is_new = seen.insert(Vec::from_iter(parse.visible_steps(problem.grammar)));
            lookalikes = if is_new { 0 } else { lookalikes + 1 };
            if is_new && taken.len() == most.max(1) || lookalikes == MAX_LOOKALIKES {
                return Ok(Self { cost, parses: taken, has_more: true });
            }
            taken.extend(is_new.then_some(parse));
        }
        Ok(Self { cost, parses: taken, has_more: false })
    }
}
