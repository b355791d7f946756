//! The least wrong parses, for people and as JSON.

use std::io::{self, Write};

use lopper_bnf::{Fault, Lexeme, Lexer, Measure, Optimum, Parse, Problem, Wanted};
use lopper_source::wording::{quote, series};
use lopper_source::{Diagnostics, Source, Span};
use serde_json::{Value, json};

use crate::console::{Console, wants_colour};
use crate::report::Report;

/// The columns that a tree is laid out in.
const WIDTH: usize = 94;

pub struct Reporter<'a> {
    pub problem: &'a Problem<'a>,
    pub lexer: &'a Lexer<'a>,
    pub source: &'a Source,
    pub console: &'a Console,
}

impl Reporter<'_> {
    pub fn write_text(&self, optimum: &Optimum, work: &[(&str, u64)]) -> io::Result<()> {
        let mut out = self.console;
        writeln!(out, "cost: {}", optimum.cost)?;
        work.iter().try_for_each(|(name, count)| writeln!(out, "{name}: {count}"))?;
        if !self.is_list() {
            return self.write_parse(&optimum.parses[0]);
        }
        let count = optimum.parses.len();
        match optimum.has_more {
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
        match repair.as_deref().map(str::trim) {
            Some(line) if !line.contains('\n') && line.chars().count() <= WIDTH => {
                writeln!(out, "repair: {line}")
            }
            _ => Ok(()),
        }
    }

    pub fn json(&self, optimum: &Optimum, work: &[(&str, u64)]) -> Report {
        let mut report = Report::from_iter([("cost".into(), optimum.cost.into())]);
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
        let inserted = fault.inserted.iter().map(|&terminal| match &grammar[terminal] {
            Lexeme::Literal(text) | Lexeme::Class(text) => text.as_str(),
        });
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
        let them = if fault.tokens.len() == 1 { "it" } else { "them" };
        let cure = match (fault.tokens.is_empty(), self.inserted(fault)) {
            (true, inserted) => format!("insert {}", inserted?),
            (false, Some(inserted)) => format!("replace {them} with {inserted}"),
            (false, None) => format!("delete {them}"),
        };
        (self.problem.measure == Measure::Edits).then_some(cure)
    }

    /// The tokens at fault, on one line.
    fn found(&self, fault: &Fault) -> Option<String> {
        let lines: Vec<_> =
            self.source.slice(fault.span(self.problem)).lines().map(str::trim).collect();
        (!fault.tokens.is_empty()).then(|| quote(&lines.join(" ")))
    }

    fn inserted(&self, fault: &Fault) -> Option<String> {
        let names = fault.inserted.iter().map(|&terminal| match &self.problem.grammar[terminal] {
            Lexeme::Literal(text) => quote(text),
            Lexeme::Class(name) => name.clone(),
        });
        (!fault.inserted.is_empty()).then(|| series(names, "and"))
    }
}
