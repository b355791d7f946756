//! Terms with variables, whose lists are flat sequences of elements and segments.

use indexmap::IndexMap;
use lopper_heap::{Symbol, Term, View};
use lopper_program::{Clause, Expr, Literal, Pattern, Var};
use lopper_signature::{
    Builtin, CONS, NIL, Role, Signature, Type, TypeHead, TypeSymbol, as_cons, cons, nil,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Larger clauses are only tested. This also bounds the recursion over open terms.
const MAX_SIZE: usize = 2000;

/// A pattern, or an expression without `let`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Open {
    Var(usize),
    Literal(Literal),
    /// A symbol passed by name.
    Name(Symbol),
    App(Symbol, Vec<Open>),
    /// Never a lone splice, and none of its splices holds a `List`.
    List(Vec<Open>),
    /// `..xs`, only as an item of a list.
    Splice(Box<Open>),
}

/// Terms for variables.
pub(crate) type Bindings = FxHashMap<usize, Open>;

/// Whether a clause is small enough to be reasoned about.
pub(crate) fn is_small(clause: &Clause) -> bool {
    clause.all_patterns().flat_map(Pattern::descendants).nth(MAX_SIZE).is_none()
        && clause.exprs().flat_map(Expr::descendants).nth(MAX_SIZE).is_none()
}

impl Open {
    pub fn constant(symbol: Symbol) -> Self {
        Self::App(symbol, Vec::new())
    }

    pub fn spliced(self) -> Self {
        Self::Splice(Box::new(self))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for item in items {
            match item {
                Self::Splice(inner) => flat.extend(inner.into_items()),
                element => flat.push(element),
            }
        }
        match &flat[..] {
            [Self::Splice(only)] => (**only).clone(),
            _ => Self::List(flat),
        }
    }

