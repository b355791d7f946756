//! Chains of equations, as text.

use std::fmt::Display;

use lopper_pruning::LAW_VARIABLES;
pub use lopper_pruning::{Derivation, Lemma, Proof};

/// Lines whose cells are padded to the same widths. The last cell of a line may be any length.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        let padded = rows.iter().filter(|row| column + 1 < row.len());
        padded.map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn chain(title: &str, proof: &Proof, names: &[impl Display]) -> Vec<String> {
    let first = vec![format!("    {}", proof.statement.conclusion.left.infix(names))];
    let links = proof.links.iter();
    let links = links.map(|it| vec![format!("  = {}", it.term.infix(names)), it.reason().into()]);
    let mut lines = vec![format!("{title}: {}", proof.statement.infix(names))];
    if !proof.links.is_empty() {
        lines.extend(columns(&std::iter::once(first).chain(links).collect::<Vec<_>>()));
    }
    lines
}

/// Writes derivations, and each lemma before the first that uses it.
#[derive(Default)]
pub struct Transcript {
    lemmas: Vec<String>,
}

impl Transcript {
    /// The proof that `rule` follows from some laws. `names` are those of its variables.
    pub fn lines(
        &mut self,
        rule: &str,
        derivation: &Derivation,
        names: &[impl Display],
    ) -> Vec<String> {
        let mut lines = Vec::new();
        for Lemma { name, proof } in &derivation.lemmas {
            if !self.lemmas.contains(name) {
                self.lemmas.push(name.clone());
                lines.extend(chain(&format!("lemma {name}"), proof, &LAW_VARIABLES));
            }
        }
        for (proof, number) in derivation.cases.iter().zip(1..) {
            lines.extend(chain(&format!("{rule}, case {number}"), proof, names));
        }
        lines
    }
}
