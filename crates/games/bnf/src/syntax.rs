//! A grammar as it is written, in the terms that all notations share.

use lopper_source::Span;

use crate::characters::{Characters, only_character};
use crate::pattern::Count;

/// The deepest that an expression may nest. So a walk over one may recurse.
pub const MAX_NESTING: usize = 200;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Name(String),
    Literal(String),
    /// A literal whose ASCII letters may be in either case.
    Caseless(String),
    Set(Characters),
    Sequence(Vec<Expr>),
    Choice(Vec<Expr>),
    Repeat(Box<Expr>, Count),
    Except(Box<[Expr; 2]>),
    /// A regular expression, which is one token.
    Regex(Box<Expr>),
    /// The matches that have no other as a prefix, which is what a lazy repetition asks for.
    Shortest(Box<Expr>),
    Builtin(Builtin),
    /// A description in words.
    Prose(String),
    /// Yacc's code in the middle of an alternative. It is reduced as an empty rule of its own.
    Action,
    /// Yacc's token `error`, which is in no text.
    Error,
    /// The end of the text, as a token such as `EOF`.
    End,
}

impl Kind {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn at(self, span: Span) -> Expr {
        Expr { kind: self, span }
    }

    /// The character, if it is a literal or a set of just one.
    pub fn only_character(&self) -> Option<char> {
        match self {
            Self::Literal(text) => only_character(text),
            Self::Set(set) => set.only(),
            _ => None,
        }
    }
}

impl Expr {
    pub fn parts(&self) -> &[Self] {
        match &self.kind {
            Kind::Sequence(parts) | Kind::Choice(parts) => parts,
            Kind::Except(both) => &both[..],
            Kind::Repeat(it, _) | Kind::Regex(it) | Kind::Shortest(it) => std::slice::from_ref(it),
            _ => &[],
        }
    }

    /// The expressions in it that have no parts, from left to right.
    pub fn leaves(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        let next = move || open.pop().inspect(|it| open.extend(it.parts().iter().rev()));
        std::iter::from_fn(next).filter(|it| it.parts().is_empty())
    }

    /// The names that it uses.
    pub fn names(&self) -> impl Iterator<Item = (&str, Span)> {
        self.leaves().filter_map(|leaf| match &leaf.kind {
            Kind::Name(name) => Some((name.as_str(), leaf.span)),
            _ => None,
        })
    }
}

/// A class of tokens that needs no rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Number,
    Name,
    String,
}

impl Builtin {
    pub const ALL: [Self; 3] = [Self::Number, Self::Name, Self::String];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "NUMBER",
            Self::Name => "NAME",
            Self::String => "STRING",
        }
    }

    pub fn regex(self) -> &'static str {
        match self {
            Self::Number => "[0-9]+",
            Self::Name => r"[0-9]*[\p{Alphabetic}\pN_--0-9][\p{Alphabetic}\pN_]*",
            Self::String => r#""([^"\\\n]|\\.)*""#,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    /// That of the name.
    pub span: Span,
    pub alternatives: Vec<Alternative>,
    /// Whether it only names a terminal, and so has no node in a tree.
    pub is_alias: bool,
}

impl Rule {
    pub fn new(name: &str, span: Span, alternatives: impl IntoIterator<Item = Expr>) -> Self {
        let alternatives =
            alternatives.into_iter().map(|expr| Alternative { expr, precedence: None });
        Self { name: name.into(), span, alternatives: alternatives.collect(), is_alias: false }
    }

    pub fn alias(name: &str, expr: Expr) -> Self {
        Self { is_alias: true, ..Self::new(name, expr.span, [expr]) }
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.alternatives.iter().map(|it| &it.expr)
    }
}

#[derive(Clone, Debug)]
pub struct Alternative {
    pub expr: Expr,
    /// The token whose precedence it has, if the notation says which. The empty text has none.
    pub precedence: Option<Expr>,
}

/// One of yacc's precedences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// The higher, the tighter.
    pub rank: usize,
    pub associativity: Associativity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    Neither,
    /// Ties are left open.
    Unsaid,
}

impl Associativity {
    /// That which a directive such as `%left` declares.
    pub fn of(directive: &str) -> Option<Self> {
        Some(match directive {
            "%left" => Self::Left,
            "%right" => Self::Right,
            "%nonassoc" | "%binary" => Self::Neither,
            "%precedence" => Self::Unsaid,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// BNF, and the EBNF of the W3C and of ISO.
    #[default]
    Bnf,
    Abnf,
    Yacc,
}

/// All that a file says.
#[derive(Debug, Default)]
pub struct Syntax {
    pub notation: Notation,
    /// There is at least one, and a name may have several.
    pub rules: Vec<Rule>,
    pub start: Option<(String, Span)>,
    /// The names that are declared to be tokens.
    pub tokens: Vec<(String, Span)>,
    /// What may stand between tokens.
    pub skips: Vec<Expr>,
    /// The tokens that have a precedence.
    pub operators: Vec<(Expr, Level)>,
    /// Whether they settle the conflicts of canonical LR(1), in place of those of LALR(1).
    pub is_canonical: bool,
}

impl Syntax {
    /// Adds a level that binds tighter than all before it.
    pub fn add_level(&mut self, associativity: Associativity, tokens: Vec<Expr>) {
        let level = Level { rank: self.operators.len(), associativity };
        self.operators.extend(tokens.into_iter().map(|token| (token, level)));
    }
}
