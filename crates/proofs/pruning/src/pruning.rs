//! What the two algorithms of Loddo and Saiu's Figure 1 rely on.

use crate::formula::{A, B, Op};
use crate::law::Class;
use crate::schema::{Form, Schema};

/// A way to prune in a direct search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruning {
    /// A node of O stops once `plus(α, v) == α`, and a node of P starts from α.
    Tropical,
    /// So too, and a node of P stops once `times(β, v) == β`, and a node of O starts from β.
    AlphaBeta,
}

impl Pruning {
    /// The algebras in which it is sure to be sound.
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Tropical => Class::Tropical,
            Self::AlphaBeta => Class::BiTropical,
        }
    }

    /// The rules that must keep the value, with their names.
    pub(crate) fn rules(self) -> Vec<(&'static str, Schema)> {
        let mut rules = vec![("p_cut", cut()), ("p_will", will())];
        if self == Self::AlphaBeta {
            rules.extend([("o_cut", cut().dual()), ("o_will", will().dual())]);
        }
        rules
    }
}

fn cut() -> Schema {
    let product = Form::Node(Op::Times, vec![Form::Value(B), Form::Term(2)]);
    let left = Form::Node(Op::Plus, vec![Form::Value(A), product]);
    Schema { left, right: Form::Value(A), hypotheses: vec![(A + B).equals(A)] }
}

/// The bound goes down through any number of O's nodes, which act as one.
fn will() -> Schema {
    let around = |heir| {
        let items = vec![Form::Segment(1), Form::Node(Op::Plus, heir), Form::Segment(3)];
        Form::Node(Op::Plus, vec![Form::Value(A), Form::Node(Op::Times, items)])
    };
    let [left, right] = [vec![Form::Term(2)], vec![Form::Value(A), Form::Term(2)]].map(around);
    Schema { left, right, hypotheses: Vec::new() }
}
