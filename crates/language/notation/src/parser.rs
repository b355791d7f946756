//! From tokens to readings, or to the place where there is none.

use indexmap::IndexSet;
use lopper_signature::{Type, TypeVar};
use rustc_hash::FxHashSet;

use crate::automaton::Automaton;
use crate::chart::{Chart, Halt, Lookahead};
use crate::forest::{Ambiguous, Forest, Preference, Reading};
use crate::lexer::Token;
use crate::production::{Item, Meaning, Part, Production};
use crate::shape::Shape;
use crate::tree::{TreeId, Trees};

/// The readings of a text, which are well typed as far as shapes can tell.
#[derive(Debug)]
pub struct Parse {
    /// Their trees.
    pub trees: Trees,
    /// At least one, in the order of their tiers.
    pub readings: Vec<Reading>,
}

/// Something that could have come next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    /// A phrase of this shape.
    Phrase(Shape),
    /// This token.
    Token(Box<str>),
    /// The end of the text.
    End,
}

/// Why a text has no reading to offer.
#[derive(Debug)]
pub enum Fault {
    /// No reading goes on with the token at this index, which may be one past the last.
    Unexpected(usize, Vec<Expected>),
    /// Some readings of a part that has many.
    Ambiguous(Trees, Vec<TreeId>),
    /// Its parts have so many readings that the parser has given up.
    TooHard,
}

/// Reads `tokens` as a phrase of the shape `goal`.
pub fn parse(
    productions: &[&Production],
    tokens: &[Token<'_>],
    goal: &Shape,
    preference: Option<Preference<'_>>,
) -> Result<Parse, Fault> {
    let root = root();
    let all = || productions.iter().copied();
    // As in Toss, a production is left out unless the text has all its tokens.
    let present: FxHashSet<&str> = tokens.iter().map(|token| token.text).collect();
    let usable = all().filter(|it| it.tokens().all(|token| present.contains(token)));
    let mut chart = Chart::new(Automaton::new(&root, usable));
    let filled = chart.fill(tokens, goal, Lookahead::End);
    let mut forest = Forest::new(&chart, preference);
    let readings = match filled {
        Ok(mut roots) => {
            roots.retain(|root| chart.automaton.is_root(chart.items[root.0 as usize].state));
            forest.readings(roots)
        }
        Err(Halt::At(_)) => Ok(Vec::new()),
        Err(Halt::TooMuchWork) => Err(Ambiguous(forest.first_ambiguity().ok_or(Fault::TooHard)?)),
    };
    match readings {
        Ok(readings) if readings.is_empty() => {
            Err(unexpected(|| Chart::new(Automaton::new(&root, all())), tokens, goal))
        }
        Ok(readings) => Ok(Parse { trees: forest.trees, readings }),
        Err(Ambiguous(readings)) => Err(Fault::Ambiguous(forest.trees, readings)),
    }
}

fn root() -> Production {
    let ty = Type::var(TypeVar(0));
    Production {
        meaning: Meaning::Itself,
        items: vec![Item(Part::Slot { index: 0, spaced: false })],
        slots: vec![ty.clone()],
        result: ty,
        fixity: None,
        is_declared: false,
    }
}

/// Finds the longest start of the text that some phrase has, and what could follow it.
fn unexpected<'g>(new_chart: impl Fn() -> Chart<'g>, tokens: &[Token<'_>], goal: &Shape) -> Fault {
    let stop = match new_chart().fill(tokens, goal, Lookahead::End) {
        Ok(_) => tokens.len(),
        Err(Halt::At(stop)) => stop,
        Err(Halt::TooMuchWork) => return Fault::TooHard,
    };
    let mut chart = new_chart();
    let Ok(items) = chart.fill(&tokens[..stop], goal, Lookahead::Anything) else {
        return Fault::TooHard;
    };
    let (automaton, mut expected) = (&chart.automaton, IndexSet::new());
    for item in items {
        let state = chart.items[item.0 as usize].state;
        let moves = automaton.moves(state);
        let goals = moves.openings.iter().map(|it| automaton.shape(it.goal).clone());
        expected.extend(goals.map(Expected::Phrase));
        // The built-in operators can follow almost anything, and would drown the rest.
        let production = automaton.production(state);
        if production.is_declared || production.items[0].token().is_some() {
            expected.extend(moves.terminals().map(|it| Expected::Token(automaton.text(it).into())));
        }
        expected.extend(moves.phrase.filter(|_| automaton.is_root(state)).map(|_| Expected::End));
    }
    Fault::Unexpected(stop, expected.into_iter().collect())
}