    /// The elements and segments of a term that is a list.
    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            other => vec![other.spliced()],
        }
    }

    fn applied(symbol: Symbol, args: Vec<Self>) -> Self {
        let (is_cons, is_append) = (symbol == CONS.symbol(), symbol == Builtin::Append.symbol());
        if !(is_cons || is_append || symbol == NIL) {
            return Self::App(symbol, args);
        }
        let item =
            |(index, arg): (_, Self)| if is_cons && index == 0 { arg } else { arg.spliced() };
        Self::list(args.into_iter().enumerate().map(item))
    }

    /// Each `_` becomes the variable `next`, which is then raised.
    pub fn of_pattern(pattern: &Pattern, next: &mut usize) -> Self {
        let args = pattern.children().iter().map(|child| Self::of_pattern(child, next)).collect();
        match pattern {
            Pattern::Wildcard => Self::fresh(next),
            Pattern::Var(var) => Self::Var(var.index()),
            Pattern::Literal(literal) => Self::Literal(literal.clone()),
            Pattern::Unapplied(symbol) => Self::Name(*symbol),
            Pattern::App(symbol, _) => Self::applied(*symbol, args),
            Pattern::Segment(_) => Self::applied(Builtin::Append.symbol(), args),
        }
    }

    /// The left side of a clause, with its wildcards numbered from `next` on.
    pub fn of_patterns(clause: &Clause, next: &mut usize) -> Vec<Self> {
        clause.patterns.iter().map(|pattern| Self::of_pattern(pattern, next)).collect()
    }

    pub fn fresh(next: &mut usize) -> Self {
        *next += 1;
        Self::Var(*next - 1)
    }

    /// With each variable of `lets` replaced. `None` if that makes it too large.
    pub fn of_expr(expr: &Expr, lets: &mut Bindings) -> Option<Self> {
        let open = match expr {
            Expr::Var(var) => lets.get(&var.index()).cloned().unwrap_or(Self::Var(var.index())),
            Expr::Unknown(_) => return None,
            Expr::Literal(literal) => Self::Literal(literal.clone()),
            Expr::Unapplied(symbol) => Self::Name(*symbol),
            // What it holds is not evaluated, so it does not stand for the same as elsewhere.
            Expr::App(symbol, _) if *symbol == Builtin::Verbatim.symbol() => return None,
            Expr::App(symbol, args) => {
                let args = args.iter().map(|arg| Self::of_expr(arg, lets));
                Self::applied(*symbol, args.collect::<Option<_>>()?)
            }
            Expr::Let(var, parts) => {
                let value = Self::of_expr(&parts[0], lets)?;
                lets.insert(var.index(), value);
                Self::of_expr(&parts[1], lets)?
            }
        };
        let fits = open.parts().nth(MAX_SIZE).is_none();
        fits.then_some(open)
    }

    /// A value, unless it is too large or is none.
    pub fn of_value(value: &Term, signature: &Signature) -> Option<Self> {
        size_up_to(value, MAX_SIZE)?;
        Some(match value.view() {
            View::Int(number) => Self::Literal(Literal::Int(number.into())),
            View::BigInt(number) => Self::Literal(Literal::Int(number.clone())),
            View::Str(text) => Self::Literal(Literal::Str(text.into())),
            View::App(_) if value.is_opaque() || signature.as_unapplied(value).is_some() => {
                return None;
            }
            View::App(head) => {
                let args =
                    value.args().map(|it| lopper_limits::deep(|| Self::of_value(&it, signature)));
                Self::applied(head.symbol(), args.collect::<Option<_>>()?)
            }
        })
    }

    pub fn to_expr(&self) -> Expr {
        match self {
            Self::Var(var) => Expr::Var(Var(*var as u32)),
            Self::Literal(literal) => Expr::Literal(literal.clone()),
            Self::Name(symbol) => Expr::Unapplied(*symbol),
            Self::App(symbol, args) => Expr::App(*symbol, args.iter().map(Self::to_expr).collect()),
            Self::Splice(inner) => inner.to_expr(),
            Self::List(items) => items.iter().rfold(Expr::App(NIL, [].into()), |rest, item| {
                let symbol =
                    if item.is_splice() { Builtin::Append.symbol() } else { CONS.symbol() };
                Expr::App(symbol, [item.to_expr(), rest].into())
            }),
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::App(_, children) | Self::List(children) => children,
            Self::Splice(inner) => std::slice::from_ref(inner),
            Self::Var(_) | Self::Literal(_) | Self::Name(_) => &[],
        }
    }

    /// This term and all under it, in pre-order.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.children().iter().rev()))
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.parts().filter_map(|part| if let Self::Var(var) = part { Some(*var) } else { None })
    }

    pub fn is_splice(&self) -> bool {
        matches!(self, Self::Splice(_))
    }

    /// Whether its root is a function or an operator.
    pub fn is_call(&self, signature: &Signature) -> bool {
        matches!(self, Self::App(symbol, _) if signature[*symbol].role != Role::Constructor)
    }

    /// With each variable replaced, from left to right.
    pub fn map_variables(&self, replace: &mut impl FnMut(usize) -> Self) -> Self {
        let mut each = |terms: &[Self]| terms.iter().map(|it| it.map_variables(replace)).collect();
        match self {
            Self::App(symbol, args) => Self::App(*symbol, each(args)),
            Self::List(items) => Self::list(each(items)),
            Self::Splice(inner) => inner.map_variables(replace).spliced(),
            Self::Var(var) => replace(*var),
            leaf => leaf.clone(),
        }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Self {
        self.map_variables(&mut |var| bindings.get(&var).cloned().unwrap_or(Self::Var(var)))
    }

    /// With one child replaced.
    pub fn with_child(&self, index: usize, child: Self) -> Self {
        let mut children = self.children().to_vec();
        children[index] = child;
        match self {
            Self::App(symbol, _) => Self::App(*symbol, children),
            Self::List(_) => Self::list(children),
            _ => children.remove(0).spliced(),
        }
    }

    /// The children of a constructor or a list of type `ty`, with their types.
    pub fn typed_children(&self, ty: &Type, signature: &Signature) -> Vec<(&Self, Type)> {
        let types = match self {
            Self::App(symbol, _) => argument_types(signature, *symbol, ty),
            Self::List(items) => {
                let of = |item: &Self| if item.is_splice() { ty } else { &ty.args()[0] }.clone();
                items.iter().map(of).collect()
            }
            _ => vec![ty.clone()],
        };
        self.children().iter().zip(types).collect()
    }

    /// Whether `ty` gives a type to each of its constructors, as a type variable does not.
    pub fn is_typed(&self, ty: &Type, signature: &Signature) -> bool {
        let head = match self {
            Self::App(symbol, _) if !self.is_call(signature) => signature[*symbol].result.symbol(),
            Self::List(_) => Some(TypeSymbol::LIST),
            _ => return true,
        };
        head == ty.symbol()
            && self.typed_children(ty, signature).iter().all(|(it, ty)| it.is_typed(ty, signature))
    }

    /// Adds the types of the variables of a pattern.
    pub fn type_variables(
        &self,
        ty: &Type,
        signature: &Signature,
        types: &mut IndexMap<usize, Type>,
    ) {
        if let Self::Var(var) = self {
            types.insert(*var, ty.clone());
        }
        for (child, ty) in self.typed_children(ty, signature) {
            child.type_variables(&ty, signature, types);
        }
    }

    /// Whether a pattern has the type `ty`.
    pub fn fits(&self, ty: &Type, signature: &Signature) -> bool {
        let head = match self {
            Self::Var(_) | Self::Splice(_) => return true,
            Self::Name(symbol) => return ty.is_instance_of(&type_of_name(signature, *symbol)),
            Self::Literal(Literal::Int(_)) => TypeHead::Data(TypeSymbol::INT),
            Self::Literal(Literal::Str(_)) => TypeHead::Data(TypeSymbol::STRING),
            Self::List(_) => TypeHead::Data(TypeSymbol::LIST),
            Self::App(symbol, _) => signature[*symbol].result.head(),
        };
        head == ty.head()
            && self.typed_children(ty, signature).iter().all(|(it, ty)| it.fits(ty, signature))
    }

    /// The instance of a pattern.
    pub fn to_term(&self, signature: &Signature, value: &impl Fn(usize) -> Term) -> Term {
        match self {
            Self::Var(var) => value(*var),
            Self::Literal(literal) => literal.to_term(),
            Self::Name(symbol) => signature.unapplied(*symbol),
            Self::App(symbol, args) => {
                signature.app(*symbol, args.iter().map(|arg| arg.to_term(signature, value)))
            }
            Self::Splice(inner) => inner.to_term(signature, value),
            Self::List(items) => items.iter().rfold(nil(), |rest, item| {
                let term = item.to_term(signature, value);
                match item.is_splice() {
                    true => lopper_signature::list(elements(&term).into_iter(), rest),
                    false => cons(term, rest),
                }
            }),
        }
    }
}

