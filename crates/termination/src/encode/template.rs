//! Families of orders.

/// The form of each component of each function of an algebra.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `a1*x1 + a2*x2 + c`
    Sum,
    /// `max(x1 + c1, x2 + c2, c)`, of any of the arguments. Over vectors these are arctic matrices.
    Max,
    /// A maximum for the symbols under which some rule copies a variable, and a sum for the others.
    Mixed,
    /// A sum and a maximum together, of which the solver uses what it likes.
    Free,
}

/// The orders among which one call of the solver chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Template {
    pub shape: Shape,
    pub dimension: usize,
    /// The greatest coefficient.
    pub coefficient: i32,
    /// The least and the greatest constant.
    pub constants: (i32, i32),
    /// The greatest number in the value of a term.
    pub range: i32,
    /// The most members of a maximum in the value of a term. More are approximated.
    pub width: usize,
    /// Whether a path order settles draws.
    pub has_path: bool,
}

impl Template {
    /// The lexicographic path order, with an argument filter.
    pub const PATH: Self = Self { dimension: 0, has_path: true, ..Self::new(Shape::Sum) };

    pub const fn new(shape: Shape) -> Self {
        let (constants, has_path) = ((0, 2), false);
        Self { shape, dimension: 1, coefficient: 1, constants, range: 10, width: 12, has_path }
    }

    pub const fn dimension(self, dimension: usize) -> Self {
        Self { dimension, ..self }
    }

    pub const fn coefficients(self, coefficient: i32) -> Self {
        Self { coefficient, ..self }
    }

    pub const fn constants(self, least: i32, most: i32) -> Self {
        Self { constants: (least, most), ..self }
    }

    pub const fn range(self, range: i32) -> Self {
        Self { range, ..self }
    }

    pub const fn width(self, width: usize) -> Self {
        Self { width, ..self }
    }

    pub const fn with_path(self) -> Self {
        Self { has_path: true, ..self }
    }
}
