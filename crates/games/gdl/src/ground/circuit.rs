//! Boolean circuits of AND gates and inverted wires, simplified and shared as they are built.
//!
//! A role makes exactly one move. So any function of that move alone is a set of moves, and takes
//! no gate: this is what shrinks a frame rule from one instance for each move to a single input.

use std::cmp::Reverse;
use std::ops::{Not, Range};

use indexmap::IndexSet;
use lopper_play::Role;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// The most inputs of a narrow gate, of which 64 are evaluated at once.
pub(super) const NARROW: usize = 4;
/// The most inputs of any gate.
const WIDE: usize = 64 * NARROW;
/// A condition is factored out of this many conjunctions, or out of half of them.
const WORTH_FACTORING: usize = 8;

/// A node, perhaps inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Wire(u32);

impl Wire {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub(super) type Wires = SmallVec<[Wire; NARROW]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A bit of the state.
    Fluent(usize),
    /// Whether a role makes one of these moves. They are in order, and at most half of all.
    Moves(Role, Box<[u32]>),
    And(Wires),
    /// An atom that depends on itself. It follows the wire at this place in [`Circuit::feedback`].
    Feedback(usize),
}

/// Each node comes after its inputs, but for the wires that feed back.
#[derive(Debug)]
pub(super) struct Circuit {
    pub nodes: IndexSet<Node, FxBuildHasher>,
    pub feedback: Vec<Wire>,
    /// The nodes of each recursive definition, whose least fixed point is meant.
    pub cycles: Vec<Range<usize>>,
    pub fluent_count: usize,
    /// By role.
    pub move_counts: Vec<usize>,
}

impl Circuit {
    pub fn new(fluent_count: usize, move_counts: Vec<usize>) -> Self {
        let nodes = IndexSet::from_iter([Node::And(Wires::new())]);
        Self { nodes, feedback: Vec::new(), cycles: Vec::new(), fluent_count, move_counts }
    }

    pub fn inputs(&self, node: usize) -> &[Wire] {
        match &self.nodes[node] {
            Node::And(inputs) => inputs,
            Node::Feedback(place) => std::slice::from_ref(&self.feedback[*place]),
            Node::Fluent(_) | Node::Moves(..) => &[],
        }
    }

    pub fn add(&mut self, node: Node) -> Wire {
        Wire(2 * self.nodes.insert_full(node).0 as u32)
    }

    /// Whether `role` makes one of `moves`, which are in order.
    pub fn moves(&mut self, role: Role, moves: Vec<u32>) -> Wire {
        let count = self.move_counts[role.0];
        match moves.len() {
            0 => Wire::FALSE,
            size if 2 * size <= count => self.add(Node::Moves(role, moves.into())),
            _ => {
                let mut members = moves.into_iter().peekable();
                let others = (0..count as u32).filter(|it| members.next_if_eq(it).is_none());
                !self.moves(role, others.collect())
            }
        }
    }

    pub fn and(&mut self, mut inputs: Wires) -> Wire {
        if !tidy(&mut inputs) {
            return Wire::FALSE;
        }
        self.merge_moves(&mut inputs);
        self.absorb_gates(&mut inputs);
        if tidy(&mut inputs) { self.gate(inputs) } else { Wire::FALSE }
    }

    /// The disjunction of conjunctions, with the conditions that many of them share factored out.
    pub fn or(&mut self, mut conjunctions: Vec<Wires>) -> Wire {
        conjunctions.retain_mut(tidy);
        if conjunctions.iter().any(Wires::is_empty) {
            return Wire::TRUE;
        }
        let total = conjunctions.len();
        let mut refusals = Wires::new();
        for (shared, mut group) in by_commonest_wire(conjunctions) {
            if group.len() > 1 && group.len() >= WORTH_FACTORING.min(total.div_ceil(2)) {
                group.iter_mut().for_each(|inputs| inputs.retain(|wire| *wire != shared));
                let rest = lopper_limits::deep(|| self.or(group));
                refusals.push(!self.and(Wires::from_slice(&[shared, rest])));
            } else {
                refusals.extend(group.into_iter().map(|inputs| !self.and(inputs)));
            }
        }
        !self.and(refusals)
    }

