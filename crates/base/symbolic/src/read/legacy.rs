//! The older `.trs` format: `(VAR x y) (RULES f(x, y) -> x)`.

use lopper_source::parsing::Stop;
use lopper_source::wording::{did_you_mean, quote};
use lopper_source::{Diagnostics, Fallible, Location, Source, Span};
use pest::Parser;
use rustc_hash::FxHashSet;

use super::brackets::{whole, with_balanced};
use super::builder::{Builder, Name, OpenTerm, Rank, Tree, TrsFile};
use crate::signature::{Profile, Signature};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/trs.pest"]
    pub struct Grammar;
}

type Pair<'s> = pest::iterators::Pair<'s, Rule>;

/// The sections that say nothing about the system.
const REMARKS: [&str; 2] = ["COMMENT", "from"];

/// The sections that are [`REMARKS`]. The last may lack its end.
pub(super) fn comments(source: &Source) -> Vec<Span> {
    let (text, mut depth, mut sections) = (source.text(), 0_usize, Vec::new());
    for (at, bracket) in text.match_indices(['(', ')']) {
        match (bracket, depth) {
            ("(", 0) => sections.push(Span::new(at, text.len())),
            (")", 1) => {
                sections.last_mut().into_iter().for_each(|it| *it = Span::new(it.start(), at))
            }
            _ => {}
        }
        depth = if bracket == "(" { depth + 1 } else { depth.saturating_sub(1) };
    }
    let heading = |&section: &Span| source.slice(section)[1..].trim_start();
    sections.retain(|section| REMARKS.iter().any(|word| heading(section).starts_with(word)));
    sections
}

/// Reads a `.trs` file.
pub(super) fn read_trs(source: &Source) -> Result<TrsFile, Diagnostics> {
    with_balanced(&whole(source), &[], || {
        let sections = Grammar::parse(Rule::file, source.text())
            .map_err(|error| Stop::new(error, 0).error(source, source.text().len(), describe))?;
        let reader = Reader { builder: Builder::new(source), variables: FxHashSet::default() };
        reader.file(&sections.collect::<Vec<_>>())
    })?
}

/// Reads a term such as `f(x, a)`.
pub(super) fn read_term(at: &Location, signature: &Signature) -> Fallible<OpenTerm> {
    let (source, base) = (&at.source, at.span.start());
    let describe = |expected| if expected == Rule::EOI { None } else { describe(expected) };
    with_balanced(at, &[(b'|', b'|')], || {
        let mut parts = Grammar::parse(Rule::query, source.slice(at.span))
            .map_err(|error| Stop::new(error, base).error(source, at.span.end(), describe))?;
        let term = tree(&parts.next().expect("a query has a term"), base);
        Builder::over(signature, source).open_term(&term)
    })?
}

fn describe(expected: Rule) -> Option<&'static str> {
    match expected {
        Rule::term | Rule::typed | Rule::rule => Some("a term"),
        Rule::name => Some("a name"),
        Rule::symbol => Some("a declaration such as `(f 2)`"),
        Rule::arrow => Some("`->`"),
        Rule::no_comma => Some("`,`"),
        Rule::unclosed => Some("`)`"),
        Rule::EOI | Rule::file => Some("a section such as `(RULES ...)`"),
        Rule::var_word | Rule::other => Some("the name of a section"),
        _ => None,
    }
}

fn name<'s>(pair: &Pair<'s>) -> Name<'s> {
    Name { text: pair.as_str(), span: Span::of(pair, 0) }
}

/// The term of a text that starts at `base`.
fn tree<'s>(term: &Pair<'s>, base: usize) -> Tree<'s> {
    let mut parts = term.clone().into_inner();
    let head = parts.next().expect("a term starts with a name");
    let head = Name { text: head.as_str().trim_matches('|'), span: Span::of(&head, base) };
    let is_applied = term.as_str().trim_end().ends_with(')');
    Tree { head, is_applied, args: parts.map(|arg| tree(&arg, base)).collect() }
}

struct Reader<'s> {
    builder: Builder,
    variables: FxHashSet<&'s str>,
}

