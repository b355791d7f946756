//! The reports of `--stats` and `--profile`.

use std::fmt::Write;
use std::time::Duration;

use indicatif::HumanCount;
use lopper_formats::Document;
use lopper_limits::Budget;
use lopper_rewrite::{Engine, Stats};
use serde_json::{Map, Value, json};

/// The work that a command has done.
pub struct Statistics {
    /// Its own counts, with their names.
    counts: Vec<(&'static str, u64)>,
    engine: Option<Stats>,
    profile: Option<Vec<Row>>,
    time: Duration,
    peak_mebibytes: f64,
}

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

impl Statistics {
    /// The time and the memory so far.
    pub fn new(budget: &Budget) -> Self {
        let peak_mebibytes = budget.peak_bytes() as f64 / f64::from(1 << 20);
        let time = budget.elapsed();
        Self { counts: Vec::new(), engine: None, profile: None, time, peak_mebibytes }
    }

    pub fn with_counts(self, counts: Vec<(&'static str, u64)>) -> Self {
        Self { counts, ..self }
    }

    pub fn of_engine(document: &Document, engine: &Engine<'_>) -> Self {
        let profile = rows(document, engine);
        Self { engine: Some(engine.stats()), profile, ..Self::new(engine.budget()) }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut line = |key: &str, value: String| _ = writeln!(text, "{key}: {value}");
        for &(name, count) in &self.counts {
            line(name, HumanCount(count).to_string());
        }
        if let Some(stats) = &self.engine {
            if stats.steps > 0 {
                line("system steps", HumanCount(stats.steps).to_string());
            }
            line("rewrites", HumanCount(stats.rewrites).to_string());
            line("cache hits", HumanCount(stats.cache_hits).to_string());
            let seconds = stats.compile_time.as_secs_f64();
            line("compiled", format!("{} in {seconds:.3} s", stats.compiled));
        }
        line("time", format!("{:.3} s", self.time.as_secs_f64()));
        line("peak memory", format!("{:.1} MiB", self.peak_mebibytes));
        text + &self.profile.as_deref().map(table).unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        let mut object = Map::new();
        let mut put = |key: &str, value: Value| _ = object.insert(key.into(), value);
        for &(name, count) in &self.counts {
            put(name, count.into());
        }
        if let Some(stats) = &self.engine {
            put("steps", stats.steps.into());
            put("rewrites", stats.rewrites.into());
            put("cache_hits", stats.cache_hits.into());
            put("compiled", stats.compiled.into());
            put("compile_seconds", stats.compile_time.as_secs_f64().into());
        }
        put("seconds", self.time.as_secs_f64().into());
        put("peak_memory_mib", self.peak_mebibytes.into());
        if let Some(rows) = &self.profile {
            put("functions", rows.iter().filter(|row| !row.is_rule).map(Row::json).collect());
            put("rules", rows.iter().filter(|row| row.is_rule).map(Row::json).collect());
        }
        object.into()
    }
}

impl Row {
    fn json(&self) -> Value {
        let seconds = self.time.as_secs_f64();
        match self.is_rule {
            true => json!({ "name": self.name, "steps": self.rewrites, "seconds": seconds }),
            false => json!({
                "name": self.name,
                "rewrites": self.rewrites,
                "cache_hits": self.cache_hits,
                "seconds": seconds,
                "equations": self.equations,
            }),
        }
    }
}

/// The busiest first.
fn rows(document: &Document, engine: &Engine<'_>) -> Option<Vec<Row>> {
    let (profile, program) = (engine.profile()?, document.program());
    let functions = profile.functions.into_iter().map(|(symbol, mut function)| {
        function.equations.resize(program.function(symbol).map_or(0, |f| f.equations.len()), 0);
        Row {
            name: document.printer().name(symbol).into(),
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

fn table(rows: &[Row]) -> String {
    let mut text = String::from("\n");
    let mut line = |rewrites: &str, hits: &str, time: &str, name: &str| {
        _ = writeln!(text, "{rewrites:>15} {hits:>13} {time:>10}  {name}");
    };
    let human = |count| HumanCount(count).to_string();
    line("rewrites", "cache hits", "time", "function or rule");
    for row in rows {
        let time = format!("{:.3} s", row.time.as_secs_f64());
        line(&human(row.rewrites), &human(row.cache_hits), &time, &row.name);
        for (number, &count) in (1..).zip(&row.equations) {
            if count > 0 && count < row.rewrites {
                line(&human(count), "", "", &format!("  equation {number}"));
            }
        }
    }
    text
}
