//! What the flags and the reports of a direct search need of a game, whatever its format.

use lopper_search::{Algebra, Arena, ErrorIn, Helper, Options, Parallel, Searcher};
use serde_json::Value;

use super::args::Search;
use crate::failure::{Failure, Outcome};
use crate::report::Report;

pub type PositionOf<G> = <<G as Game>::Arena as Arena>::Position;
pub type MoveOf<G> = <<G as Game>::Arena as Arena>::Move;
pub type ValueOf<G> = <<G as Game>::Arena as Arena>::Value;
pub type SearcherOf<G> = Searcher<<G as Game>::Arena, <G as Game>::Algebra>;
pub type HelperOf<G> = Helper<<<G as Game>::Arena as Parallel>::Packed>;

/// Whether a method keeps the value of a game.
pub enum Ruling {
    Sound,
    /// It could be neither confirmed nor refuted, for this reason.
    Unknown(String),
    /// It does not, by this counterexample.
    Refuted(String),
}

pub trait Game {
    type Arena: Parallel;
    type Algebra: Algebra<ValueOf<Self>, <Self::Arena as Arena>::Error>;

    fn root(&self) -> &PositionOf<Self>;

    fn searcher(&self, options: Options) -> Result<SearcherOf<Self>, ErrorIn<Self::Arena>>;

    /// What each further thread is to do.
    fn helper(&self) -> impl Fn(HelperOf<Self>) + Sync;

    /// Called once a search that has had helpers needs them no more.
    fn dismiss_helpers(&self) {}

    /// The strongest method that is sound, and why, as in "the algebra is ...".
    fn strongest(&self) -> (Search, String);

    /// `is_plain` says that there is to be no table and one thread, which may need fewer laws.
    fn ruling(&self, search: Search, is_plain: bool) -> Ruling;

    /// Whether it has a heuristic apart from its payoff.
    fn has_heuristic(&self) -> bool;

    /// Whether two ways can lead to one position.
    fn may_transpose(&self) -> bool {
        true
    }

    /// Whether an error may be that of a guess, which a search to the end would not have made.
    fn may_blame_guess(&self, _error: &ErrorIn<Self::Arena>) -> bool {
        false
    }

    /// Whether what a search has found will do as an answer.
    fn check_value(&self, _value: &ValueOf<Self>) -> Result<(), ErrorIn<Self::Arena>> {
        Ok(())
    }

    fn show_value(&self, value: &ValueOf<Self>) -> Result<Value, Failure>;

    /// `index` is the move's place among those of its position.
    fn show_move(&self, index: usize, step: &MoveOf<Self>) -> Result<Value, Failure>;

    /// The numbers of the leaves that have been read, if its leaves have numbers.
    fn visited(&self, _arena: &Self::Arena) -> Option<Vec<i64>> {
        None
    }

    /// How the command ends after an error.
    fn fail(&self, error: ErrorIn<Self::Arena>, report: &mut Report) -> Outcome;
}

/// What ends a direct search early.
pub enum Abort<G: Game> {
    Search(ErrorIn<G::Arena>),
    Command(Failure),
}

impl<G: Game> From<Failure> for Abort<G> {
    fn from(failure: Failure) -> Self {
        Self::Command(failure)
    }
}

impl<G: Game> From<std::io::Error> for Abort<G> {
    fn from(error: std::io::Error) -> Self {
        Self::Command(error.into())
    }
}
