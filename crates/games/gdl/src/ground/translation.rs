//! From ground rules to a circuit: each atom is the disjunction of the bodies of its rules.

use lopper_limits::Limit;
use lopper_play::Role;
use rustc_hash::FxHashSet;

use super::circuit::{Circuit, Node, Wire};
use super::instances::{Instance, Instances};
use crate::analysis::components;
use crate::meter::Meter;
use crate::term::{Symbol, Term, Terms};

/// A circuit, with the wire of each atom.
pub(super) struct Translation {
    pub circuit: Circuit,
    /// By term. An atom that can never hold is false.
    wires: Vec<Wire>,
}

impl Translation {
    /// `fluents` are the bits of the state, and `moves` those of each role.
    pub fn new(terms: &mut Terms, fluents: &[Term], roles: &[Term], moves: &[Vec<Term>]) -> Self {
        let circuit = Circuit::new(fluents.len(), moves.iter().map(Vec::len).collect());
        let mut this = Self { circuit, wires: Vec::new() };
        for (bit, &fluent) in fluents.iter().enumerate() {
            let wire = this.circuit.add(Node::Fluent(bit));
            this.set(terms.app(Symbol::TRUE, &[fluent]), wire);
        }
        for (role, moves) in moves.iter().enumerate() {
            for (number, &action) in (0..).zip(moves) {
                let wire = this.circuit.moves(Role(role), vec![number]);
                this.set(terms.app(Symbol::DOES, &[roles[role], action]), wire);
            }
        }
        this
    }

    pub fn wire(&self, atom: Term) -> Wire {
        self.wires.get(atom.index()).copied().unwrap_or(Wire::FALSE)
    }

    fn set(&mut self, atom: Term, wire: Wire) {
        self.wires.resize(self.wires.len().max(atom.index() + 1), Wire::FALSE);
        self.wires[atom.index()] = wire;
    }

    /// Defines the heads of the rules, each after the atoms that it depends on.
    pub fn define(&mut self, mut instances: Instances, meter: &mut Meter) -> Result<(), Limit> {
        instances.rules.sort_unstable_by_key(|rule| rule.head);
        let definitions: Vec<&[Instance]> =
            instances.rules.chunk_by(|a, b| a.head == b.head).collect();
        let (order, refers_to_itself) = dependencies(&instances, &definitions);
        for component in order {
            meter.charge(component.len())?;
            match component[..] {
                [only] if !refers_to_itself.contains(&only) => {
                    let wire = self.disjunction(&instances, definitions[only]);
                    self.set(definitions[only][0].head, wire);
                }
                _ => self.define_cycle(&instances, component.iter().map(|&it| definitions[it])),
            }
        }
        Ok(())
    }

    fn define_cycle<'i>(
        &mut self,
        instances: &Instances,
        definitions: impl Iterator<Item = &'i [Instance]> + Clone,
    ) {
        let (first_node, first_feedback) = (self.circuit.nodes.len(), self.circuit.feedback.len());
        for (place, rules) in (first_feedback..).zip(definitions.clone()) {
            let wire = self.circuit.add(Node::Feedback(place));
            self.set(rules[0].head, wire);
        }
        for rules in definitions {
            let wire = self.disjunction(instances, rules);
            self.circuit.feedback.push(wire);
        }
        self.circuit.cycles.push(first_node..self.circuit.nodes.len());
    }

    fn disjunction(&mut self, instances: &Instances, rules: &[Instance]) -> Wire {
        let conjunction = |rule| {
            let conditions = instances.body(rule).iter();
            conditions
                .map(|it| if it.holds { self.wire(it.atom) } else { !self.wire(it.atom) })
                .collect()
        };
        self.circuit.or(rules.iter().map(conjunction).collect())
    }
}

/// The sets of mutually dependent definitions in order, and the definitions that use themselves.
fn dependencies(
    instances: &Instances,
    definitions: &[&[Instance]],
) -> (Vec<Vec<usize>>, FxHashSet<usize>) {
    let mut numbers = vec![None; definitions.last().map_or(0, |rules| rules[0].head.index() + 1)];
    (0u32..)
        .zip(definitions)
        .for_each(|(number, rules)| numbers[rules[0].head.index()] = Some(number));
    let mut refers_to_itself = FxHashSet::default();
    let edges = definitions.iter().enumerate().flat_map(|(user, rules)| {
        let conditions = rules.iter().flat_map(|rule| instances.body(rule));
        let mut used: Vec<u32> =
            conditions.filter_map(|it| *numbers.get(it.atom.index())?).collect();
        used.sort_unstable();
        used.dedup();
        refers_to_itself.extend(used.binary_search(&(user as u32)).is_ok().then_some(user));
        used.into_iter().map(move |used| (user, used as usize))
    });
    (components(definitions.len(), edges), refers_to_itself)
}
