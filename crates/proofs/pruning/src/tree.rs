//! Small explicit games.

use lopper_heap::Term;

use crate::formula::Op;

/// A game tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tree {
    /// A payoff.
    Leaf(Term),
    /// The moves of the player who has this operation. There is at least one.
    Node(Op, Vec<Tree>),
}

impl Tree {
    /// As in `P[1, O[0, 2]]`, where `show` writes a payoff.
    pub fn brief(&self, show: &impl Fn(&Term) -> String) -> String {
        match self {
            Self::Leaf(payoff) => show(payoff),
            Self::Node(op, children) => {
                let children: Vec<_> = children.iter().map(|child| child.brief(show)).collect();
                format!("{}[{}]", op.select('P', 'O'), children.join(", "))
            }
        }
    }
}
