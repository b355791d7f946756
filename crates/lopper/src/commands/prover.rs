//! What the provers have in common: the file, the time limit, and the form of the answer.
//!
//! The competitions expect an answer line and exit status 0 whatever happens to the search. So the
//! search has a thread of its own, which is left behind when a limit is reached.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lopper_limits::{Allowance, Budget, Limit, Limits};
use lopper_source::{Diagnostic, Diagnostics, Format, Source};
use lopper_symbolic::Trs;
use lopper_termination::Flaw;

use crate::console::Console;
use crate::exhaustion::nearby_ceiling;
use crate::failure::{Failure, Outcome, Status};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::stats::Statistics;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How often the limits are looked at while the search goes on.
const PERIOD: Duration = Duration::from_millis(10);
/// More threads than this find little to do.
const MAX_THREADS: usize = 8;
const STACK_BYTES: usize = 16 << 20;

/// Searches, and has the checker replay what it finds.
type Work = fn(&Trs, &Allowance) -> Result<Ending, Flaw>;

/// How a search has ended.
pub enum Ending {
    /// With a proof that the checker has accepted.
    Yes(String),
    /// Likewise.
    No(String),
    /// With the reason.
    Maybe(String),
}

impl From<Flaw> for Ending {
    fn from(flaw: Flaw) -> Self {
        Self::Maybe(match flaw {
            Flaw::Wrong(fault) => format!(
                "no proof passed the checker: {fault}\n\
                 This is a bug in Lopper: please report it, with the file."
            ),
            Flaw::Halted(halt) => halt.to_string(),
        })
    }
}

/// How many methods to run at once.
pub fn threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
}

/// Reads a system in ARI or the older `.trs` format.
fn read(file: &Path) -> Result<Trs, Diagnostics> {
    let source = Source::read_code(file, lopper_symbolic::comments)?;
    let help = match Format::of(&source)? {
        Format::Ari | Format::Trs => return Ok(lopper_symbolic::read(&source)?.trs),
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
pub fn decide(file: &Path, settings: &Settings, console: &Console, work: Work) -> Outcome {
    // The limits are kept here, so the watchdog need not end the process.
    console.budget().heed();
    let budget = timed_budget(console);
    let command = |report: &mut Report| {
        let (answer, key, text) = match search(file, &budget, work)? {
            Ending::Yes(proof) => ("YES", "proof", proof),
            Ending::No(proof) => ("NO", "proof", proof),
            Ending::Maybe(reason) => ("MAYBE", "reason", reason),
        };
        if settings.json {
            report.insert("answer".into(), answer.into());
            report.insert(key.into(), text.trim_end().into());
        } else {
            writeln!({ console }, "{answer}\n{}", text.trim_end())?;
        }
        Ok(Status::Done)
    };
    report::perform(settings, console, command, || Statistics::new(&budget))
}

fn search(file: &Path, budget: &Budget, work: Work) -> Result<Ending, Failure> {
    let (file, allowance) = (file.to_owned(), Allowance::new(budget));
    let (sender, receiver) = mpsc::channel();
    let search = move || {
        let decide = |trs| work(&trs, &allowance).unwrap_or_else(Ending::from);
        drop(sender.send(read(&file).map(decide)));
    };
    if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(search) {
        let refusal = || Failure::Usage(format!("cannot start a thread: {error}"), Vec::new());
        return nearby_ceiling(0).map(|it| Ending::Maybe(it.to_string())).ok_or_else(refusal);
    }
    loop {
        return match (receiver.recv_timeout(PERIOD), budget.check()) {
            (_, Err(Limit::Interrupt)) => Err(Failure::Limit(Limit::Interrupt, None)),
            (Ok(ending), _) => Ok(ending?),
            (Err(RecvTimeoutError::Disconnected), _) => {
                Ok(Flaw::Wrong("the search crashed".into()).into())
            }
            (Err(RecvTimeoutError::Timeout), Err(limit)) => Ok(Ending::Maybe(limit.to_string())),
            (Err(RecvTimeoutError::Timeout), Ok(())) => continue,
        };
    }
}

/// The console's limits, with a time limit even if none was given: a search may never end.
pub fn timed_budget(console: &Console) -> Budget {
    let limits = console.budget().limits().clone();
    Budget::start(Limits { timeout: limits.timeout.or(Some(DEFAULT_TIMEOUT)), ..limits })
}
