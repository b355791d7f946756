//! Shows a match as it is played, and asks a person for moves.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;

use lopper_driver::Error;
use lopper_driver::games::{Audience, Event, Match, Sight};

use super::display;
use super::person::{self, Answer, Menu};
use crate::cli::failure::Failure;
use crate::cli::job::Job;

pub struct Gallery<'a> {
    pub job: &'a Job<'a>,
    pub request: &'a Match<'a>,
    /// What has made it leave, unless a person chose to.
    pub ending: Result<(), Failure>,
}

impl Gallery<'_> {
    /// Tells whoever watches, at once. Under `--json` that is on standard error.
    fn announce(&self, text: &str) -> io::Result<()> {
        let mut out = self.job.console;
        if self.job.settings.json {
            out.message(text);
            return Ok(());
        }
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }

    fn words(&self, roles: &[String], event: Event<'_>) -> String {
        let Match { seed, games, .. } = *self.request;
        match event {
            Event::Begun(number, seats) => {
                let seed = (number == 1).then(|| format!("seed: {seed}\n"));
                let heading = (games > 1).then(|| format!("\ngame {number} of {games}\n"));
                let players = format!("players: {}\n", by_role(roles.iter().zip(seats)));
                seed.into_iter().chain(heading).chain([players]).collect()
            }
            Event::Moved(number, acts) => {
                let acts =
                    by_role(roles.iter().zip(acts).filter_map(|(role, &act)| Some((role, act?))));
                format!("{number}. {}\n", if acts.is_empty() { "all wait" } else { &acts })
            }
            Event::Ended(sight, goals) => {
                format!("{}goals: {}\n", picture(sight), by_role(roles.iter().zip(goals)))
            }
        }
    }

    /// Asks a person, until the answer is a legal move.
    fn ask(&self, role: &str, sight: &Sight, moves: &[String]) -> Result<Option<usize>, Failure> {
        let menu = Menu::new(moves);
        self.announce(&format!("{}{menu}", picture(sight)))?;
        loop {
            self.job.console.budget().check().map_err(Error::from)?;
            self.announce(&format!("{role}> "))?;
            let line = person::read_line()?;
            self.announce(&line.echo)?;
            match line.text.map_or(Answer::Quit, |text| menu.interpret(&text)) {
                Answer::Move(place) => return Ok(Some(place)),
                Answer::Quit => {
                    return Ok(self.announce("the game is left unfinished\n").map(|()| None)?);
                }
                Answer::Again(advice) => self.announce(&format!("{advice}\n"))?,
            }
        }
    }
}

impl Audience for Gallery<'_> {
    fn hear(&mut self, roles: &[String], event: Event<'_>) -> ControlFlow<()> {
        self.ending = self.announce(&self.words(roles, event)).map_err(Failure::from);
        if self.ending.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn choose(&mut self, role: &str, sight: &Sight, moves: &[String]) -> Option<usize> {
        self.ask(role, sight, moves).map_err(|failure| self.ending = Err(failure)).ok()?
    }
}

fn picture(sight: &Sight) -> String {
    match sight {
        Sight::Board(board) => display::board(board),
        Sight::Text(name) => format!("state: {name}\n"),
    }
}

fn by_role<'a>(pairs: impl Iterator<Item = (&'a String, impl Display)>) -> String {
    pairs.map(|(role, item)| format!("{role} {item}")).collect::<Vec<_>>().join(", ")
}
