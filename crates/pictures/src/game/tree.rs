//! The game tree, as the steps reveal it.
//!
//! A node is *settled* once nothing of it or under it is left in the term. It then gets its bounds,
//! and if it lies below the levels that the picture has room for, all under it is forgotten but
//! its own best line.

use std::collections::VecDeque;
use std::fmt;
use std::ops::{Index, IndexMut};

use lopper_heap::Term;
use lopper_program::RuleId;

use super::algebra::{Algebra, Bounds, Operator};
use crate::text::grouped;

/// The nodes that a picture has room for.
pub const MAX_NODES: usize = 2000;
/// The nodes drawn of a tree that does not fit, few enough to take in, and as many again along
/// its best line.
const FOLDED_NODES: usize = 150;
pub const MAX_CHILDREN: usize = 1500;
pub const MAX_DEPTH: usize = 2000;
/// The nodes that are kept at one time.
pub const MAX_KEPT: usize = 500_000;

/// Why a game cannot be drawn, even folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    /// A position has too many moves.
    Wide,
    /// A line of play is too long.
    Deep,
    /// One term holds too much of the tree.
    Term,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, most, unit) = match self {
            Self::Wide => ("a position has", MAX_CHILDREN, "moves"),
            Self::Deep => ("a line of play has", MAX_DEPTH, "moves"),
            Self::Term => ("one term holds", MAX_KEPT, "nodes"),
        };
        write!(f, "{subject} more than {} {unit}", grouped(most as u64))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(usize);

pub const ROOT: NodeId = NodeId(0);

/// What became of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    /// The run did not come to it.
    #[default]
    Waiting,
    /// It was a value from the first.
    Given,
    /// The rule gave it a value.
    Evaluated(RuleId),
    Expanded,
    /// The rule removed it unread.
    Pruned(RuleId),
    /// It lies under a node that was pruned.
    Unseen,
}

#[derive(Default)]
pub struct Node {
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub depth: usize,
    pub position: Option<Term>,
    /// An expanded node without one has just become its only child.
    pub operator: Option<Operator>,
    pub fate: Fate,
    pub bounds: Bounds,
    /// The value that its subterm was reduced to.
    pub returned: Option<Term>,
    /// Whether a step from above has changed its subterm, as Will does.
    pub is_disturbed: bool,
    /// Whether its children may not be all that its value is made of.
    pub is_irregular: bool,
    /// Whether anything under it went unread.
    pub is_partial: bool,
    /// Whether its bounds rest on a value that the rules gave and the leaves do not prove.
    pub is_assumed: bool,
    pub is_best: bool,
    /// How many nodes are under it, forgotten ones included.
    pub descendants: u64,
    /// How many of those are not forgotten.
    kept: usize,
    /// Whether its children are drawn though they lie below the last level.
    is_open: bool,
    /// Its unsettled children, and one more while it is in the term.
    holds: usize,
}

#[derive(Default)]
pub struct Tally {
    pub pruned: u64,
    pub waiting: u64,
}

pub struct Tree<'p> {
    pub algebra: Algebra<'p>,
    pub tally: Tally,
    /// The deepest level that there is room for. It only falls.
    pub last_level: usize,
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    /// How many nodes each level has had, and how many those up to the last have.
    per_level: Vec<usize>,
    shown: usize,
}

impl Index<NodeId> for Tree<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl IndexMut<NodeId> for Tree<'_> {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0]
    }
}

impl<'p> Tree<'p> {
    pub fn new(algebra: Algebra<'p>) -> Self {
        Self {
            algebra,
            tally: Tally::default(),
            last_level: MAX_DEPTH,
            nodes: Vec::new(),
            free: Vec::new(),
            per_level: vec![0; MAX_DEPTH + 1],
            shown: 0,
        }
    }

