//! The depth-first walk that all methods share.

mod caching;
mod choices;
mod deepening;
mod ordering;
mod parallel;
mod splitting;

use hashbrown::HashTable;
use lopper_limits::deep;

pub use self::choices::{Choice, ChoiceIn};
use self::ordering::Order;
pub use self::parallel::{Helper, Parallel};
use self::splitting::Team;
use crate::board::Report;
use crate::outcome::Halt;
use crate::pruning::{Node, Pruner};
use crate::table::Table;
use crate::window::{Bounds, Found, Window};
use crate::{Algebra, Arena, Error, ErrorIn, Method, Options, Solution, Stats, Turn};

/// The arena is polled once in this many positions.
const POLL_PERIOD: u64 = 1 << 10;
/// Above this ply a search without a table neither checks its stack nor looks for cycles. A cycle
/// that it would loop on goes on below.
const SHALLOW: usize = 64;

type Visit<A, T> = Result<T, Halt<<A as Arena>::Position, <A as Arena>::Error>>;

/// Searches one game. Its table and its counts last from one search to the next.
pub struct Searcher<A: Arena, G> {
    arena: A,
    pruner: Pruner<A::Value, G>,
    options: Options,
    table: Option<Table<A::Position, A::Value>>,
    stats: Stats,
    /// The ply of the depth limit, or `usize::MAX`.
    horizon: usize,
    /// From this ply on, a visit has more to do than to fold.
    careful_from: usize,
    /// Grows whenever a result rests on the heuristic.
    guesses: u64,
    /// The positions above the one being visited, from `careful_from` on, with their hashes.
    path: HashTable<(u64, A::Position)>,
    /// The list that the arena fills next, and more of them.
    moves: Vec<A::Move>,
    spare_lists: Vec<Vec<A::Move>>,
    team: Option<Team<A>>,
    /// By ply: the place of the move being searched. Empty unless other threads may help.
    route: Vec<usize>,
}

impl<A: Arena, G: Algebra<A::Value, A::Error>> Searcher<A, G> {
    /// A searcher for the game of `arena`, valued in `algebra`.
    pub fn new(arena: A, algebra: G, options: Options) -> Self {
        Self {
            arena,
            pruner: Pruner::new(algebra, &options),
            options,
            table: (options.table > 0).then(|| Table::new(options.table)),
            stats: Stats::default(),
            horizon: usize::MAX,
            careful_from: 0,
            guesses: 0,
            path: HashTable::new(),
            moves: Vec::new(),
            spare_lists: Vec::new(),
            team: None,
            route: Vec::new(),
        }
    }

    /// The arena.
    pub fn arena(&self) -> &A {
        &self.arena
    }

    /// The arena, to ask it something. Its game must stay the same.
    pub fn arena_mut(&mut self) -> &mut A {
        &mut self.arena
    }

    /// The work done so far, that of searches which failed included.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The value of a position.
    pub fn solve(&mut self, position: &A::Position) -> Result<Solution<A::Value>, ErrorIn<A>> {
        self.solve_within(position, self.options.depth)
    }

    fn solve_within(
        &mut self,
        position: &A::Position,
        depth: Option<usize>,
    ) -> Result<Solution<A::Value>, ErrorIn<A>> {
        self.set_horizon(depth.unwrap_or(usize::MAX));
        self.pruner.reset();
        self.route.resize(self.team.as_ref().map_or(0, |team| team.route_length(position)), 0);
        let report = self.report(position, self.pruner.full.clone(), 0);
        let report = report.map_err(|halt| *halt.0.expect("nobody cancels the root"))?;
        Ok(Solution { value: report.value, horizon: depth.filter(|_| report.is_estimate) })
    }

    /// Visits a position, from outside the walk.
    fn report(
        &mut self,
        position: &A::Position,
        window: Window<A::Value>,
        ply: usize,
    ) -> Visit<A, Report<A::Value>> {
        let guesses = self.guesses;
        self.moves.clear();
        let (value, bounds) = deep(|| match self.keeps_bounds() {
            true => self.visit(position, &window, ply).map(|it| (it.value, it.bounds)),
            false => self.visit::<()>(position, &window, ply).map(|it| (it.value, Window::OPEN)),
        })?;
        Ok(Report { value, window, bounds, is_estimate: self.guesses != guesses })
    }

