//! Systems as ARI files.

use std::fmt::{self, Display};

use crate::rule::Trs;
use crate::signature::Signature;
use crate::term::{Symbol, Term, View};

/// Words that other tools read as part of the format.
pub(crate) const RESERVED: [&str; 10] =
    ["format", "fun", "sort", "rule", "theory", "define-fun", "prule", "entrypoint", "goal", "->"];

impl Trs {
    /// The text of an ARI file: format `MSTRS` if it has sorts, and `TRS` if not.
    pub fn to_ari(&self) -> impl Display {
        let signature = &self.signature;
        fmt::from_fn(move |f| {
            writeln!(f, "(format {})", if signature.is_sorted() { "MSTRS" } else { "TRS" })?;
            for sort in signature.sorts() {
                writeln!(f, "(sort {})", name(signature.sort_name(sort)))?;
            }
            for symbol in signature.symbols() {
                writeln!(f, "(fun {} {})", name(signature.name(symbol)), rank(signature, symbol))?;
            }
            self.rules.iter().try_for_each(|rule| {
                writeln!(f, "(rule {} {})", term(signature, &rule.lhs), term(signature, &rule.rhs))
            })
        })
    }
}

/// Whether a character may stand in a simple symbol of SMT-LIB, on which ARI is based.
pub(crate) fn is_simple(character: char) -> bool {
    character.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(character)
}

/// Quotes all but simple symbols.
fn name(name: &str) -> impl Display {
    let simple = name.chars().all(is_simple)
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !RESERVED.contains(&name);
    let bar = if simple { "" } else { "|" };
    fmt::from_fn(move |f| write!(f, "{bar}{name}{bar}"))
}

fn rank(signature: &Signature, symbol: Symbol) -> impl Display {
    let sort = |sort| name(signature.sort_name(sort));
    fmt::from_fn(move |f| match signature.profile(symbol) {
        None => signature.arity(symbol).fmt(f),
        Some(profile) if profile.args.is_empty() => sort(profile.result).fmt(f),
        Some(profile) => {
            f.write_str("(->")?;
            profile.args.iter().try_for_each(|&arg| write!(f, " {}", sort(arg)))?;
            write!(f, " {})", sort(profile.result))
        }
    })
}

fn term(signature: &Signature, term: &Term) -> impl Display {
    fmt::from_fn(|f| write_term(signature, term, f))
}

fn write_term(signature: &Signature, term: &Term, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match term.view() {
        View::Var(var) => f.write_str(&signature.var_name(var)),
        View::App(symbol, []) => name(signature.name(symbol)).fmt(f),
        View::App(symbol, args) => {
            write!(f, "({}", name(signature.name(symbol)))?;
            for arg in args {
                f.write_str(" ")?;
                term.descend(|| write_term(signature, arg, f))?;
            }
            f.write_str(")")
        }
    }
}
