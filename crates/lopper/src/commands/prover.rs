//! What the provers have in common: the file, the time limit, and the form of the answer.
//!
//! The competitions expect an answer line and exit status 0 whatever happens to the search. So the
//! search has a thread of its own, which is left behind when a limit is reached.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lopper_limits::{Budget, Limit, Limits};
use lopper_source::{Diagnostic, Diagnostics, Format, Source};
use lopper_termination::Allowance;
use lopper_trs::Trs;
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Status};
use crate::job::Outcome;
use crate::settings::Settings;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How often the limits are looked at while the search goes on.
const PERIOD: Duration = Duration::from_millis(10);
/// More threads than this find little to do.
const MAX_THREADS: usize = 8;
const STACK_BYTES: usize = 16 << 20;

/// How a search has ended.
pub enum Verdict {
    /// With a proof that the checker has accepted.
    Yes(String),
    /// Likewise.
    No(String),
    /// With the reason.
    Maybe(String),
    /// With what the checker has found wrong in a proof.
    Vetoed(String),
}

/// How many methods to run at once.
pub fn threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
}

/// Reads a system in ARI or the older `.trs` format.
pub fn read(file: &Path) -> Result<Trs, Diagnostics> {
    let source = Source::read(file)?;
    let help = match Format::of(&source)? {
        Format::Ari | Format::Trs => return Ok(lopper_trs::read(&source)?.trs),
        Format::Lop | Format::Rec => {
            "`lopper check` examines this file as it runs, and `lopper convert --to ari` writes its \
             rules as a plain rewrite system"
        }
        _ => "this command reads .ari and .trs files",
    };
    let cause = format!("{} is not in the ARI or the .trs format", source.name());
    Err(Diagnostic::error(cause).help(help).into())
}

/// Reads `file`, has `work` decide a question about it within the limits, and prints the answer.
pub fn decide(
    file: &Path,
    settings: &Settings,
    console: &Console,
    work: impl FnOnce(&Trs, &Allowance) -> Verdict + Send + 'static,
) -> Outcome {
    // The limits are kept here, so the watchdog need not end the process.
    console.budget().heed();
    let budget = timed_budget(console);
    let (file, allowance) = (file.to_owned(), Allowance::new(&budget));
    let (sender, receiver) = mpsc::channel();
    let search = move || drop(sender.send(read(&file).map(|trs| work(&trs, &allowance))));
    if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(search) {
        return Err(Failure::Usage(format!("cannot start a thread: {error}"), Vec::new()));
    }
    let verdict = loop {
        match (receiver.recv_timeout(PERIOD), budget.check()) {
            (_, Err(Limit::Interrupt)) => return Err(Failure::Limit(Limit::Interrupt, None)),
            (Ok(verdict), _) => break verdict?,
            (Err(RecvTimeoutError::Disconnected), _) => {
                break Verdict::Vetoed("the search crashed".into());
            }
            (Err(RecvTimeoutError::Timeout), Err(limit)) => {
                break Verdict::Maybe(limit.to_string());
            }
            (Err(RecvTimeoutError::Timeout), Ok(())) => {}
        }
    };
    print(verdict, settings.json, console)?;
    if settings.stats || settings.profile {
        let (time, memory) = (budget.elapsed().as_secs_f64(), budget.peak_bytes() >> 20);
        console.message(&format!("time: {time:.3} s\npeak memory: {memory} MiB\n"));
    }
    Ok(Status::Done)
}

fn print(verdict: Verdict, is_json: bool, mut out: &Console) -> io::Result<()> {
    let (answer, key, text) = match verdict {
        Verdict::Yes(proof) => ("YES", "proof", proof),
        Verdict::No(proof) => ("NO", "proof", proof),
        Verdict::Maybe(reason) => ("MAYBE", "reason", reason),
        Verdict::Vetoed(fault) => {
            let request = "This is a bug in Lopper: please report it, with the file.";
            ("MAYBE", "reason", format!("no proof passed the checker: {fault}\n{request}"))
        }
    };
    match is_json {
        true => writeln!(out, "{}", json!({ "answer": answer, key: text.trim_end() })),
        false => writeln!(out, "{answer}\n{}", text.trim_end()),
    }
}

/// The console's limits, with a time limit even if none was given: a search may never end.
pub fn timed_budget(console: &Console) -> Budget {
    let limits = console.budget().limits().clone();
    Budget::start(Limits { timeout: limits.timeout.or(Some(DEFAULT_TIMEOUT)), ..limits })
}
