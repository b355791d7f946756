//! Direct search of any game: the plan, the run and what it finds.

mod compare;
mod game;
mod plan;
mod run;
mod strategy;

pub use self::compare::{Compared, Comparison, Disagreement, Row};
pub use self::game::{Game, HelperOf, Move, MoveOf, SearcherOf, Task};
pub use self::plan::Plan;
pub use self::run::{Answer, Expense, Searched, Single};
pub use self::strategy::Branch;
