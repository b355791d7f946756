//! A term or a type that is to be printed, before it is decided how each part is written.

use std::ops::Index;
use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_signature::{Builtin, CONS, NIL};

use crate::production::{Meaning, Production};
use crate::shape::{Bindings, Shape};

/// A node of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) usize);

/// What stands at a node.
#[derive(Clone, Debug)]
pub enum Root {
    /// One token, and a shorter one that may read the same: `x` for `"x"`, or `π` for `?π`.
    Leaf(String, Option<String>),
    /// Something with a child for each slot, and how it is written if no definition is used.
    /// A list is made of `[]`, cons and append, and is written as any list is.
    Node(Rc<Production>),
    /// Its one child, between two marks that are no part of the text.
    Marked([&'static str; 2]),
    /// What is left out.
    Elided,
}

pub(crate) struct Node {
    pub root: Root,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// What its place and its root say of its type.
    pub shape: Shape,
    bindings: Bindings,
}

/// A tree whose first node is its root. Parents come before their children.
pub struct Outline {
    pub(crate) nodes: Vec<Node>,
    shape: Shape,
}

/// One part of a list.
#[derive(Clone, Copy)]
pub(crate) enum Element {
    One(NodeId),
    /// A list that is spliced in.
    Many(NodeId),
}

impl Index<NodeId> for Vec<Node> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self[id.0]
    }
}

impl Node {
    pub fn symbol(&self) -> Option<Symbol> {
        match &self.root {
            Root::Node(plain) if let Meaning::Symbol(symbol) = plain.meaning => Some(symbol),
            _ => None,
        }
    }

    pub fn is_list(&self) -> bool {
        self.symbol().is_some_and(|it| [NIL, CONS.symbol(), Builtin::Append.symbol()].contains(&it))
    }
}

impl Outline {
    /// The root, once there is one.
    pub const ROOT: NodeId = NodeId(0);

    /// An outline with no node as yet, for something of this shape.
    pub fn new(shape: Shape) -> Self {
        Self { nodes: Vec::new(), shape }
    }

    /// Adds the root, or the next child of `parent`.
    pub fn add(&mut self, parent: Option<NodeId>, root: Root) -> NodeId {
        let id = NodeId(self.nodes.len());
        let mut shape = parent.map_or(self.shape.clone(), |parent| self.next_shape(parent));
        let mut bindings = Bindings::default();
        if let Root::Node(plain) = &root {
            bindings = bindings.with(&plain.result, &shape).unwrap_or_default();
            shape = bindings.apply(&plain.result);
        }
        parent.iter().for_each(|parent| self.nodes[parent.0].children.push(id));
        self.nodes.push(Node { root, parent, children: Vec::new(), shape, bindings });
        id
    }

    fn next_shape(&self, parent: NodeId) -> Shape {
        let Node { root, children, shape, bindings, .. } = &self.nodes[parent];
        match root {
            Root::Node(plain) => bindings.apply(&plain.slots[children.len()]),
            _ => shape.clone(),
        }
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Whether nothing is left out.
    pub fn is_whole(&self) -> bool {
        self.nodes.iter().all(|node| !matches!(node.root, Root::Elided))
    }

    /// The node that a path of children's indices leads to from the root. Marks are passed over.
    pub fn at(&self, path: &[usize]) -> NodeId {
        let unmarked = |id| match &self.nodes[id] {
            Node { root: Root::Marked(_), children, .. } => children[0],
            _ => id,
        };
        let step = |id: NodeId, &index: &usize| {
            self.nodes[id].children.get(index).map_or(id, |&child| unmarked(child))
        };
        path.iter().fold(unmarked(Self::ROOT), step)
    }

    /// The parts of the list at `rest`.
    pub(crate) fn elements(&self, mut rest: NodeId) -> Vec<Element> {
        let mut elements = Vec::new();
        loop {
            let node = &self.nodes[rest];
            elements.push(match node.symbol() {
                Some(NIL) => return elements,
                Some(symbol) if symbol == CONS.symbol() => Element::One(node.children[0]),
                Some(_) if node.is_list() => Element::Many(node.children[0]),
                _ if matches!(node.root, Root::Elided) => Element::One(rest),
                _ => Element::Many(rest),
            });
            if !node.is_list() {
                return elements;
            }
            rest = node.children[1];
        }
    }

    /// For each node, whether it is a list with nothing spliced in.
    pub(crate) fn proper_lists(&self) -> Vec<bool> {
        let mut proper = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            proper[index] = match node.symbol() {
                Some(symbol) if symbol == CONS.symbol() => proper[node.children[1].0],
                symbol => symbol == Some(NIL) || matches!(node.root, Root::Elided),
            };
        }
        proper
    }
}
