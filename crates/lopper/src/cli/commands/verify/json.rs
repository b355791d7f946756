//! The results, as JSON.

use lopper_driver::laws::{self, Class, LAW_VARIABLES};
use lopper_driver::verify::{
    Analysis, Domain, Exhibit, Ground, LawFinding, Method, RuleFinding, Step, SystemFinding,
};
use serde_json::{Map, Value, json};

use super::results::Results;
use super::text;
use crate::cli::commands::derivation;
use crate::cli::commands::replay::filled_names;
use crate::cli::failure::Failure;
use crate::cli::report::Report;

pub(super) fn fill(results: &Results<'_>, report: &mut Report) -> Result<(), Failure> {
    let mut put = |key: &str, value: Value| drop(report.insert(key.into(), value));
    put("verdict", results.found.verdict().name().into());
    put(
        "counterexample",
        results.found.required().find_map(|it| results.job.workspace.false_instance(it)).into(),
    );
    put("filled", filled_names(results.job.document.agenda().filled).collect());
    match &results.found.ground {
        Ground::Laws(laws) => put("assumed", laws::names(laws).into()),
        Ground::Algebra(analysis) => report.extend(algebra(results, analysis)),
    }
    let systems = results.found.systems.iter().map(|it| system(results, it));
    report.insert("systems".into(), systems.collect::<Result<_, _>>()?);
    if let Some(exhibit) = results.found.exhibit() {
        report.extend(counterexample(results, exhibit)?);
    }
    Ok(())
}

fn fields<const N: usize>(pairs: [(&str, Value); N]) -> Map<String, Value> {
    pairs.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

fn algebra(results: &Results<'_>, analysis: &Analysis) -> Map<String, Value> {
    let law = |it: &LawFinding| {
        json!({
            "name": it.law.name(),
            "equation": it.law.equation().source(&LAW_VARIABLES),
            "verdict": it.verdict.name(),
            "cases": it.cases,
            "counterexample": results.job.workspace.false_instance(it),
        })
    };
    let (size, is_whole) = match analysis.domain {
        Domain::Whole { reachable, .. } => (reachable, true),
        Domain::Sample(size) => (size, false),
    };
    let classes = Class::ALL.map(|it| (it.name(), analysis.membership(it).name().into()));
    fields([
        ("seed", results.args.seed.into()),
        ("carrier", json!({ "values": size, "whole": is_whole })),
        ("laws", analysis.laws.iter().map(law).collect()),
        ("classes", fields(classes).into()),
        ("obstacle", text::obstacle(results.job.document.printer(), analysis).into()),
    ])
}

fn system(results: &Results<'_>, finding: &SystemFinding) -> Result<Value, Failure> {
    let rules: Result<Value, _> = finding.rules.iter().map(|it| rule(results, it)).collect();
    let term = finding.refutation().map(|(_, it)| results.job.text(&it.term)).transpose()?;
    Ok(json!({
        "name": results.system_name(finding.system),
        "verdict": finding.verdict().name(),
        "counterexample": term,
        "rules": rules?,
    }))
}

fn rule(results: &Results<'_>, finding: &RuleFinding) -> Result<Value, Failure> {
    let (method, cases) = match finding.method {
        Method::Definition => ("definition", 0),
        Method::Laws => ("laws", 0),
        Method::Deduction => ("values", 0),
        Method::Values(cases) => ("values", cases),
        Method::Terms(cases) => ("terms", cases),
    };
    let term = finding.refutation.as_ref().map(|it| results.job.text(&it.term)).transpose()?;
    Ok(json!({
        "name": results.rule_name(finding.rule),
        "verdict": finding.verdict.name(),
        "method": method,
        "cases": cases,
        "counterexample": term,
        "proof": finding.derivation.as_ref().map(|it| derivation::object(it, &finding.names)),
    }))
}

fn counterexample(
    results: &Results<'_>,
    exhibit: Exhibit<'_>,
) -> Result<Map<String, Value>, Failure> {
    let (job, it) = (results.job, exhibit.refutation);
    let step = |step: &Step| {
        Ok(json!({ "rule": results.rule_name(step.rule), "term": job.text(&step.term)? }))
    };
    let reduction = |rest: &[Step]| -> Result<Value, Failure> {
        it.approach.iter().chain(rest).map(step).collect()
    };
    let after = it.after.as_ref().map(|after| job.text(after)).transpose()?;
    let mut object = fields([
        ("counterexample", job.text(&it.term)?),
        ("system", results.system_name(exhibit.system).into()),
        ("rule", results.rule_name(exhibit.rule).into()),
        ("values", json!([job.text(&it.before)?, after])),
    ]);
    object.extend(match &it.algebra {
        Some(table) => fields([("algebra", table.source().into())]),
        None => fields([
            ("reductions", json!([reduction(&it.left)?, reduction(&it.right)?])),
            ("replay", results.replay(exhibit).into()),
        ]),
    });
    Ok(object)
}