    /// Replaces the conditions on each role's move with one.
    fn merge_moves(&mut self, inputs: &mut Wires) {
        for role in (0..self.move_counts.len()).map(Role) {
            let set = |wire: Wire| match &self.nodes[wire.node()] {
                Node::Moves(mover, moves) if *mover == role => Some(moves),
                _ => None,
            };
            if inputs.iter().filter_map(|&wire| set(wire)).count() < 2 {
                continue;
            }
            let (mut allowed, mut barred) = (None::<Vec<u32>>, Vec::new());
            for (wire, moves) in inputs.iter().filter_map(|&wire| Some((wire, set(wire)?))) {
                match &mut allowed {
                    _ if wire.is_inverted() => barred.extend_from_slice(moves),
                    Some(allowed) => allowed.retain(|it| moves.binary_search(it).is_ok()),
                    None => allowed = Some(moves.to_vec()),
                }
            }
            inputs.retain(|wire| set(*wire).is_none());
            barred.sort_unstable();
            barred.dedup();
            inputs.push(match allowed {
                None => !self.moves(role, barred),
                Some(mut allowed) => {
                    allowed.retain(|it| barred.binary_search(it).is_err());
                    self.moves(role, allowed)
                }
            });
        }
    }

    /// Takes the inputs of other gates in place of their outputs, while the gate stays narrow.
    fn absorb_gates(&self, inputs: &mut Wires) {
        let mut place = 0;
        while let Some(&wire) = inputs.get(place) {
            match &self.nodes[wire.node()] {
                Node::And(inner)
                    if !wire.is_inverted() && inputs.len() + inner.len() <= NARROW + 1 =>
                {
                    inputs.swap_remove(place);
                    inputs.extend_from_slice(inner);
                }
                _ => place += 1,
            }
        }
    }

    /// A gate, or a tree of them where one would be too wide, or only a little more than narrow.
    fn gate(&mut self, mut inputs: Wires) -> Wire {
        match inputs.len() {
            1 => return inputs[0],
            size if size > WIDE => {
                let parts = inputs.chunks(WIDE).map(|part| self.gate(part.into())).collect();
                return self.gate(parts);
            }
            size if size > NARROW && size < 2 * NARROW => {
                let first = self.gate(inputs.drain(..NARROW).collect());
                inputs.push(first);
            }
            _ => {}
        }
        self.add(Node::And(inputs))
    }
}

/// Sorts a conjunction, and drops what says nothing. Returns whether it can hold.
fn tidy(inputs: &mut Wires) -> bool {
    inputs.sort_unstable();
    inputs.dedup();
    inputs.retain(|wire| *wire != Wire::TRUE);
    inputs.first() != Some(&Wire::FALSE) && inputs.windows(2).all(|pair| pair[0] != !pair[1])
}

/// Groups conjunctions, each under that one of its wires which most of them have.
fn by_commonest_wire(conjunctions: Vec<Wires>) -> Vec<(Wire, Vec<Wires>)> {
    let mut counts = FxHashMap::<Wire, u32>::default();
    conjunctions.iter().flatten().for_each(|&wire| *counts.entry(wire).or_default() += 1);
    let commonest = |inputs: &Wires| {
        inputs.iter().copied().min_by_key(|wire| Reverse(counts[wire])).unwrap_or(Wire::TRUE)
    };
    let mut keyed: Vec<(Wire, Wires)> =
        conjunctions.into_iter().map(|it| (commonest(&it), it)).collect();
    keyed.sort_by_key(|(wire, _)| *wire);
    let mut groups = Vec::<(Wire, Vec<Wires>)>::new();
    for (wire, inputs) in keyed {
        match groups.last_mut() {
            Some((last, group)) if *last == wire => group.push(inputs),
            _ => groups.push((wire, vec![inputs])),
        }
    }
    groups
}
