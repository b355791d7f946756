//! The types at which laws use their symbols.
//!
//! A law holds at the types of its variables, and a rewrite system has one profile for a symbol. So
//! a polymorphic symbol becomes one symbol for each type that it is used at. The sorts are the types
//! that the laws mention, with one sort for all type variables, and a polymorphic law becomes an
//! equation for each instance that stays within them.

use indexmap::IndexSet;
use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_program::{Expr, Formula};
use lopper_signature::{
    Builtin, Inference, Role, Signature, Slot, Type, TypeHead, TypeSymbol, TypeVar,
};
use lopper_source::wording::quote;
use lopper_source::{Fallible, Location};
use lopper_symbolic::{Rule, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::inhabited::is_inhabited;
use crate::document::Document;

/// The most instances of one law that are tried.
const MAX_INSTANCES: usize = 100_000;

/// For each application in a law, the types of its arguments and then its own.
pub(super) type Instance = FxHashMap<*const Expr, Vec<Type>>;

/// A first-order law, with the most general types that its binders allow.
pub(super) struct Law<'d> {
    pub formula: &'d Formula,
    at: &'d Location,
    uses: Vec<Use<Type>>,
    binders: Vec<Type>,
    /// The binders that are not on both sides.
    loose: Vec<usize>,
    /// How many type variables its applications have. Any others come after those.
    variables: usize,
}

/// An application, its symbol, and the types of its arguments and then its own.
type Use<T> = (*const Expr, Symbol, Vec<T>);

impl<'d> Law<'d> {
    /// `written` has the types of the binders, and `rule` is the law without types.
    pub fn new(
        document: &Document,
        (formula, at): (&'d Formula, &'d Location),
        written: &[Type],
        rule: &Rule,
    ) -> Fallible<Self> {
        let (uses, binders) = infer(document.program().signature(), formula, written);
        uses.iter().try_for_each(|(_, symbol, types)| check_use(document, *symbol, types, at))?;
        let parts = parts(uses.iter().flat_map(|(.., types)| types).cloned());
        let variables = parts.iter().filter(|ty| matches!(ty.head(), TypeHead::Var(_))).count();
        let is_loose = |&it: &usize| {
            [&rule.lhs, &rule.rhs].iter().any(|side| !side.vars().contains(&Var(it as u32)))
        };
        let loose = (0..binders.len()).filter(is_loose).collect();
        Ok(Self { formula, at, uses, binders, loose, variables })
    }

    /// The types of each application, with `args` for the type variables.
    fn profiles(&self, args: &[Type]) -> impl Iterator<Item = Vec<Type>> {
        self.uses.iter().map(|(.., types)| types.iter().map(|ty| put(ty, args)).collect())
    }
}

/// The sort for all type variables.
fn any() -> Type {
    Type::var(TypeVar(0))
}

/// A type with `args` for its first variables, and [`any`] for the rest.
fn put(ty: &Type, args: &[Type]) -> Type {
    match ty.head() {
        _ if ty.is_ground() => ty.clone(),
        TypeHead::Var(var) => args.get(var.0 as usize).cloned().unwrap_or_else(any),
        head => deep(|| Type::new(head, ty.args().iter().map(|arg| put(arg, args)))),
    }
}

/// Some types, and then all those inside them.
fn parts(types: impl IntoIterator<Item = Type>) -> IndexSet<Type> {
    let (mut parts, mut next) = (IndexSet::from_iter(types), 0);
    while let Some(ty) = parts.get_index(next).cloned() {
        parts.extend(ty.args().iter().cloned());
        next += 1;
    }
    parts
}

/// Each law as it is written, and then the other instances.
pub(super) fn instances<'l, 'd>(
    document: &Document,
    laws: &'l [Law<'d>],
) -> Fallible<Vec<(&'l Law<'d>, Instance)>> {
    let profiles: IndexSet<_> = laws.iter().flat_map(|law| law.profiles(&[])).collect();
    let sorts = parts([any()].into_iter().chain(profiles.iter().flatten().cloned()));
    let signature = document.program().signature();
    let with_terms = with_terms(signature, &sorts, &profiles);
    let (mut written, mut others) = (Vec::new(), Vec::new());
    for law in laws {
        let count = sorts.len().saturating_pow(law.variables as u32);
        if count > MAX_INSTANCES {
            let error = law.at.error("this law has too many instances");
            return Err(error.help("state it with fewer type variables"));
        }
        for number in 0..count {
            let digit = |place| number / sorts.len().pow(place) % sorts.len();
            let args: Vec<_> =
                (0..law.variables as u32).map(|it| sorts[digit(it)].clone()).collect();
            if !law.profiles(&args).flatten().all(|ty| sorts.contains(&ty)) {
                continue;
            }
            // Rewriting can drop such a variable, and with it the reason why the law holds.
            let mut loose = law.loose.iter().map(|&it| (it, put(&law.binders[it], &args)));
            let empty =
                loose.find(|(_, ty)| !with_terms.contains(ty) && !is_inhabited(signature, ty));
            let applications = law.uses.iter().map(|&(application, ..)| application);
            let instance = (law, applications.zip(law.profiles(&args)).collect());
            match (empty, number) {
                (None, 0) => written.push(instance),
                (None, _) => others.push(instance),
                (Some((binder, ty)), 0) => {
                    let name = quote(&law.formula.clause.variables[binder]);
                    let ty = quote(&document.printer().show_type(&ty));
                    return Err(law
                        .at
                        .error(format!("this law says nothing, since {ty} has no values"))
                        .note("a rewrite rule would hold all the same")
                        .help(format!("remove {name}, or give {ty} a value")));
                }
                (Some(_), _) => {}
            }
        }
    }
    written.extend(others);
    Ok(written)
}

