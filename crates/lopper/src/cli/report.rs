//! A command's result as one JSON object, and the way that every command ends.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::cli::console::Console;
use crate::cli::failure::Outcome;
use crate::cli::settings::Settings;
use crate::cli::stats::Statistics;

/// The keys and values of a command's result, in order.
pub type Report = Map<String, Value>;

/// Runs a command, which fills a report under `--json` and otherwise prints as it goes. Afterwards
/// `measure` says what work it took, if the flags ask.
///
/// A run that a limit stops still gets its object, with the cause under `stopped`.
pub fn perform(
    settings: &Settings,
    console: &Console,
    command: impl FnOnce(&mut Report) -> Outcome,
    measure: impl FnOnce() -> Statistics,
) -> Outcome {
    let mut report = Report::new();
    let outcome = command(&mut report);
    if let Err(failure) = &outcome {
        let Some(reached) = failure.limit() else { return outcome };
        console.budget().heed();
        report.insert("stopped".into(), reached.to_string().into());
    }
    if settings.stats || settings.profile {
        let statistics = measure();
        console.message(&statistics.text());
        report.insert("stats".into(), statistics.json());
    }
    if settings.json {
        console.publish(report)?;
    }
    outcome
}

/// A result that is one text: it is printed as it is or, under `--json`, goes under `key`.
pub fn give_text(
    settings: &Settings,
    mut console: &Console,
    report: &mut Report,
    key: &str,
    text: &str,
) -> io::Result<()> {
    if !settings.json {
        return console.write_all(text.as_bytes());
    }
    report.insert(key.into(), text.into());
    Ok(())
}
