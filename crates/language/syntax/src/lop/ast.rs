//! A `.lop` file as written. Names and literals are spans of its source.

use lopper_heap::Symbol;
use lopper_limits::Children;
use lopper_notation::Fixity;
use lopper_program::Caching;
use lopper_signature::{Builtin, TypeSymbol};
use lopper_source::Span;

use crate::agenda::CommandKind;

/// A term, a pattern or a type.
#[derive(Debug, PartialEq)]
pub(super) struct Node {
    pub span: Span,
    pub form: Form,
    pub children: Children<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Perhaps qualified.
    Name,
    Unknown,
    Boolean,
    Integer,
    String,
    /// The first child, applied to the others.
    Call,
    /// A context, and what is in its hole.
    Plug,
    List,
    /// `..` in a list, with at most one child.
    Spread,
    /// An operator, an `if` or a verbatim.
    Builtin(Builtin),
    And,
    Or,
    /// Its children are the name, the value and the body.
    Let,
    /// Its children are the parameters and then the result.
    FunctionType,
    /// Text in a user's notation, which is read once its types are known. The next three forms
    /// come only of reading it.
    Notation,
    /// A constructor or a function, applied to the children.
    Symbol(Symbol),
    /// A type, applied to the children.
    Type(TypeName),
    /// A string with no quotes.
    Word,
}

/// What a type's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TypeName {
    Data(TypeSymbol),
    /// By the order in which aliases were declared.
    Alias(usize),
}

#[derive(Default)]
pub(super) struct File {
    pub imports: Vec<Import>,
    pub types: Vec<TypeDeclaration>,
    pub functions: Vec<FunctionDeclaration>,
    pub systems: Vec<SystemDeclaration>,
    pub contexts: Vec<ContextDeclaration>,
    pub claims: Vec<ClaimDeclaration>,
    pub notations: Vec<NotationDeclaration>,
    pub extensions: Vec<Extension>,
    pub commands: Vec<Command>,
}

impl File {
    /// The types and functions that it declares or requires.
    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        let types = self.types.iter().map(|declaration| declaration.heading);
        types.chain(self.functions.iter().map(|declaration| declaration.heading))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Import {
    /// A string, or the name of a bundled file.
    pub target: Span,
    pub alias: Option<Span>,
}

/// What every declaration has.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub name: Span,
    pub private: bool,
    /// Whether another file is to define it.
    pub required: bool,
}

pub(super) struct TypeDeclaration {
    pub heading: Heading,
    pub params: Vec<Span>,
    pub body: TypeBody,
}

pub(super) enum TypeBody {
    Data(Vec<Constructor>),
    Alias(Node),
    Required,
}

pub(super) struct Constructor {
    pub name: Span,
    pub params: Vec<Node>,
}

pub(super) struct FunctionDeclaration {
    pub heading: Heading,
    pub params: Vec<Node>,
    pub result: Node,
    pub caching: Caching,
    /// The function that says which calls to cache.
    pub handler: Option<Span>,
    pub equations: Vec<Clause>,
}

/// More equations for a function that is declared elsewhere.
pub(super) struct Extension {
    pub name: Span,
    pub position: Position,
    pub equations: Vec<Clause>,
}

/// Where they go among the equations that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Ahead,
    After,
}

#[derive(Default)]
pub(super) struct NotationDeclaration {
    pub keyword: Span,
    pub private: bool,
    pub preference: Option<Span>,
    pub types: Vec<Definition>,
    pub terms: Vec<Definition>,
    pub conventions: Vec<Convention>,
}

impl NotationDeclaration {
    pub fn is_empty(&self) -> bool {
        self.preference.is_none()
            && self.types.is_empty()
            && self.terms.is_empty()
            && self.conventions.is_empty()
    }
}

/// A way to write a symbol or a type.
pub(super) struct Definition {
    /// The plain form, with a variable for each slot.
    pub head: Node,
    pub spelling: Spelling,
}

#[derive(Clone, Copy)]
pub(super) struct Spelling {
    /// With its backticks.
    pub template: Span,
    pub fixity: Option<Fixity>,
}

/// Variables whose names tell their type.
pub(super) struct Convention {
    pub names: Vec<Span>,
    pub ty: Node,
}

pub(super) struct SystemDeclaration {
    pub heading: Heading,
    pub extends: Vec<Span>,
    /// The context in whose hole it steps.
    pub inside: Option<Span>,
    pub rules: Vec<Rule>,
}

pub(super) struct ContextDeclaration {
    pub heading: Heading,
    /// The type of the whole term, and then that of the hole if it differs.
    pub types: Vec<Node>,
    pub alternatives: Vec<Domain>,
}

/// The terms that match a pattern and pass some guards.
pub(super) struct Domain {
    pub pattern: Node,
    pub guards: Vec<Guard>,
}

pub(super) struct ClaimDeclaration {
    pub name: Span,
    pub body: ClaimBody,
}

pub(super) enum ClaimBody {
    Formula(Formula),
    System(SystemClaim),
}

pub(super) struct Formula {
    /// Variables and their types.
    pub binders: Vec<(Span, Node)>,
    pub conclusion: Node,
    pub premises: Vec<Guard>,
    pub is_law: bool,
}

pub(super) struct SystemClaim {
    pub system: Span,
    pub verb: Span,
    pub object: Span,
    pub domain: Option<Domain>,
}

pub(super) struct Rule {
    pub name: Span,
    pub clause: Clause,
}

pub(super) struct Clause {
    pub left: Node,
    pub right: Node,
    pub guards: Vec<Guard>,
}

pub(super) enum Guard {
    Test(Node),
    Let { pattern: Node, value: Node },
}

pub(super) struct Command {
    pub kind: CommandKind,
    pub term: Node,
}
