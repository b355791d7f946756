//! What stands at the root of a node, be it from the parser or from reading notation.

use std::convert::Infallible;

use lopper_heap::Symbol;
use lopper_notation::Meaning;
use lopper_signature::TypeSymbol;

/// What a type's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TypeName {
    Data(TypeSymbol),
    /// By the order in which aliases were declared.
    Alias(usize),
}

impl From<TypeName> for Meaning {
    fn from(name: TypeName) -> Self {
        match name {
            TypeName::Data(data) => Self::Type(data),
            TypeName::Alias(alias) => Self::Alias(alias),
        }
    }
}

/// What a [`lopper_syntax::ast::Form::Defined`] holds. In the parser's trees there is none.
pub(super) trait Head: Copy + PartialEq {
    fn meaning(self) -> Meaning;

    /// The constructor or the function that it is.
    fn symbol(self) -> Symbol {
        let Meaning::Symbol(symbol) = self.meaning() else { unreachable!("a term holds no type") };
        symbol
    }

    /// The type that it is.
    fn type_name(self) -> TypeName {
        match self.meaning() {
            Meaning::Type(data) => TypeName::Data(data),
            Meaning::Alias(alias) => TypeName::Alias(alias),
            _ => unreachable!("a type holds no term"),
        }
    }
}

impl Head for Infallible {
    fn meaning(self) -> Meaning {
        match self {}
    }
}

impl Head for Meaning {
    fn meaning(self) -> Meaning {
        self
    }
}
