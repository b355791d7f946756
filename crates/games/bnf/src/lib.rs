//! Least wrong parses, for grammars in BNF, EBNF, ABNF and yacc.
//!
//! A [`Problem`] is a [`Grammar`], some [`Token`]s and a [`Measure`] of wrongness. [`read`] and
//! [`Lexer`] make them from text: `notation` reads a file as it is written, and `compile` turns
//! that into plain productions and patterns. [`search`] solves a problem as a tropical game, and
//! [`parse`] finds the same costs and parses with a chart, fast.
//!
//! Internal to Lopper: the `lopper` crate is the public API.

mod characters;
mod chart;
mod compile;
mod conventions;
mod file;
mod follow;
mod game;
mod grammar;
mod lexer;
mod notation;
mod odometer;
mod pattern;
mod problem;
mod regex;
mod show;
mod spelling;
mod syntax;
mod tree;

pub use chart::{Charted, Stopped, parse};
pub use compile::{Options, read};
pub use file::GrammarFile;
pub use game::{Searched, search};
pub use grammar::{Grammar, Lexeme, Nonterminal, Role, Symbol, Terminal, printable};
pub use lexer::{Cut, Lexer};
pub use notation::comments;
pub use problem::{Measure, Problem, Terminals, Token, Wanted};
pub use show::repair;
pub use tree::{Fault, Optimum, Parse, Step};
