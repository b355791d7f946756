//! One parse: its tree, its errors in words, and the text with them mended.

use lopper_bnf::{Fault, GrammarFile, Lexeme, Lexer, Measure, Parse, Problem, printable};
use lopper_source::wording::{quote, series};
use lopper_source::{Location, Source};

/// One of the least wrong parses.
pub struct Tree<'a, 'g> {
    pub(super) problem: Problem<'a>,
    pub(super) file: &'a GrammarFile,
    pub(super) lexer: &'a Lexer<'g>,
    pub(super) source: &'a Source,
    pub(super) parse: &'a Parse,
    pub(super) faults: Vec<Fault>,
}

/// One place where a text is wrong.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The tokens at fault. If there are none, it is where some are missing.
    pub location: Location,
    /// What a repair puts in their place.
    pub inserted: Vec<String>,
    /// The phrase that is unmatched, or that is inserted whole.
    pub expected: Option<String>,
    /// Its share of the cost.
    pub cost: u32,
    /// What is wrong.
    pub message: String,
    /// What to do about it, if edits are what counts.
    pub cure: Option<String>,
}

impl Tree<'_, '_> {
    /// In the terms of the grammar, on one line unless there is a `width` to lay it out in.
    pub fn show(&self, width: Option<usize>) -> String {
        self.parse.show(&self.problem, self.source.text(), width)
    }

    /// Its errors, from left to right.
    pub fn mistakes(&self) -> impl ExactSizeIterator<Item = Mistake> {
        self.faults.iter().map(|fault| {
            let inserted = self.insertions(fault).into_iter();
            Mistake {
                location: self.source.at(fault.span(&self.problem)),
                inserted: inserted.map(|(Lexeme::Literal(it) | Lexeme::Class(it))| it).collect(),
                expected: fault.expected.map(|phrase| self.problem.grammar.name(phrase).into()),
                cost: fault.cost,
                message: self.message(fault),
                cure: self.cure(fault),
            }
        })
    }

    /// The whole text with those mended, if edits are what counts.
    pub fn repair(&self) -> Option<String> {
        let repair =
            || lopper_bnf::repair(&self.problem, self.lexer, self.source.text(), &self.faults);
        (self.problem.measure == Measure::Edits).then(repair)
    }

    fn message(&self, fault: &Fault) -> String {
        let phrase = fault.expected.map(|phrase| self.problem.grammar.name(phrase).to_owned());
        match (phrase.or_else(|| self.inserted(fault)), self.found(fault)) {
            (Some(expected), Some(found)) => format!("expected {expected}, but found {found}"),
            (Some(expected), None) => format!("missing {expected}"),
            (None, found) => format!("unexpected {}", found.unwrap_or_default()),
        }
    }

    fn cure(&self, fault: &Fault) -> Option<String> {
        let them =
            if fault.tokens.len() == 1 || self.file.is_of_characters() { "it" } else { "them" };
        let cure = match (fault.tokens.is_empty(), self.inserted(fault)) {
            (true, inserted) => format!("insert {}", inserted?),
            (false, Some(inserted)) => format!("replace {them} with {inserted}"),
            (false, None) => format!("delete {them}"),
        };
        (self.problem.measure == Measure::Edits).then_some(cure)
    }

    /// The tokens at fault, on one line.
    fn found(&self, fault: &Fault) -> Option<String> {
        let text = self.source.slice(fault.span(&self.problem));
        let lines = || Vec::from_iter(text.lines().map(str::trim)).join(" ");
        let shown =
            if self.file.is_of_characters() || text.trim() != text { text.into() } else { lines() };
        (!fault.tokens.is_empty()).then(|| quote(&printable(&shown)))
    }

    /// What a repair inserts. Characters in a row are one literal.
    fn insertions(&self, fault: &Fault) -> Vec<Lexeme> {
        let mut insertions = Vec::new();
        for &terminal in &fault.inserted {
            match (insertions.last_mut(), &self.problem.grammar[terminal]) {
                (Some(Lexeme::Literal(text)), Lexeme::Literal(more))
                    if self.file.is_of_characters() =>
                {
                    *text += more
                }
                (_, lexeme) => insertions.push(lexeme.clone()),
            }
        }
        insertions
    }

    fn inserted(&self, fault: &Fault) -> Option<String> {
        let names = self.insertions(fault).into_iter().map(|lexeme| match lexeme {
            Lexeme::Literal(text) => quote(&printable(&text)),
            Lexeme::Class(name) => name,
        });
        (!fault.inserted.is_empty()).then(|| series(names, "and"))
    }
}
