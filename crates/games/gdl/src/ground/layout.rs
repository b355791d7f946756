//! Lays out, as a network, the part of a circuit that some outputs depend on.

use lopper_limits::Limit;
use lopper_play::Move;

use super::circuit::{Circuit, NARROW, Node, Wire};
use super::network::{Cycle, Edge, Group, Network};
use crate::meter::Meter;

/// Where a gate stands in the order of evaluation. Narrow gates of one rank can share a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Above that of every input, where a whole cycle counts as one gate.
    level: u32,
    /// The first node of the cycle that it lies in.
    cycle: Option<u32>,
    /// Its level within that cycle.
    depth: u32,
    is_wide: bool,
}

const FEEDBACK_DEPTH: u32 = u32::MAX;

/// A network whose output `i` is bit `i % 64` of word `i / 64`. It starts in the empty state, with
/// each role making its first move.
pub(super) fn lay_out(
    circuit: &Circuit,
    outputs: &[Wire],
    meter: &mut Meter,
) -> Result<Network, Limit> {
    let mut layout = Layout::new(circuit);
    let outputs: Vec<_> = outputs.iter().map(|wire| output_gate(circuit, wire)).collect();
    let needed = needed(circuit, outputs.iter().flat_map(|(inputs, _)| *inputs));
    let ranks = ranks(circuit, &needed);
    let is_gate = |&node: &usize| matches!(circuit.nodes[node], Node::And(_) | Node::Feedback(_));
    let mut gates: Vec<usize> =
        (0..needed.len()).filter(|&it| needed[it]).filter(is_gate).collect();
    gates.sort_by_key(|&node| ranks[node]);
    for peers in gates.chunk_by(|&a, &b| ranks[a] == ranks[b]) {
        let rank = ranks[peers[0]];
        peers.chunks(if rank.is_wide { 1 } else { 64 }).for_each(|it| layout.add_group(it, rank));
    }
    layout.add_outputs(&outputs);
    layout.finish(meter)
}

/// The inputs of the gate that gives an output, and whether it is inverted. A narrow gate is
/// copied, so that it need not pass its changes on one by one.
fn output_gate<'c>(circuit: &'c Circuit, wire: &'c Wire) -> (&'c [Wire], bool) {
    match &circuit.nodes[wire.node()] {
        Node::And(inputs) if inputs.len() <= NARROW => (inputs, wire.is_inverted()),
        _ => (std::slice::from_ref(wire), false),
    }
}

fn needed<'c>(circuit: &Circuit, roots: impl Iterator<Item = &'c Wire>) -> Vec<bool> {
    let (mut needed, mut pending) =
        (vec![false; circuit.nodes.len()], Vec::from_iter(roots.copied()));
    while let Some(wire) = pending.pop() {
        if !std::mem::replace(&mut needed[wire.node()], true) {
            pending.extend_from_slice(circuit.inputs(wire.node()));
        }
    }
    needed
}

fn ranks(circuit: &Circuit, needed: &[bool]) -> Vec<Rank> {
    let mut ranks = vec![Rank::default(); needed.len()];
    let (mut cycles, mut next) = (circuit.cycles.iter().peekable(), 0);
    while next < needed.len() {
        let cycle = cycles.next_if(|cycle| cycle.start == next);
        let block = cycle.cloned().unwrap_or(next..next + 1);
        next = block.end;
        let inputs = |node| circuit.inputs(node).iter().map(|wire| wire.node());
        let members = block.clone().filter(|&node| needed[node]);
        let outside = members.clone().flat_map(inputs).filter(|input| !block.contains(input));
        let level = outside.map(|input| ranks[input].level + 1).max().unwrap_or(0);
        let feeds_back = |node: usize| matches!(circuit.nodes[node], Node::Feedback(_));
        for node in members {
            let inner = inputs(node).filter(|&input| block.contains(&input) && !feeds_back(input));
            let depth = match feeds_back(node) {
                true => FEEDBACK_DEPTH,
                false => inner.map(|input| ranks[input].depth + 1).max().unwrap_or(0),
            };
            let (cycle, is_wide) = (cycle.map(|it| it.start as u32), inputs(node).len() > NARROW);
            ranks[node] = Rank { level, cycle, depth, is_wide };
        }
    }
    ranks
}

struct Layout<'c> {
    circuit: &'c Circuit,
    network: Network,
    /// The signal of each gate.
    signals: Vec<usize>,
    signal_count: usize,
    /// Each bit that is fed, with the node that feeds it.
    feeds: Vec<(usize, Edge)>,
    last_cycle: Option<u32>,
}

