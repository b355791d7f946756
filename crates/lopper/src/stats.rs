//! The reports of `--stats` and `--profile`.

use std::fmt::Write;
use std::time::Duration;

use indicatif::HumanCount;
use serde_json::{Value, json};

use crate::job::Job;

/// One function or rule of a profile.
struct Row {
    name: String,
    is_rule: bool,
    rewrites: u64,
    cache_hits: u64,
    time: Duration,
    /// The rewrites of each equation, for a function.
    equations: Vec<u64>,
}

/// The busiest first.
fn rows(job: &Job<'_>) -> Option<Vec<Row>> {
    let (profile, program) = (job.engine.profile()?, job.document.program());
    let functions = profile.functions.into_iter().map(|(symbol, mut function)| {
        function.equations.resize(program.function(symbol).map_or(0, |f| f.equations.len()), 0);
        Row {
            name: job.document.printer().name(symbol).into(),
            is_rule: false,
            rewrites: function.equations.iter().sum(),
            cache_hits: function.cache_hits,
            time: function.time,
            equations: function.equations,
        }
    });
    let rules = profile.rules.into_iter().map(|(id, rule)| Row {
        name: format!("{}.{}", program[id.system].name, program[id].name),
        is_rule: true,
        rewrites: rule.steps,
        cache_hits: 0,
        time: rule.time,
        equations: Vec::new(),
    });
    let mut rows: Vec<Row> =
        functions.chain(rules).filter(|row| row.rewrites + row.cache_hits > 0).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.rewrites));
    Some(rows)
}

fn peak_mebibytes(job: &Job<'_>) -> f64 {
    job.engine.budget().peak_bytes() as f64 / f64::from(1 << 20)
}

pub fn text(job: &Job<'_>) -> String {
    let (stats, mut text) = (job.engine.stats(), String::new());
    let mut line = |key: &str, value: String| _ = writeln!(text, "{key}: {value}");
    if stats.steps > 0 {
        line("system steps", HumanCount(stats.steps).to_string());
    }
    line("rewrites", HumanCount(stats.rewrites).to_string());
    line("cache hits", HumanCount(stats.cache_hits).to_string());
    line("compiled", format!("{} in {:.3} s", stats.compiled, stats.compile_time.as_secs_f64()));
    line("time", format!("{:.3} s", job.engine.budget().elapsed().as_secs_f64()));
    line("peak memory", format!("{:.1} MiB", peak_mebibytes(job)));

    let Some(rows) = rows(job) else { return text };
    let _ = writeln!(
        text,
        "\n{:>15} {:>13} {:>10}  function or rule",
        "rewrites", "cache hits", "time"
    );
    for row in rows {
        let [rewrites, hits] =
            [row.rewrites, row.cache_hits].map(|count| HumanCount(count).to_string());
        let _ = writeln!(
            text,
            "{rewrites:>15} {hits:>13} {:>8.3} s  {}",
            row.time.as_secs_f64(),
            row.name
        );
        for (index, &count) in row
            .equations
            .iter()
            .enumerate()
            .filter(|&(_, &count)| count > 0 && count < row.rewrites)
        {
            let _ = writeln!(
                text,
                "{:>15} {:>24}    equation {}",
                HumanCount(count).to_string(),
                "",
                index + 1
            );
        }
    }
    text
}

pub fn json(job: &Job<'_>) -> Value {
    let stats = job.engine.stats();
    let mut object = json!({
        "steps": stats.steps,
        "rewrites": stats.rewrites,
        "cache_hits": stats.cache_hits,
        "compiled": stats.compiled,
        "compile_seconds": stats.compile_time.as_secs_f64(),
        "seconds": job.engine.budget().elapsed().as_secs_f64(),
        "peak_memory_mib": peak_mebibytes(job),
    });
    if let Some(rows) = rows(job) {
        let (rules, functions): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.is_rule);
        let rule = |row: Row| json!({ "name": row.name, "steps": row.rewrites, "seconds": row.time.as_secs_f64() });
        let function = |row: Row| {
            json!({
                "name": row.name,
                "rewrites": row.rewrites,
                "cache_hits": row.cache_hits,
                "seconds": row.time.as_secs_f64(),
                "equations": row.equations,
            })
        };
        object["functions"] = functions.into_iter().map(function).collect();
        object["rules"] = rules.into_iter().map(rule).collect();
    }
    object
}
