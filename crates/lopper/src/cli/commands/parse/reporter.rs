//! The least wrong parses, for people and as JSON.

use std::io::{self, Write};

use lopper_driver::parse::{Grammar, Mistake, Parsed, Tree, Wanted};
use lopper_source::wording::count;
use lopper_source::{Diagnostics, Location, Span};
use serde_json::{Value, json};

use crate::cli::console::{Console, wants_colour};
use crate::cli::report::Report;

/// The columns that a tree is laid out in.
const WIDTH: usize = 94;

pub struct Reporter<'a, 'g> {
    pub grammar: &'a Grammar,
    pub parsed: &'a Parsed<'g>,
    pub wanted: Wanted,
    /// The counts to show.
    pub work: &'a [(&'a str, u64)],
}

impl Reporter<'_, '_> {
    pub fn write_text(&self, mut out: &Console) -> io::Result<()> {
        let (cost, mut trees) = (self.parsed.cost(), self.parsed.trees());
        match self.parsed.lower_bound.filter(|&bound| bound < cost) {
            Some(bound) => {
                writeln!(out, "cost: {cost}, which may not be the least; that is at least {bound}")?
            }
            None => writeln!(out, "cost: {cost}")?,
        }
        self.work.iter().try_for_each(|(name, count)| writeln!(out, "{name}: {count}"))?;
        let count = trees.len();
        match (self.wanted, self.parsed.has_more()) {
            (Wanted::One, _) => return trees.try_for_each(|tree| self.write_tree(&tree, out)),
            (_, false) => writeln!(out, "parses: {count}")?,
            (Wanted::UpTo(most), _) if most == count => {
                writeln!(out, "parses: more than {count}; raise --max-parses to see more")?
            }
            _ => writeln!(out, "parses: {count}, and there may be more")?,
        }
        trees.try_for_each(|tree| writeln!(out).and_then(|()| self.write_tree(&tree, out)))
    }

    fn write_tree(&self, tree: &Tree<'_, '_>, mut out: &Console) -> io::Result<()> {
        writeln!(out, "tree: {}", tree.show(Some(WIDTH)))?;
        let (places, colour) = (tree.mistakes().len(), wants_colour(&io::stdout()));
        for Mistake { location, message, cure, .. } in tree.mistakes() {
            let error = Diagnostics::from(location.error(message).maybe_help(cure));
            out.write_all(error.render(colour).as_bytes())?;
        }
        let Some(repair) = (places > 0).then(|| tree.repair()).flatten() else { return Ok(()) };
        let line_end = if self.parsed.source.text().ends_with("\r\n") { "\r\n" } else { "\n" };
        let line = match self.grammar.is_of_characters() {
            true => repair.trim_end_matches(line_end),
            false => repair.trim(),
        };
        // A longer text would push the errors off the screen.
        if !line.contains(['\n', '\r']) && line.chars().count() <= WIDTH {
            return writeln!(out, "repair: {line}");
        }
        writeln!(out, "repair: in {}, as above; --json has the whole text", count(places, "place"))
    }

    pub fn json(&self) -> Report {
        let mut report = Report::from_iter([("cost".into(), self.parsed.cost().into())]);
        report.extend(self.parsed.lower_bound.map(|bound| ("lower_bound".into(), bound.into())));
        report.extend(self.work.iter().map(|&(name, count)| (name.into(), count.into())));
        report.extend(self.parsed.trees().take(1).flat_map(tree_json));
        if self.wanted != Wanted::One {
            report.insert("parses".into(), self.parsed.trees().map(tree_json).collect());
            report.insert("complete".into(), (!self.parsed.has_more()).into());
        }
        report
    }
}

fn tree_json(tree: Tree<'_, '_>) -> Report {
    let mut report = Report::new();
    report.insert("tree".into(), tree.show(None).into());
    report.insert("errors".into(), tree.mistakes().map(mistake_json).collect());
    report.extend(tree.repair().map(|repair| ("repair".into(), repair.into())));
    report
}

fn mistake_json(Mistake { location, inserted, expected, cost, message, .. }: Mistake) -> Value {
    let ((line, column), Location { source, span }) = (location.line_and_column(), &location);
    let (end_line, end_column) = source.at(Span::new(span.end(), span.end())).line_and_column();
    json!({
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "text": source.slice(*span),
        "inserted": inserted,
        "expected": expected,
        "cost": cost,
        "message": message,
    })
}
