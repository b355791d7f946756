//! A lifted function as it was written, with a hole for each of its arguments.

use lopper_limits::deep;
use lopper_program::{Clause, Construct, Lifted};

use super::printer::Printer;

/// Stands on each side of the number of a hole. No term prints with it.
const HOLE: char = '\u{3}';

fn hole(index: usize) -> String {
    format!("{HOLE}{index}{HOLE}")
}

/// A part of the text of a lifted function.
pub(super) enum Part {
    Text(Box<str>),
    /// The argument with this index.
    Hole(usize),
}

impl Printer {
    pub(super) fn template(&self, lifted: &Lifted) -> Vec<Part> {
        let Lifted { function, construct, captured, .. } = lifted;
        let mut equations = function.equations.iter().map(|clause| {
            let own = clause.variables[*captured..].iter().cloned();
            let names: Vec<_> = (0..*captured).map(|it| hole(it).into()).chain(own).collect();
            deep(|| self.lifted_equation(lifted, clause, &names, &hole(*captured)))
        });
        let text = match construct {
            Construct::Match => format!(
                "match {} {{ {} }}",
                hole(*captured),
                equations.collect::<Vec<_>>().join(", ")
            ),
            Construct::Field(label) => format!("{}.{label}", hole(0)),
            Construct::Update(constructor, labels) => {
                let fields: String = labels
                    .iter()
                    .enumerate()
                    .map(|(index, it)| format!("{it}: {}, ", hole(index)))
                    .collect();
                format!("{}({fields}..{})", self.name(*constructor), hole(labels.len()))
            }
            Construct::Let | Construct::Lambda => equations.next().expect("it has one equation"),
        };
        let part = |(index, text): (usize, &str)| match index % 2 {
            0 => Part::Text(text.into()),
            _ => Part::Hole(text.parse().expect("a hole has a number")),
        };
        text.split(HOLE).enumerate().map(part).collect()
    }

    /// An arm of a `match`, or else the whole construct, around the text of its `subject`.
    pub(super) fn lifted_equation(
        &self,
        lifted: &Lifted,
        clause: &Clause,
        names: &[Box<str>],
        subject: &str,
    ) -> String {
        let patterns =
            clause.patterns[lifted.captured..].iter().map(|it| self.show_pattern(it, names));
        let (patterns, body) =
            (patterns.collect::<Vec<_>>().join(", "), self.show_expr(&clause.body, names));
        match &lifted.construct {
            Construct::Match => format!("{patterns}{} => {body}", self.when(clause, names)),
            Construct::Field(label) => format!("{patterns}.{label} = {body}"),
            Construct::Update(constructor, labels) => {
                let fields: String = labels.iter().map(|it| format!("{it}: {it}, ")).collect();
                let (name, old) = (
                    self.name(*constructor),
                    self.show_pattern(&clause.patterns[labels.len()], names),
                );
                format!("{name}({fields}..{old}) = {body}")
            }
            Construct::Lambda => format!("|{patterns}| {body}"),
            Construct::Let => format!("let {patterns} = {subject} in {body}"),
        }
    }
}
