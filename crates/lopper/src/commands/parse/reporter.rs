//! The least wrong parses, for people and as JSON.

use std::io::{self, Write};

use lopper_bnf::{
    Fault, GrammarFile, Lexeme, Lexer, Measure, Optimum, Parse, Problem, Wanted, printable,
};
use lopper_source::wording::{count, quote, series};
use lopper_source::{Diagnostics, Source, Span};
use serde_json::{Value, json};

use crate::console::{Console, wants_colour};
use crate::report::Report;

/// The columns that a tree is laid out in.
const WIDTH: usize = 94;

pub struct Reporter<'a> {
    pub problem: &'a Problem<'a>,
    pub file: &'a GrammarFile,
    pub lexer: &'a Lexer<'a>,
    pub source: &'a Source,
    pub console: &'a Console,
    /// If a limit stopped the search, what no parse can cost less than.
    pub lower_bound: Option<u32>,
}

impl Reporter<'_> {
    pub fn write_text(&self, optimum: &Optimum, work: &[(&str, u64)]) -> io::Result<()> {
        let mut out = self.console;
        match self.lower_bound.filter(|&bound| bound < optimum.cost) {
            Some(bound) => writeln!(
                out,
                "cost: {}, which may not be the least; that is at least {bound}",
                optimum.cost
            )?,
            None => writeln!(out, "cost: {}", optimum.cost)?,
        }
        work.iter().try_for_each(|(name, count)| writeln!(out, "{name}: {count}"))?;
        if !self.is_list() {
            return self.write_parse(&optimum.parses[0]);
        }
        let count = optimum.parses.len();
        match optimum.has_more {
            true if self.problem.wanted != Wanted::UpTo(count) => {
                writeln!(out, "parses: {count}, and there may be more")?
            }
            true => writeln!(out, "parses: more than {count}; raise --max-parses to see more")?,
            false => writeln!(out, "parses: {count}")?,
        }
        optimum.parses.iter().try_for_each(|parse| {
            writeln!(out)?;
            self.write_parse(parse)
        })
    }

    fn write_parse(&self, parse: &Parse) -> io::Result<()> {
        let mut out = self.console;
        writeln!(out, "tree: {}", parse.show(self.problem, self.source.text(), Some(WIDTH)))?;
        let (faults, colour) = (parse.faults(self.problem), wants_colour(&io::stdout()));
        for fault in &faults {
            let error = self.source.error(fault.span(self.problem), self.message(fault));
            let error = Diagnostics::from(error.maybe_help(self.cure(fault)));
            out.write_all(error.render(colour).as_bytes())?;
        }
        // A longer text would push the errors off the screen.
        let repair = self.repair(&faults).filter(|_| !faults.is_empty());
        let line_end = if self.source.text().ends_with("\r\n") { "\r\n" } else { "\n" };
        let shown = repair.as_deref().map(|it| {
            if self.file.is_of_characters() { it.trim_end_matches(line_end) } else { it.trim() }
        });
        match shown {
            Some(line) if !line.contains(['\n', '\r']) && line.chars().count() <= WIDTH => {
                writeln!(out, "repair: {line}")
            }
            Some(_) => writeln!(
                out,
                "repair: in {}, as above; --json has the whole text",
                count(faults.len(), "place")
            ),
            None => Ok(()),
        }
    }

    pub fn json(&self, optimum: &Optimum, work: &[(&str, u64)]) -> Report {
        let mut report = Report::from_iter([("cost".into(), optimum.cost.into())]);
        report.extend(self.lower_bound.map(|bound| ("lower_bound".into(), bound.into())));
        report.extend(work.iter().map(|&(name, count)| (name.into(), count.into())));
        report.extend(self.parse_json(&optimum.parses[0]));
        if self.is_list() {
            let parses = optimum.parses.iter().map(|parse| Value::from(self.parse_json(parse)));
            report.insert("parses".into(), parses.collect());
            report.insert("complete".into(), (!optimum.has_more).into());
        }
        report
    }

    fn parse_json(&self, parse: &Parse) -> Report {
        let faults = parse.faults(self.problem);
        let mut report = Report::new();
        report.insert("tree".into(), parse.show(self.problem, self.source.text(), None).into());
        report.insert("errors".into(), faults.iter().map(|it| self.fault_json(it)).collect());
        report.extend(self.repair(&faults).map(|repair| ("repair".into(), repair.into())));
        report
    }

    fn fault_json(&self, fault: &Fault) -> Value {
        let (span, grammar) = (fault.span(self.problem), self.problem.grammar);
        let (line, column) = self.source.at(span).line_and_column();
        let end = self.source.at(Span::new(span.end(), span.end()));
        let (end_line, end_column) = end.line_and_column();
        let inserted = self
            .insertions(fault)
            .into_iter()
            .map(|(Lexeme::Literal(text) | Lexeme::Class(text))| text);
        json!({
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "text": self.source.slice(span),
            "inserted": Value::from_iter(inserted),
            "expected": fault.expected.map(|phrase| grammar.name(phrase)),
            "cost": fault.cost,
            "message": self.message(fault),
        })
    }

    fn is_list(&self) -> bool {
        self.problem.wanted != Wanted::One
    }

    fn repair(&self, faults: &[Fault]) -> Option<String> {
        let repair = || lopper_bnf::repair(self.problem, self.lexer, self.source.text(), faults);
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
        let text = self.source.slice(fault.span(self.problem));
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
