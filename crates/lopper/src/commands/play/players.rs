//! The players, as `--players` names them.

use std::fmt;
use std::str::FromStr;

use lopper_play::Effort;

use crate::settings::seconds;

/// The moves that `search` tries for one of its own, unless it is told otherwise.
pub const MOVES_TRIED: u64 = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Human,
    Uct,
    Search,
    Random,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Human, Self::Uct, Self::Search, Self::Random];

    fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Uct => "uct",
            Self::Search => "search",
            Self::Random => "random",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Player {
    pub kind: Kind,
    pub effort: Option<Effort>,
}

impl From<Kind> for Player {
    fn from(kind: Kind) -> Self {
        Self { kind, effort: None }
    }
}

impl FromStr for Player {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, amount) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let kind = Kind::ALL.into_iter().find(|kind| kind.name() == name.trim());
        let kind = kind.ok_or("expected human, uct, search or random")?;
        if amount.is_some() && matches!(kind, Kind::Human | Kind::Random) {
            return Err("only uct and search take an effort");
        }
        Ok(Self { kind, effort: amount.map(effort).transpose()? })
    }
}

fn effort(text: &str) -> Result<Effort, &'static str> {
    let effort = match text.strip_suffix('s') {
        Some(time) => seconds(time).ok().map(Effort::Time),
        None => text.parse().ok().filter(|&count| count > 0).map(Effort::Count),
    };
    effort.ok_or("expected a count above 0, such as 500, or a time, such as 0.5s")
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.name())?;
        match self.effort {
            Some(Effort::Count(count)) => write!(f, ":{count}"),
            Some(Effort::Time(time)) => write!(f, ":{}s", time.as_secs_f64()),
            None => Ok(()),
        }
    }
}
