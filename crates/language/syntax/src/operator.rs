//! The operators, and how tightly they bind. The parser and the printer both go by this table.

/// From loose to tight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// `if`, `let` and lambdas, which reach as far to the right as they can.
    Open,
    /// `||`
    Or,
    /// `&&`
    And,
    /// These do not chain. The other infix operators group to the left.
    Comparison,
    /// `+` and `-`
    Sum,
    /// `*`, `/` and `%`
    Product,
    /// `-` and `!`
    Prefix,
    /// What needs no brackets anywhere.
    Primary,
}

impl Precedence {
    /// All of them, in order.
    pub const ALL: [Self; 8] = [
        Self::Open,
        Self::Or,
        Self::And,
        Self::Comparison,
        Self::Sum,
        Self::Product,
        Self::Prefix,
        Self::Primary,
    ];
}

/// A sign or a keyword that applies a built-in function to its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `if c then a else b`
    If,
    /// `<|t|>`
    Verbatim,
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// `a % b`
    Remainder,
    /// `-a`
    Negate,
    /// `a < b`
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterOrEqual,
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `!a`
    Not,
}

impl Operator {
    /// The one that `sign` is between two operands.
    pub(crate) fn infix(sign: &str) -> Option<Self> {
        Some(match sign {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            _ => return None,
        })
    }

    /// How tightly it binds.
    pub fn precedence(self) -> Precedence {
        use Operator::*;
        match self {
            If => Precedence::Open,
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual => {
                Precedence::Comparison
            }
            Add | Subtract => Precedence::Sum,
            Multiply | Divide | Remainder => Precedence::Product,
            Negate | Not => Precedence::Prefix,
            Verbatim => Precedence::Primary,
        }
    }
}
