//! Parses the lines of a REC file.

use lopper_source::parsing::{MAX_NESTING, Stop, too_deep, with_stack_for};
use lopper_source::{Diagnostic, Fallible, Source, Span};
use pest::{Parser, Token};

use super::node::Node;
use super::plain;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/rec.pest"]
struct Grammar;

/// `names : params -> result`, or `names : result` for variables.
#[derive(Default)]
pub(super) struct Declaration {
    pub names: Vec<Span>,
    pub params: Vec<Span>,
    pub result: Span,
}

/// The terms of a line, and between each condition's two whether they must be equal.
#[derive(Default)]
pub(super) struct Terms {
    pub terms: Vec<Vec<Node>>,
    pub equalities: Vec<bool>,
}

/// A line without its comment and its margins.
#[derive(Clone)]
pub(super) struct Line {
    pub source: Source,
    pub span: Span,
}

impl Line {
    /// The name of the specification, and then those that it includes.
    pub fn header(&self) -> Fallible<Vec<Span>> {
        self.names(Rule::header)
    }

    pub fn sorts(&self) -> Fallible<Vec<Span>> {
        self.names(Rule::sorts)
    }

    pub fn operation(&self) -> Fallible<Declaration> {
        self.declaration(Rule::operation)
    }

    pub fn variables(&self) -> Fallible<Declaration> {
        self.declaration(Rule::variables)
    }

    /// The left side, the right side, and then the sides of the conditions.
    pub fn equation(&self) -> Fallible<Terms> {
        let unconditional = || {
            let (text, span) = (self.source.text(), self.span);
            let arrow = span.start() + self.source.slice(span).find("->")?;
            let left = plain::term(text, Span::new(span.start(), arrow))?;
            let right = plain::term(text, Span::new(arrow + "->".len(), span.end()))?;
            Some(Terms { terms: vec![left, right], equalities: Vec::new() })
        };
        unconditional().map_or_else(|| self.terms(Rule::equation), Ok)
    }

    pub fn query(&self) -> Fallible<Vec<Node>> {
        match plain::term(self.source.text(), self.span) {
            Some(nodes) => Ok(nodes),
            None => Ok(self.terms(Rule::query)?.terms.remove(0)),
        }
    }

    fn names(&self, rule: Rule) -> Fallible<Vec<Span>> {
        let names = self.parse(rule)?.filter(|pair| pair.as_rule() != Rule::EOI);
        Ok(names.map(|pair| Span::of(&pair, self.span.start())).collect())
    }

    fn declaration(&self, rule: Rule) -> Fallible<Declaration> {
        let mut declaration = Declaration::default();
        for pair in self.parse(rule)? {
            match pair.as_rule() {
                Rule::name => declaration.params.push(Span::of(&pair, self.span.start())),
                Rule::colon => declaration.names = std::mem::take(&mut declaration.params),
                _ => {}
            }
        }
        declaration.result = declaration.params.pop().expect("the grammar asks for a sort");
        Ok(declaration)
    }

    fn terms(&self, rule: Rule) -> Fallible<Terms> {
        let (text, base) = (self.source.slice(self.span), self.span.start());
        let mut found = Terms::default();
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<usize>::new());
        for token in self.parse(rule)?.tokens() {
            match token {
                Token::Start { rule: Rule::term, pos } => {
                    if let Some(&parent) = open.last() {
                        nodes[parent].arity += 1;
                    }
                    open.push(nodes.len());
                    nodes.push(Node { name: Span::new(base + pos.pos(), 0), arity: 0 });
                }
                Token::End { rule: Rule::term, pos } => {
                    let node = &mut nodes[open.pop().expect("tokens nest")];
                    let start = node.name.start();
                    let whole = &text.as_bytes()[start - base..pos.pos()];
                    let length = whole.iter().position(|&byte| byte == b'(').unwrap_or(whole.len());
                    let name = text[start - base..][..length].trim_end();
                    node.name = Span::new(start, start + name.len());
                    if open.is_empty() {
                        found.terms.push(std::mem::take(&mut nodes));
                    }
                }
                Token::End { rule: Rule::equal, .. } => found.equalities.push(true),
                Token::End { rule: Rule::unequal, .. } => found.equalities.push(false),
                _ => {}
            }
        }
        Ok(found)
    }

    fn parse(&self, rule: Rule) -> Fallible<pest::iterators::Pairs<'_, Rule>> {
        let text = self.source.slice(self.span);
        let mut nesting = text.bytes().filter(|&byte| byte == b'(').count();
        if nesting > MAX_NESTING {
            let step = |depth: &mut usize, byte| {
                *depth = (*depth + usize::from(byte == b'(')).saturating_sub((byte == b')').into());
                Some(*depth)
            };
            nesting = text.bytes().scan(0, step).max().unwrap_or(0);
        }
        if nesting > MAX_NESTING {
            return Err(too_deep(&self.source, self.span));
        }
        with_stack_for(nesting, || Grammar::parse(rule, text))
            .map_err(|error| self.explain(rule, &Stop::new(error, self.span.start())))
    }

    fn explain(&self, line: Rule, stop: &Stop<Rule>) -> Diagnostic {
        let error = stop.error(&self.source, self.span.end(), |rule| {
            Some(match rule {
                Rule::term => "a term",
                Rule::name | Rule::file_name => "a name",
                Rule::unclosed => "`,` or `)`",
                Rule::colon => "`:`",
                Rule::arrow => "`->`",
                Rule::equal => "`=`",
                Rule::unequal => "`<>`",
                Rule::if_word => "`if`",
                Rule::and_if => "`and-if`",
                Rule::EOI => "the end of the line",
                _ => return None,
            })
        });
        error.help(match line {
            Rule::header => "write `REC-SPEC Name` or `REC-SPEC Name : Included Included`",
            Rule::sorts => "write the names of sorts with blanks between them",
            Rule::operation => "write `name : Sort Sort -> Sort`",
            Rule::variables => "write `X Y : Sort`",
            Rule::equation => "write `left -> right if a = b and-if c <> d`, all on one line",
            _ => "write `f(a, b)`, one term to a line",
        })
    }
}

pub(crate) fn comments(source: &Source) -> Vec<Span> {
    lopper_source::line_comments(source, &["#"], |_| None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_grammar_on_every_short_line() {
        const SIGNS: [char; 5] = ['f', '(', ')', ',', ' '];
        let mut taken = 0;
        for number in 0..SIGNS.len().pow(6) {
            let sign = |place| SIGNS[number / SIGNS.len().pow(place) % SIGNS.len()];
            let text: String = ['g'].into_iter().chain((0..6).map(sign)).collect();
            let line = Line { source: Source::new("f", &text).unwrap(), span: Span::new(0, 7) };
            if let Some(nodes) = plain::term(&text, line.span) {
                assert_eq!(line.terms(Rule::query).unwrap().terms, [nodes], "{text}");
                taken += 1;
            }
        }
        assert!(taken > 50, "the fast path took only {taken} lines");
    }
}
