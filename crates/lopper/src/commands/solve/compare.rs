//! `solve --compare`: every sound method, side by side.

use std::io::{self, Write};
use std::time::Instant;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::args::{Direct, Search};
use super::game::{Abort, Game, Ruling};
use super::moves::plain;
use super::plan::{Plan, shared, table_size};
use crate::console::error_text;
use crate::failure::Status;
use crate::job::Job;
use crate::report::Report;

/// The cheapest come first, so that a limit leaves the most rows.
fn plans(job: &Job<'_>, flags: &Direct, game: &impl Game) -> Vec<Plan> {
    let table = table_size(job, flags, game.may_transpose());
    let tables = [table].into_iter().filter(|&entries| entries > 0).chain([0]);
    let plans = tables.flat_map(|table| {
        let searches = Search::value_variants().iter().rev();
        searches.map(move |&search| Plan { table, ..Plan::named(job, flags, search) })
    });
    let is_sound =
        |plan: &Plan| matches!(game.ruling(plan.search, plan.is_plain(flags)), Ruling::Sound);
    plans.filter(is_sound).collect()
}

fn print_row(
    job: &Job<'_>,
    [search, table, leaves, positions, seconds, value]: [&str; 6],
) -> io::Result<()> {
    let mut out = job.console;
    writeln!(out, "{search:14}  {table:5}  {leaves:>12}  {positions:>12}  {seconds:>8}  {value}")
}

/// Fails the command if two methods give different values.
pub fn compare<G: Game>(
    job: &Job<'_>,
    flags: &Direct,
    game: &G,
    report: &mut Report,
) -> Result<Status, Abort<G>> {
    let mut values = Vec::new();
    if !job.settings.json {
        print_row(job, ["search", "table", "leaves", "positions", "seconds", "value"])?;
    }
    for plan in plans(job, flags, game) {
        let mut searcher = plan.searcher(flags, game).map_err(Abort::Search)?;
        let started = Instant::now();
        let solution = shared(flags, game, &mut searcher, |it| it.solve(game.root()));
        let (seconds, stats) = (started.elapsed().as_secs_f64(), searcher.stats());
        let value = solution.map_err(Abort::Search)?.value;
        game.check_value(&value).map_err(Abort::Search)?;
        let value = game.show_value(&value)?;
        values.push((plan, value.clone()));
        if !job.settings.json {
            let table = if plan.table > 0 { "yes" } else { "no" };
            let [leaves, positions] = [stats.leaves, stats.positions].map(|it| it.to_string());
            let (name, seconds) = (plan.search.name(), format!("{seconds:.3}"));
            print_row(job, [&name, table, &leaves, &positions, &seconds, &plain(&value)])?;
            continue;
        }
        report.entry("value").or_insert_with(|| value.clone());
        report.entry("leaves").or_insert(stats.leaves.into());
        let rows = report.entry("methods").or_insert(Value::Array(Vec::new()));
        rows.as_array_mut().expect("it was made an array").push(json!({
            "search": plan.search.name(),
            "table": plan.table,
            "value": value,
            "leaves": stats.leaves,
            "positions": stats.positions,
            "seconds": seconds,
        }));
    }
    // The last plan prunes and caches nothing.
    let Some((_, exact)) = values.last() else { return Ok(Status::Done) };
    let Some((plan, wrong)) = values.iter().find(|it| it.1 != *exact) else {
        return Ok(Status::Done);
    };
    let cause =
        format!("{} gives {}, but the value is {}", plan.describe(), plain(wrong), plain(exact));
    let note = "note: a law that passed its tests is false, or a payoff is not valid".into();
    job.console.message(&error_text(&format!("the methods disagree: {cause}"), [note]));
    report.insert("value".into(), exact.clone());
    report.insert("verdict".into(), "refuted".into());
    report.insert("counterexample".into(), cause.into());
    Ok(Status::Refuted)
}
