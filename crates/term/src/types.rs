//! Types: variables, symbols applied to types, and uncurried function types.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use lopper_limits::{Children, deep};
use rustc_hash::FxHasher;

/// A type variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeVar(pub u32);

/// A built-in or declared type's name, as an index into a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeSymbol(pub(crate) u32);

impl TypeSymbol {
    /// `Bool`
    pub const BOOL: Self = Self(0);
    /// `Int`
    pub const INT: Self = Self(1);
    /// `String`
    pub const STRING: Self = Self(2);
    /// `List`
    pub const LIST: Self = Self(3);
}

/// What stands at the root of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeHead {
    /// A variable, with no arguments.
    Var(TypeVar),
    /// A symbol, with as many arguments as its arity.
    Data(TypeSymbol),
    /// A function type. Its arguments are the parameters and then the result.
    Function,
}

#[derive(Debug)]
struct Node {
    head: TypeHead,
    args: Children<Type>,
    /// Of the whole type, so that hashing a deep type takes constant time.
    hash: u64,
    ground: bool,
}

/// A type. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Type(Arc<Node>);

impl Type {
    /// `head` applied to `args`.
    pub fn new(head: TypeHead, args: impl IntoIterator<Item = Type>) -> Self {
        let args: Children<Type> = args.into_iter().collect();
        let mut hasher = FxHasher::default();
        (head, &*args).hash(&mut hasher);
        let ground = !matches!(head, TypeHead::Var(_)) && args.iter().all(Type::is_ground);
        Self(Arc::new(Node { head, args, hash: hasher.finish(), ground }))
    }

    /// A variable.
    pub fn var(var: TypeVar) -> Self {
        Self::new(TypeHead::Var(var), [])
    }

    /// A symbol without arguments.
    pub fn constant(symbol: TypeSymbol) -> Self {
        Self::new(TypeHead::Data(symbol), [])
    }

    /// `List(element)`
    pub fn list(element: Type) -> Self {
        Self::new(TypeHead::Data(TypeSymbol::LIST), [element])
    }

    /// `(params) -> result`
    pub fn function(params: impl IntoIterator<Item = Type>, result: Type) -> Self {
        Self::new(TypeHead::Function, params.into_iter().chain([result]))
    }

    /// What stands at the root.
    pub fn head(&self) -> TypeHead {
        self.0.head
    }

    /// The symbol at the root, if one is.
    pub fn symbol(&self) -> Option<TypeSymbol> {
        match self.head() {
            TypeHead::Data(symbol) => Some(symbol),
            TypeHead::Var(_) | TypeHead::Function => None,
        }
    }

    /// The types under the root.
    pub fn args(&self) -> &[Type] {
        &self.0.args
    }

    /// Whether no variable occurs in it.
    pub fn is_ground(&self) -> bool {
        self.0.ground
    }

    /// A declared type with each variable `n` replaced by `args[n]`.
    pub fn instantiate(&self, args: &[Type]) -> Type {
        match self.head() {
            _ if self.is_ground() => self.clone(),
            TypeHead::Var(var) => args[var.0 as usize].clone(),
            head => deep(|| Self::new(head, self.args().iter().map(|arg| arg.instantiate(args)))),
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (&self.0, &other.0);
        Arc::ptr_eq(one, other)
            || (one.hash == other.hash && one.head == other.head && one.args == other.args)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
