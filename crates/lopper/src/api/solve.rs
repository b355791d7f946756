//! The value of a program's game. The command finds it, so that the two cannot disagree.

use clap::Parser;
use lopper_limits::with_deep_stack;
use serde_json::Value;

use super::error::{Error, ErrorKind};
use super::program::Program;
use super::term::Term;
use crate::commands::{self, Solve};
use crate::console::Console;
use crate::settings::Settings;

/// The value of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<'p> {
    /// The value of `start()`.
    pub value: Term<'p>,
    /// How many payoffs were read.
    pub leaves: u64,
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    args: Solve,
    #[command(flatten)]
    settings: Settings,
}

impl Program {
    /// Evaluates the program's game from `start()`, with the strongest pruning that its algebra's
    /// proved laws allow, as `lopper solve` does.
    ///
    /// ```
    /// let game = lopper::Program::load("game/tic_tac_toe")?;
    /// assert_eq!(game.solve()?.value.as_i64(), Some(0));
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn solve(&self) -> Result<Solution<'_>, Error> {
        self.solution(None)
    }

    /// By executing a system if one is named, and otherwise by direct search.
    pub(super) fn solution(&self, system: Option<&str>) -> Result<Solution<'_>, Error> {
        let Flags { mut args, settings } = Flags::parse_from(["solve", "program", "--json"]);
        args.system = system.map(Into::into);
        let console = Console::silent(self.limits.start());
        let run = || commands::solve(&self.document, &args, &settings, &console);
        with_deep_stack(console.budget().limits().max_memory, run).map_err(Error::of)?;
        let report = Value::from(console.into_published());
        let text = |key: &str| report[key].as_str();
        if let Some((value, leaves)) = text("value").zip(report["leaves"].as_u64()) {
            return Ok(Solution { value: self.normalise(value)?, leaves });
        }
        let cause = (text("stuck").map(|call| format!(": it is stuck on {call}")))
            .or_else(|| Some(format!(": {} can be reached from itself", text("cycle")?)));
        let message = format!("the game has no value{}", cause.unwrap_or_default());
        Err(Error::new(ErrorKind::Stuck, message))
    }
}
