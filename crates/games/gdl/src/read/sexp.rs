//! S-expressions.

use lopper_source::parsing::{Stop, with_stack_for};
use lopper_source::{Fallible, Source, Span, line_comments};
use pest::Parser;
use pest::iterators::Pair;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/gdl.pest"]
struct Grammar;

/// The deepest that brackets may nest.
const MAX_NESTING: usize = 500;

pub(super) struct Sexp<'s> {
    pub span: Span,
    pub form: Form<'s>,
}

pub(super) enum Form<'s> {
    Word(&'s str),
    Variable(&'s str),
    List(Vec<Sexp<'s>>),
}

/// The comments of a sheet.
pub fn comments(source: &Source) -> Vec<Span> {
    line_comments(source, &[";"], |_| None)
}

pub(super) fn parse(source: &Source) -> Fallible<Vec<Sexp<'_>>> {
    with_stack_for(nesting(source)?, || {
        let pairs = Grammar::parse(Rule::sheet, source.text()).map_err(|error| {
            let expected = |_| Some("a name, a variable or a bracket");
            Stop::new(error, 0).error(source, source.text().len(), expected)
        })?;
        Ok(pairs.filter(|pair| pair.as_rule() != Rule::EOI).map(sexp).collect())
    })
}

fn sexp(pair: Pair<'_, Rule>) -> Sexp<'_> {
    let span = Span::of(&pair, 0);
    let form = match pair.as_rule() {
        Rule::word => Form::Word(pair.as_str()),
        Rule::variable => Form::Variable(pair.as_str()),
        _ => Form::List(pair.into_inner().map(sexp).collect()),
    };
    Sexp { span, form }
}

/// How deep the brackets nest. It checks that they balance, since the parser would blame the end
/// of the file for a bracket that is missing in the middle.
fn nesting(source: &Source) -> Fallible<usize> {
    let (mut depth, mut deepest, mut outermost, mut in_comment) = (0, 0, 0, false);
    let error = |offset, cause: &str| source.error(source.char_at(offset), cause);
    for (offset, byte) in source.text().bytes().enumerate() {
        match byte {
            b'\n' | b';' => in_comment = byte == b';',
            _ if in_comment => {}
            b'(' if depth == MAX_NESTING => {
                return Err(error(
                    offset,
                    &format!("this is nested more than {depth} levels deep"),
                ));
            }
            b'(' => {
                outermost = if depth == 0 { offset } else { outermost };
                depth += 1;
                deepest = deepest.max(depth);
            }
            b')' if depth == 0 => return Err(error(offset, "this `)` closes nothing")),
            b')' => depth -= 1,
            _ => {}
        }
    }
    if depth > 0 { Err(error(outermost, "this `(` is never closed")) } else { Ok(deepest) }
}
