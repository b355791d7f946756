//! `lopper play`

mod display;
mod person;
mod players;
mod referee;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use lopper_heap::Term;
use lopper_play::{Effort, Game, Role, Simulator, Standing};
use lopper_source::wording::{count, quote, series};
use lopper_syntax::Calculus;
use lopper_term::{Type, TypeSymbol};
use serde_json::{Value, json};

use self::players::{Kind, Player};
use self::referee::{Record, Referee};
use super::perft::games::{WithGame, with_game};
use crate::console::Console;
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome, Report};
use crate::settings::{Settings, seconds};

const EXAMPLES: &str = "Examples:
  lopper play game/tic_tac_toe
  lopper play game/connect_four --from 'empty(7, 6)' --players uct:200,random --games 20 --rotate";

/// Play a game, or a match, between people and programs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    /// A GDL rule sheet, a .lop file, a JSON tree, or the name of a bundled game
    game: PathBuf,
    /// Who has each role, in order: human, uct, search or random [default: human,uct,uct..]
    ///
    /// A program may be given its own effort for a move: uct:500 is 500 playouts, search:9000 is
    /// 9000 moves tried, and uct:0.5s or search:2s is a time.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    players: Vec<Player>,
    /// Start a rule file's game from this position, in place of start()
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true)]
    from: Option<String>,
    /// Play this many games, and end with a table of results
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    games: u32,
    /// Move each player on to the next role after each game
    #[arg(long)]
    rotate: bool,
    /// The playouts that uct spends on a move
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(1..))]
    playouts: u64,
    /// The time that uct and search spend on a move, in place of a count
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "playouts")]
    think: Option<Duration>,
    /// How much uct explores moves that look worse
    #[arg(long, value_name = "C", default_value = "1", value_parser = weight)]
    exploration: f64,
    /// The seed of all random choices [default: 0, or a new one for a person at a terminal]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn weight(text: &str) -> Result<f64, &'static str> {
    let weight = text.parse().ok().filter(|weight| (0.0..=1e6).contains(weight));
    weight.ok_or("expected a number from 0 to a million, such as 1 or 0.7")
}

pub fn play(args: &Play, settings: &Settings, console: &Console) -> Outcome {
    let document = lopper_syntax::load(&args.game, &settings.reading())?;
    console.diagnose(document.warnings());
    let job = &Job::new(&document, settings, console, None);
    if document.sheet().is_none() {
        require_min_max(job)?;
    }
    job.perform(|report| with_game(job, args.from.as_deref(), Match { args, job, report }))
}

/// A line of play stands for a game's value only if P takes the least and O the greatest. In
/// min-plus, say, O's moves are parts to add up. Values other than integers are refused later.
fn require_min_max(job: &Job<'_>) -> Result<(), Failure> {
    let signature = job.document.program().signature();
    let on_integers = |it: &Calculus| signature[it.plus].result == Type::constant(TypeSymbol::INT);
    let Some(calculus) = job.document.game()?.calculus.filter(on_integers) else { return Ok(()) };
    for (operation, wanted) in [(calculus.plus, 2), (calculus.times, 3)] {
        let result = job.engine.call_function(operation, &[2, 3].map(Term::int));
        if result.map_err(|stopped| job.stopped(stopped))?.as_small_int() != Some(wanted) {
            let cure = "help: `lopper solve` finds its value and its best strategy".into();
            let cause = "this game cannot be played move by move: its algebra is not min-max";
            return Err(Failure::Usage(cause.into(), vec![cure]));
        }
    }
    Ok(())
}

impl Play {
    /// One for each role.
    fn players(&self, roles: &[String]) -> Result<Vec<Player>, Failure> {
        if self.players.is_empty() {
            let kind = |role| if role == 0 { Kind::Human } else { Kind::Uct };
            return Ok((0..roles.len()).map(|role| kind(role).into()).collect());
        }
        if self.players.len() != roles.len() {
            let (given, wanted) = (count(self.players.len(), "player"), count(roles.len(), "role"));
            let names = series(roles.iter().map(|role| quote(role)), "and");
            let message = format!("the game has {wanted}, but --players names {given}");
            return Err(Failure::Usage(message, vec![format!("help: name one each for {names}")]));
        }
        Ok(self.players.clone())
    }

    /// What a program spends on a move, unless it has an effort of its own.
    fn effort(&self, kind: Kind) -> Effort {
        let count = if kind == Kind::Uct { self.playouts } else { players::MOVES_TRIED };
        self.think.map_or(Effort::Count(count), Effort::Time)
    }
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
