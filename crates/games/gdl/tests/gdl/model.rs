//! The meaning of a sheet, by the book: every rule is tried with every value of its variables,
//! one stratum after another, until nothing new follows.

use std::collections::BTreeSet;

/// The values that variables range over.
pub const CONSTANTS: [&str; 3] = ["1", "2", "3"];
pub const VARIABLES: [&str; 3] = ["?x", "?y", "?z"];

/// Atoms and terms are their text.
pub enum Formula {
    Atom(String),
    Distinct(String, String),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

pub struct Rule {
    pub stratum: usize,
    pub head: String,
    pub body: Vec<Formula>,
}

pub type Atoms = BTreeSet<String>;

fn substitute(text: &str, values: [&str; 3]) -> String {
    VARIABLES.iter().zip(values).fold(text.into(), |text, (name, value)| text.replace(name, value))
}

fn texts(formulas: &[Formula]) -> String {
    formulas.iter().map(Formula::text).collect::<Vec<_>>().join(" ")
}

impl Formula {
    pub fn text(&self) -> String {
        match self {
            Self::Atom(atom) => atom.clone(),
            Self::Distinct(a, b) => format!("(distinct {a} {b})"),
            Self::Not(inner) => format!("(not {})", inner.text()),
            Self::And(parts) => format!("(and {})", texts(parts)),
            Self::Or(parts) => format!("(or {})", texts(parts)),
        }
    }

    fn holds(&self, values: [&str; 3], atoms: &Atoms) -> bool {
        match self {
            Self::Atom(atom) => atoms.contains(&substitute(atom, values)),
            Self::Distinct(a, b) => substitute(a, values) != substitute(b, values),
            Self::Not(inner) => !inner.holds(values, atoms),
            Self::And(parts) => parts.iter().all(|part| part.holds(values, atoms)),
            Self::Or(parts) => parts.iter().any(|part| part.holds(values, atoms)),
        }
    }
}

impl Rule {
    pub fn text(&self) -> String {
        format!("(<= {} {})\n", self.head, texts(&self.body))
    }

    fn apply(&self, atoms: &mut Atoms) {
        for number in 0..27 {
            let values = [number % 3, number / 3 % 3, number / 9].map(|digit| CONSTANTS[digit]);
            if self.body.iter().all(|part| part.holds(values, atoms)) {
                atoms.insert(substitute(&self.head, values));
            }
        }
    }
}

/// All that follows from `atoms`. The rules are in the order of their strata.
pub fn consequences(rules: &[Rule], mut atoms: Atoms) -> Atoms {
    for stratum in rules.chunk_by(|a, b| a.stratum == b.stratum) {
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, atoms.len()) != atoms.len() {
            stratum.iter().for_each(|rule| rule.apply(&mut atoms));
        }
    }
    atoms
}
