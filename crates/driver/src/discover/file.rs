//! The rule file of a discovery.

use lopper_pruning::{Census, Discovery, Finding};

use crate::derivation::Transcript;
use crate::laws::summary;

const WIDTH: usize = 100;

const PENDING: &str = "
// Whether a term is not yet a value.
private fun pending(Term) -> Bool
  | pending(Val(_)) = false
  | pending(_) = true";

/// Some words in lines that each start with `prefix`.
fn comment(prefix: &str, text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{prefix} {word}")),
        }
    }
    lines
}

fn heading(discovery: &Discovery, name: &str) -> Vec<String> {
    let Discovery { laws, rules, census, trees, leaves } = discovery;
    let Census { candidates, refuted, subsumed, unknown } = census;
    let promise = format!("They are sound in every algebra with {}.", summary(laws));
    let account = format!(
        "Candidates: {candidates}. Refuted in small algebras: {refuted}. Subsumed: {subsumed}. \
         Undecided: {unknown}. Proved: {}. Each rule shows the leaves that it saves beside those \
         above it, on {trees} random trees with {leaves} leaves in all.",
        rules.len()
    );
    let usage = format!("//   lopper solve GAME --rules THIS_FILE --system {name}");
    let title = vec!["// Pruning rules found by `lopper discover`.".into(), usage];
    [title, comment("//", &promise), comment("//", &account)].join(&String::from("//"))
}

/// A file that declares the rules as the system `name`, perhaps with their proofs in comments.
pub fn rule_file(discovery: &Discovery, name: &str, with_proofs: bool) -> String {
    let mut lines = heading(discovery, name);
    lines.push(format!("\nimport calculus\n\nsystem {name} extends base"));
    for (index, rule) in discovery.rules.iter().enumerate() {
        let about =
            format!("Saves {}. Follows from {}.", rule.saved, summary(&rule.derivation.laws));
        lines.extend((index > 0).then(String::new));
        lines.extend(comment("  //", &about));
        lines.push(format!("  | {}:\n      {}", rule.name, rule.source("\n      ")));
    }
    if discovery.rules.iter().any(|rule| rule.guard().is_none()) {
        lines.push(PENDING.into());
    }
    let mut transcript = Transcript::default();
    for rule in discovery.rules.iter().filter(|_| with_proofs) {
        let proofs = transcript.lines(&rule.name, &rule.derivation, Finding::VARIABLES);
        lines.push(String::new());
        lines.extend(proofs.iter().map(|line| format!("// {line}")));
    }
    lines.join("\n") + "\n"
}
