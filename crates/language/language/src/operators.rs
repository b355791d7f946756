//! The built-in function that each operator stands for.

use lopper_signature::Builtin;
use lopper_syntax::{Operator, Precedence};

/// Each operator has the name of its built-in.
macro_rules! operators {
    ($($name:ident),*) => {
        pub(crate) fn builtin(operator: Operator) -> Builtin {
            match operator {
                $(Operator::$name => Builtin::$name,)*
            }
        }

        /// The operator of a built-in, unless it is called by name or has brackets of its own.
        pub(crate) fn operator(builtin: Builtin) -> Option<Operator> {
            match builtin.on_integers().unwrap_or(builtin) {
                $(Builtin::$name => Some(Operator::$name),)*
                _ => None,
            }
        }
    };
}

operators! {
    If, Verbatim, Add, Subtract, Multiply, Divide, Remainder, Negate,
    Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual, Not
}

pub(crate) fn precedence_of(builtin: Builtin) -> Precedence {
    operator(builtin).map_or(Precedence::Primary, Operator::precedence)
}