/// With each later occurrence of a variable renamed. `copies` gets each old and new name.
pub(crate) fn linear(
    patterns: &[Open],
    next: &mut usize,
    copies: &mut Vec<(usize, usize)>,
) -> Vec<Open> {
    let mut seen = FxHashSet::default();
    let mut rename = |var| {
        if seen.insert(var) {
            return Open::Var(var);
        }
        copies.push((var, *next));
        Open::fresh(next)
    };
    patterns.iter().map(|pattern| pattern.map_variables(&mut rename)).collect()
}

/// The nodes of a term written out, unless they are more than `most`.
pub fn size_up_to(term: &Term, most: usize) -> Option<usize> {
    let (mut size, mut pending) = (0, vec![term.borrowed()]);
    while let Some(term) = pending.pop() {
        size += 1 + term.literal_bytes() / 8;
        if size > most {
            return None;
        }
        pending.extend(term.args());
    }
    Some(size)
}

/// The elements of a list, as far as it is known.
pub(crate) fn elements(list: &Term) -> Vec<Term> {
    let cells = std::iter::successors(as_cons(list.borrowed()), |(_, rest)| as_cons(*rest));
    cells.map(|(first, _)| first.to_term()).collect()
}

/// The types of the arguments of a constructor that builds a `ty`.
pub(crate) fn argument_types(signature: &Signature, symbol: Symbol, ty: &Type) -> Vec<Type> {
    signature[symbol].params.iter().map(|param| param.instantiate(ty.args())).collect()
}

pub(crate) fn type_of_name(signature: &Signature, symbol: Symbol) -> Type {
    Type::function(signature[symbol].params.iter().cloned(), signature[symbol].result.clone())
}

pub(crate) fn mentions(ty: &Type, wanted: impl Fn(TypeHead) -> bool + Copy) -> bool {
    wanted(ty.head()) || ty.args().iter().any(|arg| lopper_limits::deep(|| mentions(arg, wanted)))
}

/// With `Int` for each variable.
pub(crate) fn grounded(ty: &Type) -> Type {
    match ty.head() {
        _ if ty.is_ground() => ty.clone(),
        TypeHead::Var(_) => Type::constant(TypeSymbol::INT),
        head => lopper_limits::deep(|| Type::new(head, ty.args().iter().map(grounded))),
    }
}

/// Whether a term of type `ty` can have a part, itself included, whose type is `wanted`.
pub(crate) fn can_hold(signature: &Signature, ty: &Type, wanted: impl Fn(&Type) -> bool) -> bool {
    // Polymorphic recursion can put endlessly many types inside one.
    const MAX_TYPES: usize = 256;
    let (mut pending, mut seen) = (vec![ty.clone()], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if wanted(&ty) || seen.len() > MAX_TYPES {
            return true;
        }
        for &symbol in ty.symbol().iter().flat_map(|&data| &signature[data].constructors) {
            let inside = argument_types(signature, symbol, &ty);
            pending.extend(inside.into_iter().filter(|ty| seen.insert(ty.clone())));
        }
    }
    false
}
