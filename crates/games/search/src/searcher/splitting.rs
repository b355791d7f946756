//! Sharing the moves of a node among threads.
//!
//! As in "Young Brothers Wait", a node's first move is searched before its others are offered.
//! Those are then searched out of turn, under the window of the moment. But the thread that owns
//! the node folds their results strictly in order, and takes each only if it will do under the
//! window that it would have had in its turn. So nothing need commute, and an error counts only
//! once its move's turn has come.

use std::sync::Arc;

use super::ordering::Order;
use super::{Searcher, Visit};
use crate::board::{Board, Claim, PackedValue, Report, Split, Task};
use crate::outcome::Halt;
use crate::pruning::{Node, Pruner, Rule};
use crate::window::{Found, Window};
use crate::{Algebra, Arena, Turn};

/// Nodes this deep are not split, since a helper has to replay the way to them.
const DEEPEST_SPLIT: usize = 1 << 10;

/// One thread's part in a parallel search.
pub(super) struct Team<A: Arena> {
    board: Arc<Board>,
    root: A::Position,
    pack: fn(&A::Value) -> PackedValue,
    unpack: fn(&PackedValue) -> A::Value,
    /// The nearest split above the position being visited.
    within: Option<Arc<Split>>,
    /// The nodes that this thread has split, the outermost first.
    owned: Vec<Owned<A::Value>>,
}

impl<A: Arena> Team<A> {
    pub fn new(
        board: Arc<Board>,
        root: A::Position,
        pack: fn(&A::Value) -> PackedValue,
        unpack: fn(&PackedValue) -> A::Value,
    ) -> Self {
        Self { board, root, pack, unpack, within: None, owned: Vec::new() }
    }

    /// The room for the route of a search from `position`.
    pub fn route_length(&self, position: &A::Position) -> usize {
        if *position == self.root { DEEPEST_SPLIT } else { 0 }
    }
}

/// It has bounds whether or not they are kept, so that nodes of both kinds go on one list.
type SplitNode<V> = Node<V, Window<V>>;

/// A split node, as its owner knows it.
struct Owned<V> {
    split: Arc<Split>,
    turn: Turn,
    node: SplitNode<V>,
    /// The rank of the move whose turn it is.
    next: usize,
    /// By rank.
    results: Vec<Status<V>>,
    /// The rank of the last move that changed the node's result.
    best: Option<usize>,
}

enum Status<V> {
    Awaited,
    Found(Report<V>),
    Failed,
}

impl<A: Arena, G: Algebra<A::Value, A::Error>> Searcher<A, G> {
    fn team(&mut self) -> &mut Team<A> {
        self.team.as_mut().expect("only a team has a route")
    }

    /// Searches the moves of a node from rank `done` on, with help. Returns the node, and the
    /// rank from which the caller is to go on alone, having first looked for a cut.
    #[cold]
    #[inline(never)]
    pub(super) fn split(
        &mut self,
        (position, moves): (&A::Position, &[A::Move]),
        (turn, node): (Turn, SplitNode<A::Value>),
        order: &mut impl Order,
        (ply, done): (usize, usize),
    ) -> Visit<A, (SplitNode<A::Value>, usize)> {
        let tasks = (done..moves.len()).map(|rank| Task { rank, index: order.index(rank) });
        let (route, horizon) = (self.route[..ply].to_vec(), self.horizon);
        let window = self.pruner.window_out_of_turn(turn, &node);
        let team = self.team();
        let (parent, window) = (team.within.clone(), window.map(team.pack));
        let split = Arc::new(Split::new(route, horizon, parent, window, tasks.collect()));
        team.owned.push(Owned {
            split: Arc::clone(&split),
            turn,
            node,
            next: done,
            results: moves.iter().map(|_| Status::Awaited).collect(),
            best: None,
        });
        team.within = Some(Arc::clone(&split));
        team.board.post(&split);

        let outcome = self.oversee(&split, position, moves);

        let team = self.team();
        team.board.withdraw(&split);
        team.within.clone_from(&split.parent);
        let owned = team.owned.pop().expect("it was pushed above");
        outcome?;
        self.route[ply] = order.index(done);
        owned.best.into_iter().for_each(|rank| order.prefer(rank));
        Ok((owned.node, owned.next))
    }

    /// Works for a split of this thread's until it is closed.
    fn oversee(
        &mut self,
        split: &Split,
        position: &A::Position,
        moves: &[A::Move],
    ) -> Visit<A, ()> {
        let board = Arc::clone(&self.team().board);
        while let Some(epoch) = board.epoch() {
            self.arena.poll()?;
            self.gather();
            if split.parent.as_ref().is_some_and(|parent| parent.is_needless()) {
                break;
            } else if split.is_closed() {
                return Ok(());
            } else if let Some(task) = split.take_task() {
                self.search_own(task, position, &moves[task.index])?;
            } else if let Some(claim) = board.claim(Some(split)) {
                self.help(claim);
            } else {
                board.wait(epoch);
            }
        }
        Err(Halt(None))
    }