    fn set_horizon(&mut self, horizon: usize) {
        let is_plain = self.table.is_none() && !self.options.ordering;
        self.horizon = horizon;
        self.careful_from = if is_plain { horizon.min(SHALLOW) } else { 0 };
    }

    fn keeps_bounds(&self) -> bool {
        let is_ordered = self.pruner.algebra.commutes(Turn::P) || self.pruner.is_lattice();
        self.table.is_some() && self.pruner.method != Method::Exhaustive && is_ordered
    }

    #[inline(always)]
    fn visit<B: Bounds<A::Value>>(
        &mut self,
        position: &A::Position,
        window: &Window<A::Value>,
        ply: usize,
    ) -> Visit<A, Found<A::Value, B>> {
        self.stats.positions += 1;
        if self.stats.positions.is_multiple_of(POLL_PERIOD) {
            self.poll()?;
        }
        if ply >= self.careful_from {
            return self.visit_carefully(position, window, ply);
        }
        match self.leaf(position)? {
            Some(payoff) => Ok(Found::exact(payoff)),
            None => self.expand(position, window, ply, &mut ()),
        }
    }

    #[cold]
    fn poll(&mut self) -> Visit<A, ()> {
        self.arena.poll()?;
        if self.team.is_some() { self.keep_in_touch() } else { Ok(()) }
    }

    /// The payoff of a leaf. The moves of any other position are left in `self.moves`.
    #[inline(always)]
    fn leaf(&mut self, position: &A::Position) -> Visit<A, Option<A::Value>> {
        self.arena.moves(position, &mut self.moves)?;
        if !self.moves.is_empty() {
            return Ok(None);
        }
        self.stats.leaves += 1;
        Ok(Some(self.arena.payoff(position)?))
    }

    /// Folds the results of the moves that [`Self::leaf`] has just found.
    #[inline(never)]
    fn expand<B: Bounds<A::Value>>(
        &mut self,
        position: &A::Position,
        window: &Window<A::Value>,
        ply: usize,
        order: &mut impl Order,
    ) -> Visit<A, Found<A::Value, B>> {
        let spare = self.spare_lists.pop().unwrap_or_default();
        let mut moves = std::mem::replace(&mut self.moves, spare);
        let mut node = Node::new(self.arena.turn(position)?, window);
        order.arrange(self, position, &moves, node.turn, ply)?;
        let (mut done, start) = (0, self.stats.positions);
        while done < moves.len() {
            if done > 0 && self.pruner.cuts(&node, ply)? {
                self.pruner.widen(&mut node);
                break;
            }
            let index = order.index(done);
            if let Some(step) = self.route.get_mut(ply) {
                *step = index;
                if self.stats.positions - start > self.options.grain && done + 1 < moves.len() {
                    let reached = self.split((position, &moves), &mut node, order, (ply, done))?;
                    if std::mem::replace(&mut done, reached) < reached {
                        continue;
                    }
                    self.route[ply] = index;
                }
            }
            let child = self.arena.play(position, &moves[index])?;
            let found = self.visit(&child, &node.window, ply + 1)?;
            order.absorb(&self.pruner, &mut node, found, done)?;
            done += 1;
        }
        moves.clear();
        self.spare_lists.push(moves);
        Ok(node.finish())
    }

    /// Runs `work` with `position` on the path, unless it is there already.
    fn on_path<T>(
        &mut self,
        hash: u64,
        position: &A::Position,
        work: impl FnOnce(&mut Self) -> Visit<A, T>,
    ) -> Visit<A, T> {
        // A depth limit ends every line.
        if self.horizon != usize::MAX {
            return deep(|| work(self));
        }
        let same = |held: &(u64, A::Position)| held.0 == hash && held.1 == *position;
        if self.path.find(hash, same).is_some() {
            return Err(Halt(Some(Box::new(Error::Cycle(position.clone())))));
        }
        self.path.insert_unique(hash, (hash, position.clone()), |held| held.0);
        let result = deep(|| work(self));
        if let Ok(held) = self.path.find_entry(hash, same) {
            held.remove();
        }
        result
    }
}