    /// Adds a node that is in the term.
    pub fn add(
        &mut self,
        parent: Option<NodeId>,
        position: Option<Term>,
    ) -> Result<NodeId, TooLarge> {
        let depth = parent.map_or(0, |parent| self[parent].depth + 1);
        if depth > MAX_DEPTH {
            return Err(TooLarge::Deep);
        } else if parent.is_some_and(|parent| self[parent].children.len() >= MAX_CHILDREN) {
            return Err(TooLarge::Wide);
        } else if self.nodes.len() - self.free.len() >= MAX_KEPT {
            return Err(TooLarge::Term);
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            NodeId(self.nodes.len() - 1)
        });
        self[id] = Node { parent, depth, position, holds: 1, ..Node::default() };
        if let Some(parent) = parent {
            self[parent].children.push(id);
            self[parent].holds += 1;
        }
        if depth <= self.last_level {
            self.per_level[depth] += 1;
            self.shown += 1;
        }
        self.fit(MAX_NODES);
        Ok(id)
    }

    fn fit(&mut self, room: usize) {
        while self.shown > room && self.last_level > 1 {
            self.shown -= self.per_level[self.last_level];
            self.last_level -= 1;
        }
    }

    /// If the whole tree does not fit, leaves only its top in view and returns true.
    pub fn fold(&mut self) -> bool {
        let overflows = self[ROOT].descendants >= MAX_NODES as u64;
        if overflows {
            self.fit(FOLDED_NODES);
        }
        overflows
    }

    /// Notes that the subterm of a node is gone, and settles whatever waited for that.
    pub fn release(&mut self, id: NodeId) {
        let mut next = Some(id);
        while let Some(id) = next {
            self[id].holds -= 1;
            if self[id].holds > 0 {
                return;
            }
            self.settle(id);
            next = self[id].parent;
        }
    }

    fn settle(&mut self, id: NodeId) {
        match self[id].fate {
            Fate::Pruned(_) => self.tally.pruned += 1,
            Fate::Waiting => self.tally.waiting += 1,
            Fate::Given | Fate::Evaluated(_) | Fate::Expanded | Fate::Unseen => {}
        }
        let node = &self[id];
        let children = || node.children.iter().map(|&child| &self[child]);
        let below: Vec<&Bounds> = children().map(|child| &child.bounds).collect();
        let mut bounds = match (node.operator, &below[..]) {
            _ if node.is_irregular => Bounds::default(),
            (Some(operator), _) => self.algebra.combine(operator, &below),
            (None, &[only]) => only.clone(),
            (None, _) => Bounds::default(),
        };
        let is_unread = matches!(node.fate, Fate::Waiting | Fate::Pruned(_));
        let is_partial = is_unread || children().any(|child| child.is_partial);
        let mut is_assumed = node.is_assumed || children().any(|child| child.is_assumed);
        // If the rules are sound, a subterm reduced with no help from outside has kept its value.
        if let Some(value) = node.returned.as_ref().filter(|_| !node.is_disturbed) {
            if below.is_empty() {
                self.algebra.witness(value);
            }
            if bounds.exact().is_none() && self.algebra.admits(&bounds, value) {
                bounds = Bounds::exactly(Some(value.clone()));
                is_assumed |= is_partial || node.is_irregular;
            }
        }
        let descendants = children().map(|child| 1 + child.descendants).sum();
        let node = &mut self.nodes[id.0];
        (node.bounds, node.descendants) = (bounds, descendants);
        (node.is_partial, node.is_assumed) = (is_partial, is_assumed);
        let is_below = node.depth >= self.last_level;
        let best = if is_below { self.best_children(id) } else { Vec::new() };
        for child in self[id].children.clone() {
            if is_below && !best.contains(&child) {
                self.forget_under(child);
            }
            self[id].kept += 1 + self[child].kept;
        }
        if is_below && (best.is_empty() || self[id].kept > FOLDED_NODES) {
            self.forget_under(id);
        }
    }

    fn forget_under(&mut self, id: NodeId) {
        self[id].kept = 0;
        let mut forgotten = std::mem::take(&mut self[id].children);
        while let Some(id) = forgotten.pop() {
            forgotten.extend(std::mem::take(&mut self[id]).children);
            self.free.push(id);
        }
    }

    /// The children that the picture has room for.
    pub fn shown_children(&self, id: NodeId) -> &[NodeId] {
        if self[id].depth < self.last_level || self[id].is_open { &self[id].children } else { &[] }
    }

    /// The nodes that the picture has room for, in pre-order.
    pub fn shown(&self) -> Vec<NodeId> {
        let (mut order, mut pending) = (Vec::new(), vec![ROOT]);
        while let Some(id) = pending.pop() {
            order.push(id);
            pending.extend(self.shown_children(id).iter().rev());
        }
        order
    }

    /// Adds what lies under the pruned nodes, if there is room for all of it.
    pub fn unfold_pruned(&mut self) -> Option<()> {
        let is_pruned = |&id: &NodeId| matches!(self[id].fate, Fate::Pruned(_));
        let pruned: Vec<NodeId> = self.shown().into_iter().filter(is_pruned).collect();
        // Breadth first: each position, and how many of the later ones are its successors.
        let mut positions: Vec<Term> =
            pruned.iter().map(|&id| self[id].position.clone()).collect::<Option<_>>()?;
        let mut counts = Vec::new();
        while let Some(position) = positions.get(counts.len()) {
            let room = MAX_NODES - self.shown - (positions.len() - pruned.len());
            let successors = self.algebra.successors(position, room.min(MAX_CHILDREN))?;
            counts.push(successors.len());
            positions.extend(successors);
        }
        let mut ids = pruned;
        for (index, (position, count)) in positions.iter().zip(counts).enumerate() {
            let id = ids[index];
            if count == 0 {
                let payoff = self.algebra.payoff(position);
                payoff.iter().for_each(|payoff| self.algebra.witness(payoff));
                self[id].bounds = Bounds::exactly(payoff);
            } else {
                self[id].operator = self.algebra.turn(position);
            }
            for _ in 0..count {
                let child = self.add(Some(id), Some(positions[ids.len()].clone())).ok()?;
                self[child].fate = Fate::Unseen;
                ids.push(child);
            }
        }
        Some(())
    }

    /// Forgets the bounds that rest on the algebra's laws.
    pub fn distrust_bounds(&mut self) {
        for id in self.shown() {
            if self[id].is_partial && !matches!(self[id].fate, Fate::Pruned(_)) {
                self[id].bounds = Bounds::default();
            }
        }
    }

    /// The children that attain the value of a node, as far as the leaves read prove it.
    fn best_children(&self, id: NodeId) -> Vec<NodeId> {
        let (node, laws) = (&self[id], self.algebra.laws());
        let value = node.bounds.exact().filter(|_| laws.plus_chooses && !node.is_irregular);
        let Some(value) = value else { return Vec::new() };
        let is_read = |&child: &NodeId| !matches!(self[child].fate, Fate::Pruned(_));
        let children = || node.children.iter().copied().filter(is_read);
        let first = |side: fn(&Bounds) -> Option<&Term>| {
            children().find(|&child| side(&self[child].bounds) == Some(value)).map(|it| vec![it])
        };
        let all = || {
            let are_exact = children().all(|child| self[child].bounds.exact().is_some());
            are_exact.then(|| children().collect())
        };
        // No term of a sum is under its value, so one that is at most that value attains it.
        let best = match node.operator {
            Some(Operator::Sum) => first(|it| it.upper.as_ref()),
            Some(Operator::Prod) if laws.times_chooses => {
                first(|it| it.lower.as_ref()).or_else(all)
            }
            Some(Operator::Prod) | None => all(),
            Some(Operator::Other(_)) => None,
        };
        best.unwrap_or_default()
    }

    /// Marks the best line from the root, and brings it into view while there is room.
    pub fn mark_best(&mut self) {
        let (mut pending, mut room) = (VecDeque::from([ROOT]), FOLDED_NODES);
        while let Some(id) = pending.pop_front() {
            let best = self.best_children(id);
            if !best.is_empty() && self[id].depth >= self.last_level {
                let Some(left) = room.checked_sub(self[id].children.len()) else { continue };
                (room, self[id].is_open) = (left, true);
            }
            for child in best {
                (self[id].is_best, self[child].is_best) = (true, true);
                if self[child].bounds.exact().is_none() {
                    self[child].bounds = self[id].bounds.clone();
                    self[child].is_assumed |= self[id].is_assumed;
                }
                pending.push_back(child);
            }
        }
    }
}
