//! Changes a layout until it reads back: first by brackets, and then by plainer ways to write.
//!
//! A change is made to all the nodes that are written alike, so a large term takes no more rounds
//! than a small one. Changes that turn out to be needless are then taken back.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::grammar::Grammar;
use crate::layout::{Draft, Layout, Written};
use crate::outline::{NodeId, Outline, Root};
use crate::production::{Production, Side};

const MOST_ROUNDS: usize = 40;
/// Taking changes back may read so many nodes in all, or the whole so many times.
const PRUNING: (usize, usize) = (20_000, 4);

/// Why a text does not read back.
#[derive(Clone, Debug)]
pub enum Objection {
    /// These bytes of it have no reading, or several.
    At(Range<usize>),
    /// It reads as something else, which first differs at this node.
    Differs(NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    Brackets,
    Demotion,
}

#[derive(Clone)]
struct Change {
    remedy: Remedy,
    nodes: Vec<NodeId>,
}

/// What nodes have in common that are written alike: two productions, and the item that links them.
type Likeness = (Option<*const Production>, usize, Option<*const Production>);

impl<'a> Draft<'a> {
    fn all(&self) -> impl Iterator<Item = (NodeId, &Written<'a>)> {
        self.written
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((NodeId(index), it.as_ref()?)))
    }

    fn production(&self, id: NodeId) -> Option<&'a Production> {
        self.written[id.0].as_ref()?.production
    }

    fn likeness(&self, outline: &Outline, id: NodeId, remedy: Remedy) -> Likeness {
        let address = |id: Option<NodeId>| self.production(id?).map(std::ptr::from_ref);
        let within = self.written[id.0].as_ref().and_then(|it| it.within);
        match remedy {
            Remedy::Brackets => {
                (address(within.map(|it| it.0)), within.map_or(0, |it| it.1), address(Some(id)))
            }
            Remedy::Demotion => {
                (address(Some(id)), 0, address(outline.nodes[id].children.first().copied()))
            }
        }
    }

    /// The production that shows at a node, under any single-slot ones, unless it has brackets.
    fn exposed(&self, outline: &Outline, mut id: NodeId) -> Option<&'a Production> {
        loop {
            let production =
                self.written[id.0].as_ref().filter(|it| !it.has_brackets)?.production?;
            if !production.is_coercion() {
                return Some(production);
            }
            id = outline.nodes[id].children[0];
        }
    }

    /// Whether levels would also let a node's outer operand go to the production around it.
    fn can_regroup(&self, written: &Written<'a>) -> Option<bool> {
        let ((parent, item), inner) = (written.within?, written.production?);
        let outer = self.production(parent).filter(|it| it.items.len() > 1)?;
        let faces = |(side, opposite)| {
            let edge = inner.edge(opposite).filter(|_| outer.edge(side) == Some(item));
            edge.is_some_and(|edge| inner.demand(edge).admits(outer.rank()))
        };
        let sides = [(Side::Left, Side::Right), (Side::Right, Side::Left)];
        Some(!written.has_brackets && !inner.is_coercion() && sides.into_iter().any(faces))
    }
}

impl<'a> Layout<'a> {
    /// A layout that has not been read back, with brackets wherever levels leave a doubt.
    pub fn new(grammar: &'a Grammar, outline: &'a Outline) -> Self {
        let mut layout = Self::bare(grammar, outline);
        layout.bracket_doubts();
        layout
    }

    /// A layout to whose text `read` has no objection, if one is found.
    pub fn checked(
        grammar: &'a Grammar,
        outline: &'a Outline,
        read: impl Fn(&str) -> Result<(), Objection>,
    ) -> Option<Self> {
        let mut layout = Self::bare(grammar, outline);
        let mut changes = layout.bracket_doubts();
        for _ in 0..MOST_ROUNDS {
            let draft = layout.draft();
            let (text, offsets) = draft.text(false);
            let culprit = match read(&text) {
                Ok(()) => {
                    layout.prune(changes, |layout| read(&layout.draft().text(false).0).is_ok());
                    return Some(layout);
                }
                Err(Objection::Differs(node)) => node,
                Err(Objection::At(bytes)) => {
                    let covers = |(_, it): &(NodeId, &Written<'_>)| {
                        offsets[it.pieces.start] <= bytes.start
                            && bytes.end <= offsets[it.pieces.end]
                    };
                    draft.all().filter(covers).last().map_or(Outline::ROOT, |(id, _)| id)
                }
            };
            let mut ancestors =
                std::iter::successors(Some(culprit), |&it| outline.nodes[it].parent);
            let change = ancestors.find_map(|node| layout.remedy(&draft, node))?;
            layout.apply(&change, true);
            changes.push(change);
        }
        None
    }

