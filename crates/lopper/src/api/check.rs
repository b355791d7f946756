//! What a check has found.

use serde_json::Value;

use super::{Error, Program};

/// How a question came out, from the worst answer to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// There is a counterexample.
    Refuted,
    /// A limit was hit, or no case could be tried.
    Unknown,
    /// It held in every case that was followed to its end.
    Tested,
    /// It holds in every case.
    Proved,
}

/// The result of [`Program::check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The worst verdict of the findings that are no notes.
    pub verdict: Verdict,
    /// One for each question asked.
    pub findings: Vec<Finding>,
}

/// The answer to one question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The function or the system that it is about. A claim over variables has none.
    pub subject: Option<String>,
    /// A property, such as `termination`, or the name of a claim.
    pub name: String,
    /// The answer.
    pub verdict: Verdict,
    /// Whether a correct program may well lack the property.
    pub is_note: bool,
    /// How it was proved, why it was not, or what goes wrong in the counterexample.
    pub reason: Option<String>,
    /// The term or the call that refutes it, in source syntax.
    pub counterexample: Option<String>,
}

impl Program {
    /// Proves or tests the program's functions, systems and claims, as `lopper check` does.
    ///
    /// ```
    /// use lopper::{Program, Verdict};
    ///
    /// let program = Program::from_text(
    ///     "data Coin = Toss | Heads | Tails
    ///      system luck | up: Toss => Heads | down: Toss => Tails",
    /// )?;
    /// let report = program.check()?;
    /// let confluence = report.findings.iter().find(|it| it.name == "confluence").unwrap();
    /// assert_eq!(confluence.verdict, Verdict::Refuted);
    /// assert_eq!(confluence.counterexample.as_deref(), Some("Toss"));
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn check(&self) -> Result<Report, Error> {
        let report = self.report_of("check", &[])?;
        let findings = report["findings"].as_array().into_iter().flatten();
        Ok(Report { verdict: verdict(&report), findings: findings.map(finding).collect() })
    }
}

fn verdict(object: &Value) -> Verdict {
    match object["verdict"].as_str() {
        Some("refuted") => Verdict::Refuted,
        Some("tested") => Verdict::Tested,
        Some("proved") => Verdict::Proved,
        _ => Verdict::Unknown,
    }
}

fn finding(object: &Value) -> Finding {
    let first_of = |values: [&Value; 2]| values.into_iter().find_map(Value::as_str).map(Into::into);
    let example = &object["counterexample"];
    Finding {
        subject: first_of([&object["function"], &object["system"]]),
        name: first_of([&object["property"], &object["claim"]]).unwrap_or_default(),
        verdict: verdict(object),
        is_note: object["note"] == true,
        reason: first_of([&object["reason"], &example["fault"]]),
        counterexample: first_of([&example["term"], &example["call"]]),
    }
}
