//! The flags of `lopper play`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use lopper_play::Effort;
use lopper_source::wording::{count, quote, series};

use super::players::{self, Kind, Player};
use crate::failure::Failure;
use crate::settings::seconds;

const EXAMPLES: &str = "Examples:
  lopper play game/tic_tac_toe
  lopper play game/connect_four --from 'empty(7, 6)' --players uct:200,random --games 20 --rotate";

/// Play a game, or a match, between people and programs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    /// A GDL rule sheet, a .lop file, a JSON tree, or the name of a bundled game
    pub game: PathBuf,
    /// Who has each role, in order: human, uct, search or random [default: human,uct,uct..]
    ///
    /// A program may be given its own effort for a move: uct:500 is 500 playouts, search:9000 is
    /// 9000 moves tried, and uct:0.5s or search:2s is a time.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    players: Vec<Player>,
    /// Start a rule file's game from this position, in place of start()
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true)]
    pub from: Option<String>,
    /// Play this many games, and end with a table of results
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub games: u32,
    /// Move each player on to the next role after each game
    #[arg(long)]
    pub rotate: bool,
    /// The playouts that uct spends on a move
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(1..))]
    playouts: u64,
    /// The time that uct and search spend on a move, in place of a count
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "playouts")]
    think: Option<Duration>,
    /// How much uct explores moves that look worse
    #[arg(long, value_name = "C", default_value = "1", value_parser = weight)]
    pub exploration: f64,
    /// The seed of all random choices [default: 0, or a new one for a person at a terminal]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

fn weight(text: &str) -> Result<f64, &'static str> {
    let weight = text.parse().ok().filter(|weight| (0.0..=1e6).contains(weight));
    weight.ok_or("expected a number from 0 to a million, such as 1 or 0.7")
}

impl Play {
    /// One for each role.
    pub fn players(&self, roles: &[String]) -> Result<Vec<Player>, Failure> {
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
    pub fn effort(&self, kind: Kind) -> Effort {
        let count = if kind == Kind::Uct { self.playouts } else { players::MOVES_TRIED };
        self.think.map_or(Effort::Count(count), Effort::Time)
    }
}
