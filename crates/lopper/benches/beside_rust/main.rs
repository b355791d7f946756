//! Times `solve` beside the same search written by hand, and two threads beside one. It prints the
//! figures of `docs/search.md`.
//!
//! ```sh
//! cargo bench --bench beside_rust
//! ```

mod by_hand;

use std::hint::black_box;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

const LOPPER: &str = env!("CARGO_BIN_EXE_lopper");
const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/beside_maude/uniform.lop");
/// With this argument the benchmark is the hand-written program, so that both are whole processes.
const BY_HAND: &str = "--by-hand";
const PLIES: i64 = 14;

/// The algebra, the search and the plies of each job for the threads.
const LONG_JOBS: [(&str, &str, i64); 3] =
    [("min_max", "alpha-beta", 16), ("min_plus", "gathered", 13), ("min_max", "exhaustive", 13)];

struct Run {
    /// Seconds on the clock.
    elapsed: f64,
    /// Seconds of all processors together.
    busy: f64,
    report: Value,
}

fn once(command: &mut Command) -> io::Result<Run> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let mut output = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut output)?;
    let usage = child.wait4()?.rusage;
    let (elapsed, busy) = (started.elapsed(), usage.utime + usage.stime);
    let report = serde_json::from_str(&output)?;
    Ok(Run { elapsed: elapsed.as_secs_f64(), busy: busy.as_secs_f64(), report })
}

/// The run that `cost` finds cheapest.
fn best_of(runs: usize, command: &mut Command, cost: fn(&Run) -> f64) -> io::Result<Run> {
    let runs = (0..runs).map(|_| once(command)).collect::<io::Result<Vec<_>>>()?;
    Ok(runs.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there was a run"))
}

fn solve(algebra: &str, search: &str, plies: i64, threads: usize) -> Command {
    let mut command = Command::new(LOPPER);
    command.args(["solve", GAME, "--json", "--algebra", algebra, "--search", search]);
    command.args([format!("--from=At(P, 4, {plies}, 0)"), format!("--threads={threads}")]);
    command
}

fn solve_by_hand() {
    let root = black_box(by_hand::Position { is_p: true, width: 4, plies: PLIES, id: 0 });
    let mut leaves = 0;
    let value = by_hand::alpha_beta(root, i64::MAX, i64::MIN, &mut leaves);
    println!(r#"{{"value": "{value}", "leaves": {leaves}}}"#);
}

fn beside_rust() -> io::Result<()> {
    let theirs = best_of(20, Command::new(std::env::current_exe()?).arg(BY_HAND), |run| run.busy)?;
    let ours = best_of(20, &mut solve("min_max", "alpha-beta", PLIES, 1), |run| run.busy)?;
    for key in ["value", "leaves"] {
        assert_eq!(ours.report[key], theirs.report[key], "the two searches differ");
    }
    println!(
        "alpha-beta, {PLIES} plies, {} leaves: {:.3} s, by hand {:.3} s, {:.1} times as long\n",
        ours.report["leaves"],
        ours.busy,
        theirs.busy,
        ours.busy / theirs.busy
    );
    Ok(())
}

fn threads() -> io::Result<()> {
    println!("| Search | One thread | Two | Speed-up | Extra positions | Processors busy |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (algebra, search, plies) in LONG_JOBS {
        let run =
            |threads| best_of(3, &mut solve(algebra, search, plies, threads), |it| it.elapsed);
        let (one, two) = (run(1)?, run(2)?);
        assert_eq!(one.report["value"], two.report["value"], "the threads change the value");
        let positions = |run: &Run| run.report["positions"].as_f64().expect("it is a count");
        println!(
            "| `{search}`, `{algebra}`, {plies} plies | {:.2} s | {:.2} s | {:.2} | {:.1}% | {:.2} |",
            one.elapsed,
            two.elapsed,
            one.elapsed / two.elapsed,
            100.0 * (positions(&two) / positions(&one) - 1.0),
            two.busy / two.elapsed
        );
    }
    Ok(())
}

fn main() -> io::Result<()> {
    if std::env::args().any(|arg| arg == BY_HAND) {
        solve_by_hand();
        return Ok(());
    }
    beside_rust()?;
    threads()
}
