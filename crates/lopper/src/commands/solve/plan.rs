//! From the flags and the algebra's laws to the settings of a search.

use lopper_search::{ErrorIn, Options};

use super::args::{Direct, Search};
use super::game::{Game, SearcherOf};
use crate::job::Job;

/// The memory that a table is taken to need for an entry and its position, four times over.
const ENTRY_ALLOWANCE: usize = 2 << 10;

#[derive(Clone, Copy)]
pub struct Plan {
    pub search: Search,
    /// The entries of all threads' tables together.
    pub table: usize,
    pub orders: bool,
    pub deepens: bool,
}

/// The size of the table, if one is asked for or `is_wanted`.
pub fn table_size(job: &Job<'_>, flags: &Direct, is_wanted: bool) -> usize {
    let usual = job.engine.budget().memory_bytes() / ENTRY_ALLOWANCE;
    flags.table.map_or(if is_wanted { usual } else { 0 }, |entries| entries.unwrap_or(usual))
}

impl Plan {
    /// Just what the flags say.
    pub fn named(job: &Job<'_>, flags: &Direct, search: Search) -> Self {
        Self {
            search,
            table: table_size(job, flags, false),
            orders: flags.order,
            deepens: flags.deepen,
        }
    }

    /// The best that the game allows, and why.
    pub fn strongest(job: &Job<'_>, flags: &Direct, game: &impl Game) -> (Self, String) {
        let (search, reason) = game.strongest();
        let is_timed = job.engine.budget().limits().timeout.is_some();
        let deepens = flags.deepen || (is_timed && (game.has_heuristic() || flags.depth.is_some()));
        let revisits = game.may_transpose() || deepens || flags.line || flags.strategy;
        let orders = flags.order || (game.has_heuristic() && search != Search::Exhaustive);
        (Self { search, table: table_size(job, flags, revisits), orders, deepens }, reason)
    }

    pub fn is_plain(&self, flags: &Direct) -> bool {
        self.table == 0 && flags.threads == 1
    }

    pub fn searcher<G: Game>(
        &self,
        flags: &Direct,
        game: &G,
    ) -> Result<SearcherOf<G>, ErrorIn<G::Arena>> {
        let options = Options::new(self.search.method())
            .table(self.table.div_ceil(flags.threads.into()))
            .adaptive(flags.table.is_none() && !flags.compare)
            .policy(flags.policy.policy())
            .ordering(self.orders);
        game.searcher(flags.depth.map_or(options, |depth| options.depth(depth)))
    }

    /// As in "alpha-beta, with a table".
    pub fn describe(&self) -> String {
        let extras = [
            (self.table > 0, "a table"),
            (self.orders, "move ordering"),
            (self.deepens, "iterative deepening"),
        ];
        let extras = extras.into_iter().filter(|&(is_on, _)| is_on).map(|(_, name)| name.into());
        match lopper_source::wording::series(extras, "and") {
            extras if extras.is_empty() => self.search.name(),
            extras => format!("{}, with {extras}", self.search.name()),
        }
    }
}

/// Runs `work` on as many threads as the flags say.
pub fn shared<G: Game, T>(
    flags: &Direct,
    game: &G,
    searcher: &mut SearcherOf<G>,
    work: impl FnOnce(&mut SearcherOf<G>) -> T,
) -> T {
    searcher.in_parallel(game.root(), flags.threads.into(), game.helper(), |searcher| {
        let result = work(searcher);
        game.dismiss_helpers();
        result
    })
}
