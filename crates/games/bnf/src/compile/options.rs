//! What the flags add to a grammar.

use lopper_source::wording::{did_you_mean, quote};
use lopper_source::{Diagnostic, Fallible, Source, Span};

use super::names::Names;
use crate::syntax::{Expr, Notation, Rule, Syntax};
use crate::{notation, regex};

/// What a user may add to a grammar without changing its file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The start symbol, in place of the grammar's own.
    pub start: Option<String>,
    /// Rules, each a name, `=` and a regular expression, in place of any for the same names.
    pub tokens: Vec<String>,
    /// Regular expressions for what may stand between tokens.
    pub skips: Vec<String>,
    /// Whether to take each character for a token, and skip nothing.
    pub characters: bool,
}

/// The regular expression in a flag's value, from the byte `from` on.
pub fn given_regex(flag: &str, value: &str, from: usize) -> Fallible<Expr> {
    let source = Source::new(flag, value)?;
    let whole = Span::new(0, source.text().len());
    // No part of it may point into the grammar's file.
    regex::read(&source, &value[from..], whole)
        .map(|_| regex::known(&value[from..], Span::default()))
}

pub fn given_token(source: &Source, value: &str, names: &Names, syntax: &Syntax) -> Fallible<Rule> {
    let Some((name, _)) = value.split_once('=') else {
        let error = Diagnostic::error(format!(
            "`--token` takes a name, `=` and a regular expression, but is given {}",
            quote(value)
        ));
        return Err(error.help("write `--token 'NUM=[0-9]+'`"));
    };
    let exprs = names.numbers().flat_map(|it| names.rule(it).exprs());
    let defined = names.numbers().map(|it| (names.rule(it).name.as_str(), names.rule(it).span));
    let declared = syntax.tokens.iter().map(|(name, span)| (name.as_str(), *span));
    let known = Vec::from_iter(defined.chain(declared).chain(exprs.flat_map(Expr::names)));
    let (wanted, is_caseless) = (notation::bare(name), syntax.notation == Notation::Abnf);
    let Some(&(own, span)) = known
        .iter()
        .find(|(it, _)| *it == wanted || is_caseless && it.eq_ignore_ascii_case(wanted))
    else {
        let error = Diagnostic::error(format!(
            "`--token` names {}, which {} does not have",
            quote(name),
            source.name()
        ));
        return Err(error.maybe_help(did_you_mean(wanted, known.iter().map(|it| it.0))));
    };
    Ok(Rule::new(own, span, [given_regex("--token", value, name.len() + 1)?]))
}