/// The sorts that have a value, or a term of values and of symbols with these profiles.
fn with_terms<'t>(
    signature: &Signature,
    sorts: &'t IndexSet<Type>,
    profiles: &'t IndexSet<Vec<Type>>,
) -> FxHashSet<&'t Type> {
    let mut found: FxHashSet<_> = sorts.iter().filter(|ty| is_inhabited(signature, ty)).collect();
    let mut profiles = profiles.iter().filter_map(|types| types.split_last()).collect::<Vec<_>>();
    while let Some(place) = profiles.iter().position(|it| it.1.iter().all(|ty| found.contains(ty)))
    {
        found.insert(profiles.swap_remove(place).0);
    }
    found
}

/// Refuses a polymorphic function at a type without variables, since its rules would pass for rules
/// about all its instances.
fn check_use(document: &Document, symbol: Symbol, types: &[Type], at: &Location) -> Fallible<()> {
    let (info, printer) = (&document.program().signature()[symbol], document.printer());
    let is_general = !info.params.iter().chain([&info.result]).all(Type::is_ground);
    let is_function = info.role != Role::Constructor && Builtin::of(symbol).is_none();
    if !(is_general && is_function && types.iter().all(Type::is_ground)) {
        return Ok(());
    }
    let (result, params) = types.split_last().expect("a symbol has a type");
    let function = Type::function(params.to_vec(), result.clone());
    let shown = quote(&printer.show_type(if params.is_empty() { result } else { &function }));
    let name = quote(printer.name(symbol));
    Err(at
        .error(format!("this law is about {name} only as {shown}"))
        .note("a rewrite rule would hold at every type that the function has")
        .help(format!("declare {name} with that type")))
}

/// The applications in a law, and the types of its binders.
fn infer(signature: &Signature, law: &Formula, written: &[Type]) -> (Vec<Use<Type>>, Vec<Type>) {
    let (mut inference, mut parameters) = (Inference::default(), Vec::new());
    let mut variables: Vec<Slot> =
        written.iter().map(|ty| inference.instantiate(ty, &mut parameters)).collect();
    variables.resize_with(law.clause.variables.len(), || inference.fresh());
    let sides = inference.fresh();
    let mut typing = Typing { signature, inference, variables, uses: Vec::new() };
    law.clause.body.children().iter().for_each(|side| typing.expr(side, sides));

    let slots = typing.uses.iter().flat_map(|(.., slots)| slots);
    let slots = slots.chain(&typing.variables[..written.len()]).copied();
    let mut types = typing.inference.solutions(slots).into_iter();
    let solved = |(application, symbol, slots): &Use<Slot>| {
        (*application, *symbol, types.by_ref().take(slots.len()).collect())
    };
    (typing.uses.iter().map(solved).collect(), types.collect())
}

struct Typing<'s> {
    signature: &'s Signature,
    inference: Inference<()>,
    variables: Vec<Slot>,
    uses: Vec<Use<Slot>>,
}

impl Typing<'_> {
    fn expr(&mut self, expr: &Expr, expected: Slot) {
        let found = match expr {
            Expr::Var(var) => self.variables[var.index()],
            Expr::Let(var, parts) => {
                deep(|| self.expr(&parts[0], self.variables[var.index()]));
                return deep(|| self.expr(&parts[1], expected));
            }
            Expr::App(symbol, args) => {
                let (info, mut parameters) = (&self.signature[*symbol], Vec::new());
                let types = info.params.iter().chain([&info.result]);
                let slots: Vec<_> =
                    types.map(|ty| self.inference.instantiate(ty, &mut parameters)).collect();
                self.uses.push((expr, *symbol, slots.clone()));
                args.iter().zip(&slots).for_each(|(arg, &slot)| deep(|| self.expr(arg, slot)));
                slots[args.len()]
            }
            Expr::Literal(_) => self.inference.constant(TypeSymbol::INT),
            Expr::Unapplied(_) | Expr::Unknown(_) => unreachable!("the law is first-order"),
        };
        assert!(self.inference.unify(found, expected, ()), "the law has been checked");
    }
}
