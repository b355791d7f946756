//! Starting and ending a search on several threads.

use std::marker::PhantomData;
use std::sync::Arc;

use rayon::ThreadPoolBuilder;

use super::Searcher;
use super::splitting::Team;
use crate::board::{Board, PackedValue};
use crate::{Algebra, Arena, Options};

/// An arena whose values can be sent to another thread. Its positions never are.
pub trait Parallel: Arena {
    /// A value on its way. It may be the value itself.
    type Packed: Send + Sync + 'static;

    /// Makes a value ready to be sent.
    fn pack(value: &Self::Value) -> Self::Packed;

    /// The value that was packed.
    fn unpack(packed: &Self::Packed) -> Self::Value;
}

/// A thread that is ready to take part in a search, whose values are packed as `W`.
pub struct Helper<W> {
    board: Arc<Board>,
    options: Options,
    packed: PhantomData<W>,
}

impl<W> Helper<W> {
    /// Works until the search ends, on this thread's own copy of the game, its algebra and its root.
    /// Then gives the arena back.
    pub fn assist<A, G>(self, arena: A, algebra: G, root: A::Position) -> A
    where
        A: Parallel<Packed = W>,
        G: Algebra<A::Value, A::Error>,
    {
        let mut searcher = Searcher::new(arena, algebra, self.options);
        searcher.team = Some(team::<A>(&self.board, root));
        searcher.assist();
        self.board.add_stats(searcher.stats);
        searcher.arena
    }
}

fn team<A: Parallel>(board: &Arc<Board>, root: A::Position) -> Team<A> {
    let pack = |value: &A::Value| Arc::new(A::pack(value)) as PackedValue;
    let unpack =
        |packed: &PackedValue| A::unpack(packed.downcast_ref().expect("all threads pack alike"));
    Team::new(Arc::clone(board), root, pack, unpack)
}

/// Finishes the work when dropped, so that a panic does not leave the helpers waiting.
struct Shift<'b>(&'b Board);

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.finish();
    }
}

impl<A: Parallel, G: Algebra<A::Value, A::Error>> Searcher<A, G> {
    /// Runs `work`, within which each search of `root` is shared among `threads` threads, this one
    /// included. It finds the same value as one thread does, though it may read more leaves.
    ///
    /// Each of the others calls `start` once there is something to do, and is to answer with
    /// [`Helper::assist`]. So no arena or algebra need be [`Send`]. If the system grants no
    /// threads, this one works alone.
    ///
    /// ```
    /// # use lopper_search as search;
    /// # use std::convert::Infallible;
    /// use search::{Arena, Method, MinMax, Options, Parallel, Searcher, Turn};
    ///
    /// /// A binary tree, whose nodes are numbered from 1.
    /// struct Tree;
    /// # impl Arena for Tree {
    /// #     type Position = u32;
    /// #     type Move = u32;
    /// #     type Value = u32;
    /// #     type Error = Infallible;
    /// #     fn moves(&mut self, &at: &u32, moves: &mut Vec<u32>) -> Result<(), Infallible> {
    /// #         moves.extend([2 * at, 2 * at + 1].into_iter().filter(|_| at < 1 << 16));
    /// #         Ok(())
    /// #     }
    /// #     fn play(&mut self, _: &u32, &to: &u32) -> Result<u32, Infallible> { Ok(to) }
    /// #     fn turn(&mut self, at: &u32) -> Result<Turn, Infallible> {
    /// #         Ok(if at.ilog2() % 2 == 0 { Turn::P } else { Turn::O })
    /// #     }
    /// #     fn payoff(&mut self, at: &u32) -> Result<u32, Infallible> { Ok(at * 7919 % 1000) }
    /// # }
    ///
    /// impl Parallel for Tree {
    ///     type Packed = u32;
    ///
    ///     fn pack(value: &u32) -> u32 {
    ///         *value
    ///     }
    ///
    ///     fn unpack(packed: &u32) -> u32 {
    ///         *packed
    ///     }
    /// }
    ///
    /// let mut searcher = Searcher::new(Tree, MinMax, Options::new(Method::AlphaBeta));
    /// let alone = searcher.solve(&1);
    /// let start = |helper: search::Helper<u32>| {
    ///     helper.assist(Tree, MinMax, 1);
    /// };
    /// assert_eq!(searcher.in_parallel(&1, 4, start, |it| it.solve(&1)), alone);
    /// ```
    pub fn in_parallel<T>(
        &mut self,
        root: &A::Position,
        threads: usize,
        start: impl Fn(Helper<A::Packed>) + Sync,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let build = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
        let Some(pool) = (threads > 1).then(build).flatten() else { return work(self) };
        let (board, options) = (Arc::new(Board::default()), self.options);
        let outer = self.team.replace(team::<A>(&board, root.clone()));
        let result = pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| {
                if board.wait_for_work() {
                    start(Helper { board: Arc::clone(&board), options, packed: PhantomData });
                }
            });
            let _shift = Shift(&board);
            work(self)
        });
        self.team = outer;
        self.stats += board.stats();
        result
    }
}
