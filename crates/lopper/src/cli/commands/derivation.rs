//! Chains of equations, as JSON.

use std::fmt::Display;

use lopper_driver::derivation::{Derivation, Proof};
use lopper_driver::laws::{self, LAW_VARIABLES};
use serde_json::{Value, json};

fn proof_object(name: &str, proof: &Proof, names: &[impl Display]) -> Value {
    let (statement, links) = (&proof.statement, proof.links.iter());
    let hypotheses: Vec<_> = statement.hypotheses.iter().map(|it| it.source(names)).collect();
    let steps = links.map(|it| json!({ "by": it.reason(), "term": it.term.source(names) }));
    json!({
        "name": name,
        "hypotheses": hypotheses,
        "left": statement.conclusion.left.source(names),
        "right": statement.conclusion.right.source(names),
        "steps": steps.collect::<Value>(),
    })
}

pub fn object(derivation: &Derivation, names: &[impl Display]) -> Value {
    let lemmas =
        derivation.lemmas.iter().map(|it| proof_object(&it.name, &it.proof, &LAW_VARIABLES));
    let cases = derivation.cases.iter().zip(1..);
    let cases = cases.map(|(proof, number)| proof_object(&format!("case {number}"), proof, names));
    json!({
        "laws": laws::names(&derivation.laws),
        "lemmas": lemmas.collect::<Value>(),
        "cases": cases.collect::<Value>(),
    })
}
