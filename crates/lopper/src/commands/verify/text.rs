//! The results, for people.

use std::io::{self, Write};

use lopper_check::{FEWEST_CASES, Step};
use lopper_language::Printer;
use lopper_pruning::{
    Analysis, Class, Domain, LAW_VARIABLES, LawFinding, Method, Obstacle, RuleFinding,
    SystemFinding, Verdict,
};
use lopper_source::wording::{count, series};

use super::laws;
use super::proofs::{Transcript, columns};
use super::results::{Exhibit, Ground, Results};

const LEGEND: &str = "with + for plus and * for times";

pub(super) fn print(results: &Results<'_, '_>) -> io::Result<()> {
    let (mut out, printer) = (results.job.console, results.job.document.printer());
    match &results.ground {
        Ground::Algebra(analysis) => writeln!(out, "values: {}", domain(analysis.domain))?,
        Ground::Laws(laws) => writeln!(out, "laws: {}", laws::names(laws).join(", "))?,
    }
    let mut section = |title: &str, lines: Vec<String>| {
        lines.first().map_or(Ok(()), |_| writeln!(out, "{title}"))?;
        lines.iter().try_for_each(|line| writeln!(out, "  {line}"))
    };
    if let Some(analysis) = results.subject() {
        let rows: Vec<_> = analysis.laws.iter().map(|it| law(printer, it)).collect();
        section(&format!("laws, {LEGEND}"), columns(&rows))?;
        section("classes", classes(analysis))?;
        let rows: Vec<_> = results.systems.iter().map(|it| system(results, it)).collect();
        section("systems", columns(&rows))?;
    } else {
        let finding = &results.systems[0];
        let rows: Vec<_> = finding.rules.iter().map(|it| rule(results, it)).collect();
        section(&format!("system {}", results.system_name(finding.system)), columns(&rows))?;
    }
    if results.args.proofs {
        section(&format!("proofs, {LEGEND}"), proofs(results))?;
    }
    if let Some(it) = results.exhibit() {
        let title = format!("counterexample to {}", results.rule_name(it.rule));
        section(&title, counterexample(results, it))?;
    }
    match &results.ground {
        Ground::Algebra(it) => {
            obstacle(printer, it).map_or(Ok(()), |it| writeln!(out, "note: {it}"))
        }
        Ground::Laws(_) => Ok(()),
    }
}

fn domain(domain: Domain) -> String {
    match domain {
        Domain::Whole { valid: 0, .. } | Domain::Sample(0) => "none found that is valid".into(),
        Domain::Whole { valid, reachable } if valid == reachable => format!("all {valid}"),
        Domain::Whole { valid, reachable } => {
            format!("all {reachable} that a game can reach, of which {valid} can be payoffs")
        }
        Domain::Sample(size) => format!("a sample of {size}"),
    }
}

/// Why some verdicts may be unknown.
pub fn obstacle(printer: &Printer, analysis: &Analysis) -> Option<String> {
    Some(match analysis.obstacle.as_ref()? {
        Obstacle::Stuck(call) => format!("{} is stuck", printer.brief(call)),
        Obstacle::Slow(call) => format!("{} did not return in time", printer.brief(call)),
    })
}

fn law(printer: &Printer, finding: &LawFinding) -> Vec<String> {
    let outcome = match (&finding.breach, finding.verdict) {
        (Some(breach), _) => {
            let values = LAW_VARIABLES.iter().zip(&breach.values);
            let values: Vec<_> =
                values.map(|(name, it)| format!("{name} = {}", printer.brief(it))).collect();
            format!("refuted by {}", values.join(", "))
        }
        (None, Verdict::Tested) => format!("tested on {}", count(finding.cases as usize, "case")),
        (None, verdict) => verdict.name().into(),
    };
    vec![finding.law.name().into(), finding.law.equation().infix(&LAW_VARIABLES), outcome]
}

fn classes(analysis: &Analysis) -> Vec<String> {
    columns(&Class::ALL.map(|it| vec![it.name().into(), analysis.membership(it).name().into()]))
}