    fn bracket_doubts(&mut self) -> Vec<Change> {
        let (draft, remedy) = (self.draft(), Remedy::Brackets);
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (id, _) in draft.all().filter(|(_, it)| draft.can_regroup(it) == Some(true)) {
            groups.entry(draft.likeness(self.outline, id, remedy)).or_default().push(id);
        }
        let changes: Vec<_> = groups.into_values().map(|nodes| Change { remedy, nodes }).collect();
        changes.iter().for_each(|change| self.apply(change, true));
        changes
    }

    /// Brackets for the operands of `node` that are open at an end, or else another way to write it.
    fn remedy(&self, draft: &Draft<'a>, node: NodeId) -> Option<Change> {
        let (written, outline) = (draft.written[node.0].as_ref()?, self.outline);
        let is_open = |id| {
            let edge = |it: &Production| it.edge(Side::Left).or(it.edge(Side::Right));
            draft.exposed(outline, id).and_then(edge).is_some()
        };
        let is_operand = |&id: &NodeId| {
            draft.written[id.0].as_ref().and_then(|it| it.within).is_some_and(|it| it.0 == node)
        };
        let operands = self.operands(node).into_iter().filter(is_operand);
        let (remedy, models) = match operands.filter(|&id| is_open(id)).collect::<Vec<_>>() {
            open if !open.is_empty() => (Remedy::Brackets, open),
            _ if written.can_demote => (Remedy::Demotion, vec![node]),
            _ => return None,
        };
        let models: FxHashSet<_> =
            models.into_iter().map(|id| draft.likeness(outline, id, remedy)).collect();
        let alike = draft.all().filter(|&(id, written)| {
            let applies = if remedy == Remedy::Brackets { is_open(id) } else { written.can_demote };
            applies && models.contains(&draft.likeness(outline, id, remedy))
        });
        Some(Change { remedy, nodes: alike.map(|(id, _)| id).collect() })
    }

    /// The nodes that may be written in the slots of `node`: its children, and lists' elements.
    fn operands(&self, node: NodeId) -> Vec<NodeId> {
        let nodes = &self.outline.nodes;
        let (mut found, mut next) = (nodes[node].children.clone(), 0);
        while let Some(&id) = found.get(next) {
            if nodes[id].is_list() || matches!(nodes[id].root, Root::Marked(_)) {
                found.extend(&nodes[id].children);
            }
            next += 1;
        }
        found
    }

    fn apply(&mut self, Change { remedy, nodes }: &Change, is_made: bool) {
        for node in nodes {
            let style = &mut self.styles[node.0];
            match remedy {
                Remedy::Brackets => style.bracketed = is_made,
                Remedy::Demotion if is_made => style.demotion += 1,
                Remedy::Demotion => style.demotion -= 1,
            }
        }
    }

    /// Takes back what it can: whole changes first, and then their nodes one by one.
    fn prune(&mut self, mut changes: Vec<Change>, reads_back: impl Fn(&Self) -> bool) {
        let mut tries = (PRUNING.0 / self.outline.size()).max(PRUNING.1);
        let mut is_needed = |change: &Change| {
            let Some(left) = tries.checked_sub(1) else { return true };
            tries = left;
            self.apply(change, false);
            let is_needed = !reads_back(self);
            if is_needed {
                self.apply(change, true);
            }
            is_needed
        };
        changes.retain(&mut is_needed);
        for Change { remedy, nodes } in changes.into_iter().filter(|it| it.nodes.len() > 1) {
            for node in nodes {
                is_needed(&Change { remedy, nodes: vec![node] });
            }
        }
    }
}
