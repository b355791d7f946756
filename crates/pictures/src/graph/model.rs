//! The states and edges that are to be drawn.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Ordinary,
    Normal,
    Stuck,
    /// It may have steps that are not shown.
    Frontier,
}

pub(super) struct State {
    pub text: String,
    pub kind: Kind,
}

pub(super) struct Edge {
    pub source: usize,
    pub target: usize,
    /// The names of the rules.
    pub label: String,
}

/// The first state is the start.
pub(super) struct Graph {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    pub heading: String,
    pub notes: Vec<String>,
}
