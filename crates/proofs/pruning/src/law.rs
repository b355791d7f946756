//! The laws that an algebra may have, and the classes of algebras that they define.

use crate::formula::{A, B, C, Equation, Formula, Op};

/// The names of the variables of a law.
pub const LAW_VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

/// A kind of law, as P has it. O's is the same with the operations exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// `(a + b) + c = a + (b + c)`
    Associative,
    /// `a * (b + c) = a * b + a * c`
    LeftDistributive,
    /// `(a + b) * c = a * c + b * c`
    RightDistributive,
    /// `a + (b * a) * c = a`
    Rational,
    /// `a + a * b = a`. This and the next two are rationality with a factor left out.
    LeftAbsorption,
    /// `a + b * a = a`
    RightAbsorption,
    /// `a + a = a`
    Idempotent,
    /// `a + b = b + a`
    Commutative,
    /// `zero() + a = a`
    LeftNeutral,
    /// `a + zero() = a`
    RightNeutral,
}

impl Kind {
    /// What P's pruning needs beside associativity. With a neutral element for ⊙, the last three
    /// follow from rationality.
    const PRUNING: [Self; 6] = [
        Self::LeftDistributive,
        Self::RightDistributive,
        Self::Rational,
        Self::LeftAbsorption,
        Self::RightAbsorption,
        Self::Idempotent,
    ];

    /// The law of this kind for the player who has `op`.
    pub const fn of(self, op: Op) -> Law {
        Law { op, kind: self }
    }

    /// The laws of this kind for P and for O.
    pub fn both(self) -> [Law; 2] {
        Op::BOTH.map(|op| self.of(op))
    }
}

/// An equation that an algebra may satisfy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Law {
    /// The operation that stands for `+` in the kind's equation.
    pub op: Op,
    /// Its kind.
    pub kind: Kind,
}

impl Law {
    /// Every law: the tropical ones, their duals, commutativity, and the neutral elements.
    pub fn all() -> Vec<Self> {
        let others = [Kind::Commutative, Kind::LeftNeutral, Kind::RightNeutral].map(Kind::both);
        [&Class::BiTropical.laws(), others.as_flattened()].concat()
    }

    /// Its name in reports and on the command line.
    pub fn name(self) -> &'static str {
        let (plus, times) = match self.kind {
            Kind::Associative => ("plus_associative", "times_associative"),
            Kind::LeftDistributive => ("left_distributive", "dual_left_distributive"),
            Kind::RightDistributive => ("right_distributive", "dual_right_distributive"),
            Kind::Rational => ("rational", "dual_rational"),
            Kind::LeftAbsorption => ("left_absorption", "dual_left_absorption"),
            Kind::RightAbsorption => ("right_absorption", "dual_right_absorption"),
            Kind::Idempotent => ("plus_idempotent", "times_idempotent"),
            Kind::Commutative => ("plus_commutative", "times_commutative"),
            Kind::LeftNeutral => ("zero_left_neutral", "one_left_neutral"),
            Kind::RightNeutral => ("zero_right_neutral", "one_right_neutral"),
        };
        self.op.select(plus, times)
    }

    /// What it says, in the variables [`LAW_VARIABLES`].
    pub fn equation(self) -> Equation {
        let zero = Formula::Neutral(Op::Plus);
        let equation = match self.kind {
            Kind::Associative => ((A + B) + C).equals(A + (B + C)),
            Kind::LeftDistributive => (A * (B + C)).equals(A * B + A * C),
            Kind::RightDistributive => ((A + B) * C).equals(A * C + B * C),
            Kind::Rational => (A + B * A * C).equals(A),
            Kind::LeftAbsorption => (A + A * B).equals(A),
            Kind::RightAbsorption => (A + B * A).equals(A),
            Kind::Idempotent => (A + A).equals(A),
            Kind::Commutative => (A + B).equals(B + A),
            Kind::LeftNeutral => (zero + A).equals(A),
            Kind::RightNeutral => (A + zero).equals(A),
        };
        if self.op == Op::Plus { equation } else { equation.dual() }
    }

    /// Whether both operations are associative by `laws`. If not, a game has no one value.
    pub fn are_associative(laws: &[Self]) -> bool {
        Kind::Associative.both().iter().all(|law| laws.contains(law))
    }

    pub(crate) fn is_distributive(self) -> bool {
        matches!(self.kind, Kind::LeftDistributive | Kind::RightDistributive)
    }

    /// Whether it speaks of `zero()` or `one()`, which an algebra need not have.
    pub fn is_about_neutral(self) -> bool {
        matches!(self.kind, Kind::LeftNeutral | Kind::RightNeutral)
    }
}

/// The algebras that have some laws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The rational tropical algebras of Loddo and Saiu, in which P may prune.
    Tropical,
    /// Those whose duals are tropical too, in which both players may.
    BiTropical,
    /// Lattices, with ⊕ as the meet and ⊙ as the join.
    Lattice,
    /// The bi-tropical algebras whose operations commute.
    DistributiveLattice,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 4] =
        [Self::Tropical, Self::BiTropical, Self::Lattice, Self::DistributiveLattice];

    /// Its name in reports and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tropical => "tropical",
            Self::BiTropical => "bi_tropical",
            Self::Lattice => "lattice",
            Self::DistributiveLattice => "distributive_lattice",
        }
    }

    /// Its laws, some of which follow from the others.
    pub fn laws(self) -> Vec<Law> {
        let pruning = |op| Kind::PRUNING.map(|kind| kind.of(op));
        match self {
            Self::Tropical => [&Kind::Associative.both()[..], &pruning(Op::Plus)].concat(),
            Self::BiTropical => [&Self::Tropical.laws()[..], &pruning(Op::Times)].concat(),
            Self::DistributiveLattice => {
                [&Self::BiTropical.laws()[..], &Kind::Commutative.both()].concat()
            }
            Self::Lattice => {
                let laws = Self::DistributiveLattice.laws().into_iter();
                laws.filter(|law| !law.is_distributive()).collect()
            }
        }
    }
}
