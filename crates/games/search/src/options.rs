//! What a search is asked to do.

/// A way to prune. Each gives the exact value in any algebra that has the laws that it names.
///
/// The *tropical laws* are these: both operations are associative, ⊙ distributes over ⊕ from both
/// sides, and `x ⊕ (y ⊙ x ⊙ z) = x`, also without `y`, without `z` and without both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Reads every leaf, and folds from left to right. It needs no law.
    Exhaustive,
    /// Tropical α-pruning, by Loddo and Saiu. It needs the tropical laws.
    Tropical,
    /// Compares α with what all of O's nodes on the path have gathered, and not only the last. It
    /// needs no more than the tropical laws, and in a lattice it cuts as alpha-beta does.
    Gathered,
    /// Alpha-beta. It needs the tropical laws and their duals.
    AlphaBeta,
    /// Ginsberg and Jaffray's: cuts when one ancestor has a better choice. It needs a distributive
    /// lattice.
    Ginsberg,
    /// Cuts when the ancestors have one between them. It needs a distributive lattice.
    LatticeWeak,
    /// Cuts when no value of the node could change the root's. It needs a distributive lattice.
    LatticeStrong,
}

/// What becomes of moves that are as good as each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Policy {
    /// A tie is cut, and a strategy has the first of the best moves.
    #[default]
    FirstMinimal,
    /// Only what is strictly worse is cut, and a strategy has all the best moves.
    AllMinimals,
}

/// The settings of a [`Searcher`](crate::Searcher). Only a depth limit changes the value.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(crate) method: Method,
    pub(crate) policy: Policy,
    pub(crate) table: usize,
    pub(crate) is_adaptive: bool,
    pub(crate) depth: Option<usize>,
    pub(crate) ordering: bool,
    pub(crate) grain: u64,
}

impl Options {
    /// A search by `method`, to the leaves, in the order of the moves and with no table.
    pub fn new(method: Method) -> Self {
        let policy = Policy::default();
        Self {
            method,
            policy,
            table: 0,
            is_adaptive: false,
            depth: None,
            ordering: false,
            grain: 2000,
        }
    }

    /// Keeps what is known of up to `entries` positions, in each thread. 0 means no table.
    #[must_use]
    pub fn table(self, entries: usize) -> Self {
        Self { table: entries, ..self }
    }

    /// Whether the table is adaptive: left out of the deeper plies for as long as it does not pay.
    #[must_use]
    pub fn thrifty(self, is_adaptive: bool) -> Self {
        Self { is_adaptive, ..self }
    }

    /// Sets what becomes of ties.
    #[must_use]
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Looks `plies` moves ahead, and there takes the [heuristic](crate::Arena::heuristic).
    #[must_use]
    pub fn depth(self, plies: usize) -> Self {
        Self { depth: Some(plies), ..self }
    }

    /// Whether to try first the moves that the [heuristic](crate::Arena::heuristic) prefers, for
    /// each player whose operation [commutes](crate::Algebra::commutes).
    #[must_use]
    pub fn ordering(self, ordering: bool) -> Self {
        Self { ordering, ..self }
    }

    /// Offers a node's moves to other threads once its first moves have taken over this many positions.
    #[must_use]
    pub fn grain(self, positions: u64) -> Self {
        Self { grain: positions, ..self }
    }
}