impl<'c> Layout<'c> {
    fn new(circuit: &'c Circuit) -> Self {
        let mut network = Network {
            state: vec![0; circuit.fluent_count.div_ceil(64)],
            joint: vec![Move(0); circuit.move_counts.len()],
            ..Network::default()
        };
        let mut signal_count = circuit.fluent_count;
        for count in &circuit.move_counts {
            network.first_moves.push(signal_count);
            signal_count += count.max(&1);
        }
        let signals = vec![0; circuit.nodes.len()];
        Self { circuit, network, signals, signal_count, feeds: Vec::new(), last_cycle: None }
    }

    fn add_group(&mut self, gates: &[usize], Rank { cycle, depth, is_wide, .. }: Rank) {
        let (group, signal) = (self.network.groups.len(), self.signal_count as u32);
        self.network.groups.push(Group { value: 0, signal, is_wide, in_cycle: cycle.is_some() });
        if cycle.is_some() && std::mem::replace(&mut self.last_cycle, cycle) != cycle {
            self.network.cycles.push(Cycle { groups: group..group, first_feedback: group });
        }
        if let Some(last) = self.network.cycles.last_mut().filter(|_| cycle.is_some()) {
            last.groups.end += 1;
            last.first_feedback += usize::from(depth != FEEDBACK_DEPTH);
        }
        for &gate in gates {
            self.signals[gate] = self.signal_count;
            self.signal_count += 1;
        }
        let circuit = self.circuit;
        if is_wide {
            self.network.words.extend([!0; NARROW]);
            for (place, &wire) in circuit.inputs(gates[0]).iter().enumerate() {
                self.connect(wire, NARROW * group + place / 64, place % 64);
            }
        } else {
            self.add_narrow_gates(gates.iter().map(|&gate| circuit.inputs(gate)));
        }
    }

    /// The words of a group. An input that a gate lacks is true, and a gate that is lacking false.
    fn add_narrow_gates<'w>(&mut self, gates: impl ExactSizeIterator<Item = &'w [Wire]>) {
        let first = self.network.words.len();
        self.network.words.extend([!0 >> (64 - gates.len()); NARROW]);
        for (bit, inputs) in gates.enumerate() {
            (first..).zip(inputs).for_each(|(word, &wire)| self.connect(wire, word, bit));
        }
    }

    /// Every signal starts as false.
    fn connect(&mut self, wire: Wire, word: usize, bit: usize) {
        self.network.words[word] ^= u64::from(!wire.is_inverted()) << bit;
        self.feeds.push((wire.node(), Edge { word: word as u32, mask: 1 << bit }));
    }

    fn add_outputs(&mut self, outputs: &[(&[Wire], bool)]) {
        self.network.first_output = self.network.groups.len().next_multiple_of(64);
        self.network.words.resize(NARROW * self.network.first_output, 0);
        for word in outputs.chunks(64) {
            self.add_narrow_gates(word.iter().map(|(inputs, _)| *inputs));
            let bits = word.iter().rev().map(|&(_, is_inverted)| u64::from(is_inverted));
            self.network.inverted.push(bits.fold(0, |all, bit| all << 1 | bit));
        }
    }

    fn finish(self, meter: &mut Meter) -> Result<Network, Limit> {
        let Self { circuit, mut network, signals, signal_count, feeds, .. } = self;
        let mut edges = Vec::new();
        for (node, edge) in merge(feeds) {
            match &circuit.nodes[node] {
                Node::Fluent(bit) => edges.push((*bit, edge)),
                Node::Moves(role, moves) => {
                    meter.charge(moves.len())?;
                    let first = network.first_moves[role.0];
                    edges.extend(moves.iter().map(|&it| (first + it as usize, edge)));
                }
                Node::And(_) | Node::Feedback(_) => edges.push((signals[node], edge)),
            }
        }
        for (signal, edge) in merge(edges) {
            network.starts.resize(signal + 1, network.edges.len() as u32);
            network.edges.push(edge);
        }
        network.starts.resize(signal_count + 1, network.edges.len() as u32);
        network.dirty = vec![0; (network.words.len() / NARROW).div_ceil(64)];
        (0..network.groups.len()).for_each(|group| network.dirty[group / 64] |= 1 << (group % 64));
        network.first_moves.clone().into_iter().for_each(|signal| network.flip(signal));
        network.settle();
        Ok(network)
    }
}

/// Sorts edges by their sources, and joins those that lead from one source to one word.
fn merge(mut edges: Vec<(usize, Edge)>) -> Vec<(usize, Edge)> {
    edges.sort_unstable_by_key(|(source, edge)| (*source, edge.word));
    edges.dedup_by(|(source, edge), (kept_source, kept)| {
        let is_same = (*source, edge.word) == (*kept_source, kept.word);
        kept.mask |= if is_same { edge.mask } else { 0 };
        is_same
    });
    edges
}
