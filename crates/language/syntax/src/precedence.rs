//! How tightly operators bind. The parser and the printer both go by this table.

use lopper_signature::Builtin;

/// From loose to tight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// `if` and `let`, which reach as far to the right as they can.
    Open,
    Or,
    And,
    /// These do not chain. The other infix operators group to the left.
    Comparison,
    Sum,
    Product,
    Prefix,
    Primary,
}

impl Precedence {
    pub fn of(builtin: Builtin) -> Self {
        use Builtin::*;
        match builtin {
            If => Self::Open,
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual => Self::Comparison,
            Add | Subtract => Self::Sum,
            Multiply | Divide | Remainder => Self::Product,
            Negate | Not => Self::Prefix,
            Verbatim | Apply | Unknown | Append | BitAnd | BitOr | BitXor | CodePoints
            | FromCodePoints | Quote | Decode | Decodes => Self::Primary,
        }
    }
}
