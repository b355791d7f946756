//! The command that shows a counterexample again.

use lopper_program::SystemId;
use lopper_prove::{Finding, Replay};
use lopper_syntax::{Document, Filled};

use super::Check;
use crate::job::Job;

/// The name that means a system on the command line.
pub fn system_name(document: &Document, system: SystemId) -> String {
    let named = document.systems().into_iter().find(|(_, id)| *id == system);
    named.expect("every system has a name").0
}

pub fn command(job: &Job<'_>, args: &Check, finding: &Finding, replay: &Replay) -> String {
    let printer = job.document.printer();
    let file = args.file.display().to_string();
    let mut words: Vec<String> = vec!["lopper".into()];
    let mut add = |more: &[&str]| words.extend(more.iter().map(|word| word.to_string()));
    let calls = match replay {
        Replay::Call(call, calls) => {
            add(&["run", &file, "-e", &printer.show(call)]);
            *calls
        }
        Replay::Formula { expr, variables, values, calls } => {
            let text =
                values.iter().rfold(printer.show_expr(expr, variables), |body, (var, value)| {
                    format!("let {} = {} in {body}", variables[*var], printer.show(value))
                });
            add(&["run", &file, "-e", &text]);
            *calls
        }
        Replay::Explore(system, term) => {
            let system = system_name(job.document, *system);
            add(&["explore", &file, &printer.show(term), "--system", &system]);
            None
        }
        Replay::Case(system, term) => {
            let system = system_name(job.document, *system);
            add(&["check", &file, "--system", &system, "--term", &printer.show(term)]);
            if finding.is_claim {
                add(&["--claim", &finding.name]);
            }
            job.settings.limits().max_steps
        }
    };
    if let Some(calls) = calls {
        add(&["--max-steps", &calls.to_string()]);
    }
    // Only `check` fills in what the file requires.
    let filled = if matches!(replay, Replay::Case(..)) {
        Filled::default()
    } else {
        job.document.agenda().filled
    };
    command_line(job, words, filled, args.at_prompt)
}

/// `lopper VERB FILE ...` with the flags that load the same program, as a shell or the prompt takes it.
pub fn command_line(
    job: &Job<'_>,
    mut words: Vec<String>,
    filled: Filled,
    at_prompt: bool,
) -> String {
    let reading = job.settings.reading();
    let mut add = |more: &[&str]| words.extend(more.iter().map(|word| word.to_string()));
    let rules = reading.rules.iter().map(String::as_str).chain(filled.game.then_some(Filled::GAME));
    rules.for_each(|rules| add(&["--rules", rules]));
    if let Some(algebra) = reading.algebra.as_deref().or(filled.algebra.then_some(Filled::ALGEBRA))
    {
        add(&["--algebra", algebra]);
    }
    if reading.run_meta {
        add(&["--run-meta"]);
    }
    if at_prompt {
        return format!(":{} {}", words[1], words[3..].join(" "));
    }
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// As a POSIX shell reads it back. Always single quotes, inside which `!` and `$` mean nothing.
fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
