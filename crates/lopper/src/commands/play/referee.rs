//! One game, from its first state to its goals.

use std::io::{self, Write};

use lopper_play::{
    Choices, Game, Goal, Halt, Lookahead, MAX_MOVES, Move, Role, Simulator, Uct, goals,
};

use super::args::Play;
use super::display;
use super::person::{self, Answer, Menu};
use super::players::{Kind, Player};
use crate::console::Console;
use crate::failure::Failure;
use crate::job::Job;

/// What a role's one move is called while it waits, in rule sheets and in rule files.
const IDLE: [&str; 2] = ["noop", "wait"];

/// A game that was played to its end. Each list has one entry for each role.
pub struct Record {
    pub seats: Vec<Player>,
    /// The joint moves. They are kept only for `--json`.
    pub moves: Vec<Vec<String>>,
    pub goals: Vec<Goal>,
}

pub struct Referee<'a, G> {
    game: &'a mut G,
    console: &'a Console,
    args: &'a Play,
    simulator: Simulator,
    is_json: bool,
    /// Whether the moves are shown as they are made.
    is_watched: bool,
}

impl<'a, G: Game> Referee<'a, G>
where
    Failure: From<G::Error>,
{
    pub fn new(
        game: &'a mut G,
        job: &'a Job<'_>,
        args: &'a Play,
        simulator: Simulator,
        is_watched: bool,
    ) -> Self {
        Self { game, console: job.console, args, simulator, is_json: job.settings.json, is_watched }
    }

    /// Tells whoever watches, at once. Under `--json` that is on standard error.
    pub fn announce(&self, text: &str) -> io::Result<()> {
        let mut out = self.console;
        match (self.is_watched, self.is_json) {
            (true, false) => return out.write_all(text.as_bytes()).and_then(|()| out.flush()),
            (true, true) => out.message(text),
            (false, _) => {}
        }
        Ok(())
    }

    /// `None` if a person leaves before the end.
    pub fn play(&mut self, seats: Vec<Player>) -> Result<Option<Record>, Failure> {
        self.announce(&format!("players: {}\n", self.by_role(&seats)))?;
        let (mut state, mut choices, mut moves) =
            (self.game.initial()?, Choices::default(), vec![]);
        for number in 1..=MAX_MOVES {
            if self.game.is_terminal(&state)? {
                let goals = goals(self.game, &state)?;
                self.show(&state)?;
                self.announce(&format!("goals: {}\n", self.by_role(&goals)))?;
                return Ok(Some(Record { seats, moves, goals }));
            }
            self.simulator.count_move().map_err(G::Error::from)?;
            choices.fill(self.game, &state)?;
            let Some(joint) = self.joint_move(&state, &choices, &seats)? else {
                self.announce("the game is left unfinished\n")?;
                return Ok(None);
            };
            if self.is_watched || self.is_json {
                let names = self.names(&state, &joint)?;
                self.announce(&format!("{number}. {}\n", self.summary(&choices, &names)))?;
                moves.extend(self.is_json.then_some(names));
            }
            self.game.advance(&mut state, &joint)?;
        }
        Err(endless())
    }

    fn joint_move(
        &mut self,
        state: &G::State,
        choices: &Choices,
        seats: &[Player],
    ) -> Result<Option<Vec<Move>>, Failure> {
        let mut joint = Vec::new();
        for (role, player) in (0..).map(Role).zip(seats) {
            let Some(chosen) = self.choose(state, role, choices.of(role), player)? else {
                return Ok(None);
            };
            joint.push(chosen);
        }
        Ok(Some(joint))
    }

    fn choose(
        &mut self,
        state: &G::State,
        role: Role,
        moves: &[Move],
        player: &Player,
    ) -> Result<Option<Move>, Failure> {
        if let [only] = *moves {
            return Ok(Some(only));
        }
        let effort = player.effort.unwrap_or(self.args.effort(player.kind));
        let (game, simulator) = (&mut *self.game, &mut self.simulator);
        Ok(Some(match player.kind {
            Kind::Human => return self.ask(state, role, moves),
            Kind::Random => simulator.pick(moves),
            Kind::Search => Lookahead { effort }.choose(game, state, role, simulator)?,
            Kind::Uct => {
                let uct = Uct { effort, exploration: self.args.exploration };
                uct.choose(game, state, role, simulator).map_err(|halt| match halt {
                    Halt::Game(error) => Failure::from(error),
                    Halt::Endless => endless(),
                })?
            }
        }))
    }

    /// Asks a person, until the answer is a legal move.
    fn ask(
        &mut self,
        state: &G::State,
        role: Role,
        moves: &[Move],
    ) -> Result<Option<Move>, Failure> {
        let names = moves.iter().map(|&it| self.game.move_name(state, role, it));
        let menu = Menu::new(names.collect::<Result<_, _>>()?);
        self.show(state)?;
        self.announce(&menu.to_string())?;
        loop {
            self.console.budget().check().map_err(G::Error::from)?;
            self.announce(&format!("{}> ", self.game.roles()[role.0]))?;
            let line = person::read_line()?;
            self.announce(&line.echo)?;
            match line.text.map_or(Answer::Quit, |text| menu.interpret(&text)) {
                Answer::Move(place) => return Ok(Some(moves[place])),
                Answer::Quit => return Ok(None),
                Answer::Again(advice) => self.announce(&format!("{advice}\n"))?,
            }
        }
    }

    fn show(&mut self, state: &G::State) -> io::Result<()> {
        if !self.is_watched {
            return Ok(());
        }
        let picture = match self.game.board(state) {
            Some(board) => display::board(&board),
            None => format!("state: {}\n", self.game.state_name(state)),
        };
        self.announce(&picture)
    }

    fn names(&mut self, state: &G::State, joint: &[Move]) -> Result<Vec<String>, G::Error> {
        let moves = joint.iter().enumerate();
        moves.map(|(role, &chosen)| self.game.move_name(state, Role(role), chosen)).collect()
    }

    /// A joint move, without the roles that only wait.
    fn summary(&self, choices: &Choices, names: &[String]) -> String {
        let acting = self.game.roles().iter().zip(names).zip(choices.each());
        let acting =
            acting.filter(|((_, name), moves)| moves.len() > 1 || !IDLE.contains(&name.as_str()));
        let acts: Vec<_> = acting.map(|((role, name), _)| format!("{role} {name}")).collect();
        if acts.is_empty() { "all wait".into() } else { acts.join(", ") }
    }

    fn by_role(&self, items: &[impl std::fmt::Display]) -> String {
        let pairs = self.game.roles().iter().zip(items);
        pairs.map(|(role, item)| format!("{role} {item}")).collect::<Vec<_>>().join(", ")
    }
}

fn endless() -> Failure {
    let message = format!("a game has not ended after {MAX_MOVES} moves");
    Failure::Usage(message, vec!["help: the rules must bring every line of play to an end".into()])
}