    /// Searches a move of the innermost split that this thread owns.
    fn search_own(&mut self, task: Task, position: &A::Position, step: &A::Move) -> Visit<A, ()> {
        let owned = self.team.as_ref().and_then(|team| team.owned.last()).expect("it has a split");
        let (ply, is_in_turn) = (owned.split.route.len(), task.rank == owned.next);
        let window = match is_in_turn {
            true => owned.node.window.clone(),
            false => self.pruner.window_out_of_turn(owned.turn, &owned.node),
        };
        self.route[ply] = task.index;
        let child = self.arena.play(position, step).map_err(Halt::from);
        let status = match child.and_then(|child| self.report(&child, window, ply + 1)) {
            Ok(report) => Status::Found(report),
            Err(halt) if is_in_turn => return Err(halt),
            Err(_) => Status::Failed,
        };
        self.team().owned.last_mut().expect("it has a split").results[task.rank] = status;
        Ok(())
    }

    /// A helper's whole life.
    pub(super) fn assist(&mut self) {
        self.route.resize(DEEPEST_SPLIT, 0);
        let board = Arc::clone(&self.team().board);
        while let Some(epoch) = board.epoch() {
            match board.claim(None) {
                Some(claim) => self.help(claim),
                None => board.wait(epoch),
            }
        }
    }

    /// Searches a move of another thread's. If that fails, its owner will see for itself why.
    fn help(&mut self, mut claim: Claim) {
        let team = self.team();
        let (root, pack) = (team.root.clone(), team.pack);
        let window = claim.window.map(team.unpack);
        let outer = team.within.replace(Arc::clone(&claim.split));
        let ply = claim.split.route.len();
        self.route[..ply].copy_from_slice(&claim.split.route);
        self.route[ply] = claim.task.index;
        self.set_horizon(claim.split.horizon);
        let report = self.replay(root, ply + 1).and_then(|it| self.report(&it, window, ply + 1));
        claim.report = report.ok().map(|report| report.map(pack));
        self.team().within = outer;
    }

    /// The position after the first moves of the route.
    fn replay(&mut self, mut position: A::Position, plies: usize) -> Visit<A, A::Position> {
        let mut moves = Vec::new();
        for &index in &self.route[..plies] {
            self.arena.moves(&position, &mut moves)?;
            position = self.arena.play(&position, &moves[index])?;
            moves.clear();
        }
        Ok(position)
    }

    /// Folds what has come in, and halts if the position being visited is no longer wanted.
    pub(super) fn keep_in_touch(&mut self) -> Visit<A, ()> {
        self.gather();
        match &self.team().within {
            Some(split) if split.is_needless() => Err(Halt(None)),
            _ => Ok(()),
        }
    }

    /// Folds the results whose turn has come into the nodes that this thread owns. Closes those
    /// that are cut or complete, and those that it must go on with alone.
    fn gather(&mut self) {
        let Self { team: Some(team), pruner, guesses, .. } = self else { return };
        for owned in team.owned.iter_mut().filter(|owned| !owned.split.is_closed()) {
            for (rank, report) in owned.split.take_reports() {
                owned.results[rank] =
                    report.map_or(Status::Failed, |report| Status::Found(report.map(team.unpack)));
            }
            let first = owned.next;
            match owned.advance(pruner, guesses) {
                Ok(true) if owned.next == first => {}
                Ok(true) => owned
                    .split
                    .narrow(pruner.window_out_of_turn(owned.turn, &owned.node).map(team.pack)),
                // An error of the algebra comes up again, at its own node.
                Ok(false) | Err(_) => owned.split.close(),
            }
        }
    }
}

impl<V: Clone + PartialEq> Owned<V> {
    /// Folds the results whose turn has come, and says whether more are awaited.
    fn advance<E>(
        &mut self,
        pruner: &mut Pruner<V, impl Algebra<V, E>>,
        guesses: &mut u64,
    ) -> Result<bool, E> {
        let (turn, rule) = (self.turn, Rule(pruner.method, self.turn));
        while let Some(status) = self.results.get_mut(self.next) {
            let report = match std::mem::replace(status, Status::Awaited) {
                Status::Awaited => return Ok(true),
                Status::Found(report) if pruner.accepts(turn, &self.node, &report.window)? => {
                    report
                }
                _ => break,
            };
            *guesses += u64::from(report.is_estimate);
            let mut node = self.node.converted();
            pruner.absorb(
                rule,
                &mut node,
                Found { value: report.value, bounds: report.bounds },
                false,
            )?;
            if node.result(turn) != self.node.result(turn) {
                self.best = Some(self.next);
            }
            (self.node, self.next) = (node, self.next + 1);
            if self.next < self.results.len()
                && pruner.cuts(rule, &self.node, self.split.route.len())?
            {
                break;
            }
        }
        Ok(false)
    }
}
