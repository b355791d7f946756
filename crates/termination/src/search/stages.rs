//! What is tried, in which order, and how hard.

use crate::encode::{Shape, Template};

const SUM: Template = Template::new(Shape::Sum);
const MAX: Template = Template::new(Shape::Max);
const MIXED: Template = Template::new(Shape::Mixed);
const FREE: Template = Template::new(Shape::Free);

/// Each stage takes several times as long as the one before.
pub(super) struct Stage {
    /// The reduction pairs that it adds. Those of earlier stages are tried again, unless they have
    /// been shown not to exist.
    pub templates: &'static [Template],
    /// For each call of the solver.
    pub propagations: u64,
    /// The rounds in which pairs are transformed.
    pub rounds: usize,
    /// The sequences that each search for a loop may build.
    pub unfoldings: usize,
}

pub(super) const STAGES: [Stage; 6] = [
    Stage {
        templates: &[SUM.constants(0, 1).range(7), MAX.constants(0, 1), Template::PATH],
        propagations: 150_000,
        rounds: 0,
        unfoldings: 1_000,
    },
    Stage {
        templates: &[
            SUM.coefficients(2).constants(0, 3).range(15),
            SUM.constants(-1, 2).width(1),
            MIXED.constants(-2, 3),
            MIXED.with_path(),
            SUM.dimension(2).constants(0, 1).range(5),
            MAX.dimension(2).constants(0, 1).range(6),
        ],
        propagations: 400_000,
        rounds: 4,
        unfoldings: 20_000,
    },
    Stage {
        templates: &[
            SUM.with_path(),
            MAX.with_path(),
            FREE.constants(-1, 2).width(6),
            SUM.dimension(2).coefficients(2).constants(-1, 2).width(1),
            MAX.dimension(2).constants(-1, 2),
            SUM.dimension(3).constants(0, 1).range(4),
            MAX.dimension(3).constants(0, 1).range(5),
        ],
        propagations: 2_000_000,
        rounds: 8,
        unfoldings: 100_000,
    },
    Stage {
        templates: &[
            SUM.coefficients(3).constants(-3, 7).range(40).width(2),
            FREE.constants(0, 3).width(6).with_path(),
            SUM.dimension(2).coefficients(3).constants(0, 3).range(24),
            SUM.dimension(4).constants(0, 1).range(4),
        ],
        propagations: 8_000_000,
        rounds: 12,
        unfoldings: 400_000,
    },
    Stage {
        templates: &[
            SUM.dimension(3).coefficients(2).range(12),
            MAX.dimension(3).constants(-1, 3),
            MAX.dimension(4).constants(0, 1).range(5),
        ],
        propagations: 30_000_000,
        rounds: 12,
        unfoldings: 1_000_000,
    },
    Stage { templates: &[], propagations: 150_000_000, rounds: 0, unfoldings: 0 },
];

/// The orders that remove rules before any pairs are made.
pub(super) const REMOVALS: [Template; 1] = [SUM.coefficients(2).constants(0, 2).range(15)];

/// Those that remove rules where pairs are not to be had.
pub(super) const RELATIVE_REMOVALS: [Template; 5] = [
    REMOVALS[0],
    Template::PATH,
    SUM.with_path(),
    MIXED.with_path(),
    SUM.dimension(2).constants(0, 1).range(7),
];