impl<'s> Reader<'s> {
    fn file(mut self, sections: &[Pair<'s>]) -> Result<TrsFile, Diagnostics> {
        let of_kind = |kind| sections.iter().filter(move |section| section.as_rule() == kind);
        let items = |kind| of_kind(kind).flat_map(|section| section.clone().into_inner().skip(1));
        let mut diagnostics = Diagnostics::default();
        for section in of_kind(Rule::other) {
            diagnostics.attempt(|| self.other(section));
        }
        self.variables.extend(items(Rule::variables).map(|variable| variable.as_str()));
        for symbol in items(Rule::signature) {
            diagnostics.attempt(|| self.symbol(&symbol));
        }
        diagnostics.checkpoint()?;
        if of_kind(Rule::rules).next().is_none() {
            return Err(self.builder.error(Span::default(), "there is no `RULES` section").into());
        }
        for rule in items(Rule::rules) {
            diagnostics.attempt(|| self.rule(&rule));
        }
        diagnostics.checkpoint()?;
        Ok(self.builder.finish())
    }

    fn other(&self, section: &Pair) -> Fallible<()> {
        let mut parts = section.clone().into_inner();
        let heading = name(&parts.next().expect("a section starts with a name"));
        let mut words = parts.as_str().split_whitespace();
        let what = match (heading.text, words.find(|&word| word != "FULL")) {
            (remark, _) if REMARKS.contains(&remark) => return Ok(()),
            ("STRATEGY", None) if parts.as_str().contains("FULL") => return Ok(()),
            ("STRATEGY", Some(strategy)) => format!("the strategy {} is", quote(strategy)),
            (other, _) => format!("the section {} is", quote(other)),
        };
        let cure = did_you_mean(heading.text, ["VAR", "SIG", "RULES", "COMMENT"]);
        Err(self.builder.refuse(heading.span, &what).maybe_help(cure))
    }

    fn symbol(&mut self, declaration: &Pair) -> Fallible<()> {
        let parts: Vec<_> = declaration.clone().into_inner().map(|part| name(&part)).collect();
        let error = |message| self.builder.error(Span::of(declaration, 0), message);
        if self.variables.contains(parts[0].text) {
            return Err(error(format!("{} is also listed under `VAR`", quote(parts[0].text))));
        }
        let signature = self.builder.signature();
        let sorted = parts.iter().any(|part| part.text == "->");
        if !signature.is_empty() && sorted != signature.is_sorted() {
            return Err(error("either every symbol has sorts, or none has".into()));
        }
        let rank = match parts[1..] {
            [ref args @ .., _, result] if sorted => {
                let args = args.iter().map(|&arg| self.builder.add_sort(arg)).collect();
                Rank::Sorts(Profile { args, result: self.builder.add_sort(result) })
            }
            [arity] => self.builder.arity(arity)?,
            _ => return Err(error("expected `(NAME ARITY)` or `(NAME SORT ... -> SORT)`".into())),
        };
        self.builder.declare(parts[0], rank)
    }

    fn rule(&mut self, rule: &Pair<'s>) -> Fallible<()> {
        let parts: Vec<_> = rule.clone().into_inner().collect();
        for part in &parts {
            let what = match part.as_rule() {
                Rule::relative => "relative rules (`->=`) are",
                Rule::conditions => "conditions are",
                _ => continue,
            };
            let start = part.as_span().start();
            return Err(self.builder.refuse(Span::new(start, start + 1), what));
        }
        let (lhs, rhs) = (tree(&parts[0], 0), tree(&parts[2], 0));
        // With sorts every symbol is declared, and all other names are variables.
        if !self.builder.signature().is_sorted() {
            self.declare_symbols(&lhs)?;
            self.declare_symbols(&rhs)?;
        }
        let start = rule.as_span().start();
        self.builder.add_rule(Span::new(start, start + rule.as_str().trim_end().len()), &lhs, &rhs)
    }

    /// A symbol that `SIG` does not list has the arity of its first use.
    fn declare_symbols(&mut self, Tree { head, is_applied, args }: &Tree) -> Fallible<()> {
        if !self.variables.contains(head.text) {
            if self.builder.signature().symbol(head.text).is_none() {
                self.builder.declare(*head, Rank::Arity(args.len()))?;
            }
        } else if *is_applied {
            let message = format!("{} is a variable, so it takes no arguments", quote(head.text));
            return Err(self.builder.error(head.span, message));
        }
        args.iter().try_for_each(|arg| self.declare_symbols(arg))
    }
}
