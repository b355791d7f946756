//! `lopper play`

mod args;
mod display;
mod person;
mod players;
mod referee;

use std::io::{self, IsTerminal, Write};

use lopper_language::Calculus;
use lopper_play::{Game, Role, Simulator, Standing};
use lopper_signature::{Type, TypeSymbol};
use lopper_solve::is_min_max;
use serde_json::{Value, json};

pub use self::args::Play;
use self::players::{Kind, Player};
use self::referee::{Record, Referee};
use super::games::{WithGame, sheet_for_values, with_game};
use crate::console::Console;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::Report;
use crate::settings::Settings;

pub fn play(args: &Play, settings: &Settings, console: &Console) -> Outcome {
    let document = lopper_formats::load(&args.game, &settings.reading())?;
    console.diagnose(document.warnings());
    let job = &Job::new(&document, settings, console, None);
    job.perform(|report| {
        if sheet_for_values(job, false).is_none() {
            require_min_max(job)?;
        }
        with_game(job, args.from.as_deref(), Match { args, job, report })
    })
}

/// A line of play stands for a game's value only if P takes the least and O the greatest. In
/// min-plus, say, O's moves are parts to add up. Values other than integers are refused later.
fn require_min_max(job: &Job<'_>) -> Result<(), Failure> {
    let signature = job.document.program().signature();
    let on_integers = |it: &Calculus| signature[it.plus].result == Type::constant(TypeSymbol::INT);
    let Some(calculus) = job.document.game()?.calculus.filter(on_integers) else { return Ok(()) };
    if is_min_max(&job.engine, &calculus).map_err(|stopped| job.stopped(stopped))? {
        return Ok(());
    }
    let cause = "this game cannot be played move by move: its algebra is not min-max";
    let notes = [
        "note: `plus` and `times` must be `min` and `max`, written with comparisons alone",
        "help: `lopper solve` finds its value and its best strategy",
    ];
    Err(Failure::Usage(cause.into(), notes.map(Into::into).into()))
}

struct Match<'a, 'p> {
    args: &'a Play,
    job: &'a Job<'p>,
    report: &'a mut Report,
}

impl WithGame for Match<'_, '_> {
    type Output = Status;

    fn run<G: Game>(self, game: &mut G) -> Outcome
    where
        Failure: From<G::Error>,
    {
        let Self { args, job, report } = self;
        let players = args.players(game.roles())?;
        let has_person = players.iter().any(|player| player.kind == Kind::Human);
        let is_live = has_person && io::stdin().is_terminal();
        let seed = args.seed.unwrap_or_else(|| if is_live { fastrand::u64(..1 << 32) } else { 0 });
        let simulator = Simulator::new(seed, job.console.budget().clone());
        let is_watched = has_person || (args.games == 1 && !job.settings.json);
        let mut referee = Referee::new(game, job, args, simulator, is_watched);
        referee.announce(&format!("seed: {seed}\n"))?;

        let mut results = Results::new(&players);
        let outcome = results.gather(&mut referee, args);
        if job.settings.json {
            report.insert("roles".into(), game.roles().into());
            report.insert("seed".into(), seed.into());
            report.extend(results.json(args));
        } else if args.games > 1 && !results.records.is_empty() {
            let (mut out, roles) = (job.console, (!args.rotate).then(|| game.roles()));
            out.write_all(display::standings(&players, roles, &results.standings).as_bytes())?;
        }
        outcome.map(|()| Status::Done)
    }
}

/// The games that have been played to their end.
struct Results<'a> {
    players: &'a [Player],
    standings: Vec<Standing>,
    records: Vec<Record>,
}

impl<'a> Results<'a> {
    fn new(players: &'a [Player]) -> Self {
        Self { players, standings: vec![Standing::default(); players.len()], records: Vec::new() }
    }

    /// Plays the games, until a person leaves.
    fn gather<G: Game>(&mut self, referee: &mut Referee<'_, G>, args: &Play) -> Result<(), Failure>
    where
        Failure: From<G::Error>,
    {
        let roles = self.players.len();
        for number in 0..args.games as usize {
            if args.games > 1 {
                referee.announce(&format!("\ngame {} of {}\n", number + 1, args.games))?;
            }
            let shift = if args.rotate { number % roles } else { 0 };
            let mut seats = self.players.to_vec();
            seats.rotate_right(shift);
            let Some(record) = referee.play(seats)? else { break };
            for (player, standing) in self.standings.iter_mut().enumerate() {
                standing.record(Role((player + shift) % roles), &record.goals);
            }
            self.records.push(record);
        }
        Ok(())
    }

    fn json(&self, args: &Play) -> Report {
        let game = |Record { seats, moves, goals }: &Record| {
            let players: Value = seats.iter().map(Player::to_string).collect();
            json!({ "players": players, "moves": moves, "goals": goals })
        };
        let standing = |(player, standing): (&Player, &Standing)| {
            json!({
                "player": player.to_string(),
                "wins": standing.wins,
                "draws": standing.draws,
                "losses": standing.losses,
                "mean_goal": standing.mean_goal(),
            })
        };
        Report::from_iter([
            ("games".into(), self.records.iter().map(game).collect()),
            ("standings".into(), self.players.iter().zip(&self.standings).map(standing).collect()),
            ("complete".into(), (self.records.len() == args.games as usize).into()),
        ])
    }
}
