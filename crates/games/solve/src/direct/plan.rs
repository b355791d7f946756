//! From a request and the algebra's laws to the settings of a search.

use std::fmt;

use lopper_limits::Budget;
use lopper_search::{ErrorIn, Method, Options};
use lopper_source::wording::series;

use super::game::{Game, SearcherOf};
use crate::{Direct, method_name};

/// The memory that a table is taken to need for an entry and its position, four times over.
const ENTRY_ALLOWANCE: usize = 2 << 10;

/// How a game is searched. It displays as in "alpha-beta, with a table".
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// How it is pruned.
    pub method: Method,
    /// The entries of all threads' tables together.
    pub table: usize,
    /// Whether moves are ordered.
    pub orders: bool,
    /// Whether it is searched ever deeper.
    pub deepens: bool,
}

/// The size of the table, if one is asked for or `is_wanted`.
pub fn table_size(budget: &Budget, request: Direct<'_>, is_wanted: bool) -> usize {
    let usual = budget.memory_bytes() / ENTRY_ALLOWANCE;
    request.table.map_or(if is_wanted { usual } else { 0 }, |entries| entries.unwrap_or(usual))
}

impl Plan {
    /// Just what the request says.
    pub(super) fn named(budget: &Budget, request: Direct<'_>, method: Method) -> Self {
        let table = table_size(budget, request, false);
        Self { method, table, orders: request.order, deepens: request.deepen }
    }

    /// With all that helps `method` in this game.
    pub(super) fn best(
        budget: &Budget,
        request: Direct<'_>,
        game: &impl Game,
        method: Method,
    ) -> Self {
        let may_stop_short = game.has_heuristic() || request.depth.is_some();
        let deepens = request.deepen || (budget.limits().timeout.is_some() && may_stop_short);
        let revisits = game.may_transpose() || deepens || request.line || request.strategy;
        let orders = request.order || (game.has_heuristic() && method != Method::Exhaustive);
        Self { method, table: table_size(budget, request, revisits), orders, deepens }
    }

    pub(super) fn is_plain(&self, request: Direct<'_>) -> bool {
        self.table == 0 && request.helpers == 0
    }

    /// An `adaptive` search leaves its table out wherever that does not pay.
    pub(super) fn searcher<G: Game>(
        &self,
        request: Direct<'_>,
        game: &G,
        adaptive: bool,
    ) -> Result<SearcherOf<G>, ErrorIn<G::Arena>> {
        let options = Options::new(self.method)
            .table(self.table.div_ceil(request.helpers + 1))
            .thrifty(adaptive)
            .policy(request.policy)
            .ordering(self.orders);
        game.searcher(request.depth.map_or(options, |depth| options.depth(depth)))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extras = [
            (self.table > 0, "a table"),
            (self.orders, "move ordering"),
            (self.deepens, "iterative deepening"),
        ];
        let extras = extras.into_iter().filter(|&(is_on, _)| is_on).map(|(_, name)| name.into());
        let extras = series(extras, "and");
        let link = if extras.is_empty() { "" } else { ", with " };
        write!(f, "{}{link}{extras}", method_name(self.method))
    }
}

/// Runs `work` on as many threads as the request says.
pub fn shared<G: Game, T>(
    request: Direct<'_>,
    game: &G,
    searcher: &mut SearcherOf<G>,
    work: impl FnOnce(&mut SearcherOf<G>) -> T,
) -> T {
    searcher.in_parallel(game.root(), request.helpers + 1, game.helper(), |searcher| {
        let result = work(searcher);
        game.dismiss_helpers();
        result
    })
}