fn system(results: &Results<'_, '_>, finding: &SystemFinding) -> Vec<String> {
    let verdict = finding.verdict();
    let outcome = match finding.refutation() {
        Some((rule, refutation)) => {
            let term = results.job.typesetter().brief(&refutation.term);
            format!("refuted: {} changes the value of {term}", results.rule_name(rule))
        }
        None if verdict == Verdict::Unknown => {
            let open = finding.rules.iter().filter(|it| it.verdict == verdict);
            format!(
                "unknown for {}",
                series(open.map(|it| results.rule_name(it.rule).into()), "and")
            )
        }
        None => verdict.name().into(),
    };
    vec![results.system_name(finding.system), outcome]
}

fn rule(results: &Results<'_, '_>, finding: &RuleFinding) -> Vec<String> {
    let how = match (finding.method, finding.verdict) {
        _ if let Some(refutation) = &finding.refutation => {
            format!(" by {}", results.job.typesetter().brief(&refutation.term))
        }
        (Method::Definition, _) => " by the definition of a position's value".into(),
        (Method::Laws, Verdict::Unknown) => ": no proof was found, and no counterexample".into(),
        (Method::Terms(0), _) => ": no step of it could be followed".into(),
        (Method::Values(cases) | Method::Terms(cases), Verdict::Unknown)
            if cases < FEWEST_CASES =>
        {
            format!(": only {} could be tried", count(cases as usize, "case"))
        }
        (_, Verdict::Unknown) => ": some case has no value".into(),
        (Method::Laws, _) => String::new(),
        (Method::Deduction, _) => " for all values".into(),
        (Method::Values(_), Verdict::Proved) => " by trying every case".into(),
        (Method::Values(cases), _) => format!(" on {}", count(cases as usize, "case")),
        (Method::Terms(terms), _) => format!(" on {}", count(terms as usize, "term")),
    };
    let link = if how.is_empty() { "" } else { ", and follows" };
    let grounds =
        finding.derivation.as_ref().map(|it| format!("{link} from {}", laws::summary(&it.laws)));
    let outcome = format!("{}{how}{}", finding.verdict.name(), grounds.unwrap_or_default());
    vec![results.rule_name(finding.rule).into(), outcome]
}

fn proofs(results: &Results<'_, '_>) -> Vec<String> {
    let (mut transcript, mut seen, mut lines) = (Transcript::default(), Vec::new(), Vec::new());
    for finding in results.systems.iter().flat_map(|system| &system.rules) {
        if let Some(derivation) =
            finding.derivation.as_ref().filter(|_| !seen.contains(&finding.rule))
        {
            seen.push(finding.rule);
            lines.extend(transcript.lines(
                results.rule_name(finding.rule),
                derivation,
                &finding.names,
            ));
        }
    }
    lines
}

fn counterexample(results: &Results<'_, '_>, exhibit: Exhibit<'_>) -> Vec<String> {
    let (printer, it) = (results.job.typesetter(), exhibit.refutation);
    let steps = |steps: &[Step]| {
        let row =
            |step: &Step| vec![results.rule_name(step.rule).into(), printer.brief(&step.term)];
        columns(&steps.iter().map(row).collect::<Vec<_>>())
    };
    let after = it.after.as_ref().map_or("no value".into(), |after| printer.brief(after));
    let algebra =
        it.algebra.iter().flat_map(|it| Vec::from_iter(it.source().lines().map(String::from)));
    let fields = [
        ("algebra", algebra.collect()),
        ("term", vec![printer.show(&it.term)]),
        ("steps", steps(&it.approach)),
        ("left", steps(&it.left)),
        ("right", steps(&it.right)),
        (
            "values",
            vec![format!(
                "{} before the rule's step, and {after} after",
                printer.brief(&it.before)
            )],
        ),
        ("replay", results.replay(exhibit).into_iter().collect()),
    ];
    let rows = fields.into_iter().flat_map(|(key, lines): (_, Vec<String>)| {
        let keys = std::iter::once(key).chain(std::iter::repeat(""));
        keys.zip(lines).map(|(key, line)| vec![key.into(), line])
    });
    columns(&rows.collect::<Vec<_>>())
}
