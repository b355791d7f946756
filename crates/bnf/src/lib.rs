//! Least wrong parses, for grammars in BNF.
//!
//! A [`Problem`] is a [`Grammar`], some [`Token`]s and a [`Measure`] of wrongness. [`read`] and
//! [`Lexer`] make them from text, and a program can as well build them itself. [`search`] solves a
//! problem as a tropical game, and [`parse`] finds the same costs and parses with a chart, fast.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod chart;
mod game;
mod grammar;
mod lexer;
mod odometer;
mod problem;
mod reader;
mod show;
mod tree;

pub use chart::{Charted, parse};
pub use game::{Searched, search};
pub use grammar::{Grammar, Lexeme, Nonterminal, Symbol, Terminal};
pub use lexer::Lexer;
pub use problem::{Measure, Problem, Token, Wanted};
pub use reader::{GrammarFile, comments, read};
pub use show::repair;
pub use tree::{Fault, Optimum, Parse, Step};
