//! States a second in random playouts, for the ground reasoner and the direct one.
//!
//! `cargo bench -p lopper-gdl` runs three sheets of its own, or else the paths that follow `--`.
//! Before it times a sheet, it checks that the two reasoners agree on some random plays.

#[path = "../tests/gdl/twins.rs"]
mod twins;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lopper_gdl::{Fault, Reasoner, Sheet};
use lopper_limits::Budget;
use lopper_play::{Choices, Game, Role};
use lopper_source::{Diagnostics, Source};

const OWN_SHEETS: [&str; 3] = ["tic_tac_toe", "connect_four", "breakthrough"];
/// The best of many short runs counts, which leaves out the time that other programs take.
const RUNS: usize = 200;
const RUN_TIME: Duration = Duration::from_millis(2);
const CHECKED_PLAYS: usize = 20;

fn main() -> ExitCode {
    let given = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let mut paths: Vec<PathBuf> = given.map(PathBuf::from).collect();
    if paths.is_empty() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gdl/sheets");
        paths.extend(OWN_SHEETS.map(|name| folder.join(name).with_extension("kif")));
    }
    println!("{:24} {:>9} {:>12} {:>12}", "sheet", "load, ms", "ground", "direct");
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        let name = path.file_stem().unwrap_or_default().display();
        match measure(&path) {
            Ok(figures) => println!("{:24} {figures}", name.to_string()),
            Err(message) => {
                eprintln!("{name}: {message}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn measure(path: &Path) -> Result<String, String> {
    let (started, budget) = (Instant::now(), Budget::default());
    let source = Source::read_code(path, lopper_gdl::comments)
        .map_err(|error| Diagnostics::from(error).to_string())?;
    let sheet = Arc::new(Sheet::read(&source).map_err(|errors| errors.to_string())?);
    let figures = || {
        let mut fastest = Reasoner::new(&sheet, &budget)?;
        let load = started.elapsed().as_millis();
        let mut direct = Reasoner::direct(&sheet, &budget)?;
        twins::assert_agreement(&mut fastest, &mut direct, CHECKED_PLAYS, usize::MAX);
        let ground = if fastest.is_ground() { rate(&mut fastest)?.to_string() } else { "-".into() };
        Ok(format!("{load:9} {ground:>12} {:12}", rate(&mut direct)?))
    };
    figures().map_err(|fault: Fault| format!("{fault:?}"))
}

/// Each state costs a test for the end, every role's moves and the next state. Each play ends by
/// finding every role's goal.
fn rate(game: &mut Reasoner) -> Result<u64, Fault> {
    let (first, mut random) = (game.initial()?, fastrand::Rng::with_seed(1));
    let (mut state, mut choices, mut joint) = (first.clone(), Choices::default(), Vec::new());
    let mut best = 0;
    for _ in 0..RUNS {
        let (started, mut states) = (Instant::now(), 0);
        while started.elapsed() < RUN_TIME {
            state.clone_from(&first);
            while !game.is_terminal(&state)? {
                choices.fill(game, &state)?;
                joint.clear();
                joint.extend(choices.each().map(|moves| moves[random.usize(..moves.len())]));
                game.advance(&mut state, &joint)?;
                states += 1;
            }
            (0..game.roles().len()).try_for_each(|role| game.goal(&state, Role(role)).map(drop))?;
        }
        best = best.max((f64::from(states) / started.elapsed().as_secs_f64()) as u64);
    }
    Ok(best)
}
