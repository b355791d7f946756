//! Regular expressions, in the syntax of the regex crate.

use lopper_source::{Fallible, Source, Span};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::characters::Characters;
use crate::pattern::Count;
use crate::syntax::{Expr, Kind, MAX_NESTING};

/// Reads `text`, which stands at `span`. All its parts get that span.
pub fn read(source: &Source, text: &str, span: Span) -> Fallible<Expr> {
    let refuse = |cause: String| {
        let error = source.error(span, format!("cannot read this regular expression: {cause}"));
        error.help(r"put a backslash before a sign that stands for itself, as in `\(` and `\/`")
    };
    let parsed = ParserBuilder::new().nest_limit(MAX_NESTING as u32).build().parse(text);
    let hir = parsed.map_err(|error| match error {
        regex_syntax::Error::Parse(it) => refuse(it.kind().to_string()),
        regex_syntax::Error::Translate(it) => refuse(it.kind().to_string()),
        _ => refuse(error.to_string()),
    })?;
    if !hir.properties().look_set().is_empty() {
        let error =
            source.error(span, r"a token cannot look around itself, as `^`, `$` and `\b` do");
        return Err(error.help("leave that out: the longest match wins"));
    }
    Ok(Kind::Regex(Box::new(convert(&hir, span))).at(span))
}

/// One of Lopper's own, for the place `span`.
pub fn known(text: &str, span: Span) -> Expr {
    let hir = regex_syntax::parse(text).expect("it is well formed");
    Kind::Regex(Box::new(convert(&hir, span))).at(span)
}

/// The characters of a class such as `\p{L}`, if it is one.
pub fn class(text: &str) -> Option<Characters> {
    match convert(&regex_syntax::parse(text).ok()?, Span::default()).kind {
        Kind::Set(set) => Some(set),
        other => Some(Characters::of([other.only_character()?])),
    }
}

fn convert(hir: &Hir, span: Span) -> Expr {
    let kind = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Kind::EMPTY,
        HirKind::Literal(it) => Kind::Literal(String::from_utf8_lossy(&it.0).into()),
        HirKind::Class(Class::Unicode(it)) => Kind::Set(Characters(it.clone())),
        HirKind::Class(Class::Bytes(it)) => {
            Kind::Set(Characters(it.to_unicode_class().expect("it matches only UTF-8")))
        }
        HirKind::Repetition(it) => {
            Kind::Repeat(Box::new(convert(&it.sub, span)), Count { least: it.min, most: it.max })
        }
        HirKind::Capture(it) => return convert(&it.sub, span),
        HirKind::Alternation(it) => Kind::Choice(it.iter().map(|it| convert(it, span)).collect()),
        HirKind::Concat(it) => {
            let mut parts = Vec::from_iter(it.iter().map(|it| convert(it, span)));
            if let Some(lazy) = it.iter().position(is_lazy) {
                let rest = Kind::Sequence(parts.split_off(lazy)).at(span);
                parts.push(Kind::Shortest(Box::new(rest)).at(span));
            }
            Kind::Sequence(parts)
        }
    };
    kind.at(span)
}

fn is_lazy(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Repetition(it) => !it.greedy,
        HirKind::Capture(it) => is_lazy(&it.sub),
        _ => false,
    }
}
