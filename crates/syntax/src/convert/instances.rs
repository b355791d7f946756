//! The types at which laws use their symbols.
//!
//! A law holds at the types of its variables, and a rewrite system has one profile for a symbol. So
//! a constructor such as that of lists may be used at one type, which becomes a sort. A function
//! with a type parameter may not, since its rules would pass for rules about all its instances.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_program::{Expr, Formula};
use lopper_source::wording::quote;
use lopper_source::{Fallible, Location};
use lopper_term::{Builtin, Inference, Role, Signature, Slot, Type, TypeSymbol};

use crate::document::Document;

/// For each symbol, the types of its arguments and then its own.
#[derive(Default)]
pub(super) struct Instances(IndexMap<Symbol, Vec<Type>>);

impl Instances {
    /// Adds the symbols of a first-order law, which is named `at`.
    pub fn add(&mut self, document: &Document, law: &Formula, at: &Location) -> Fallible<()> {
        let (signature, printer) = (document.program().signature(), document.printer());
        for (symbol, types) in uses(signature, law) {
            let (info, name) = (&signature[symbol], quote(printer.name(symbol)));
            let show = |types: &[Type]| {
                let (result, params) = types.split_last().expect("a symbol has a type");
                let function = Type::function(params.to_vec(), result.clone());
                quote(&printer.show_type(if params.is_empty() { result } else { &function }))
            };
            let is_general = !info.params.iter().chain([&info.result]).all(Type::is_ground);
            let is_function = info.role != Role::Constructor && Builtin::of(symbol).is_none();
            if is_general && is_function {
                let cause = format!("this law is about {name} only as {}", show(&types));
                return Err(at
                    .error(cause)
                    .note("a rewrite rule would hold at every type that the function has")
                    .help(format!("declare {name} with that type")));
            }
            let first = self.0.entry(symbol).or_insert_with(|| types.clone());
            if *first != types {
                let cause =
                    format!("the laws use {name} as {} and as {}", show(first), show(&types));
                return Err(at
                    .error(cause)
                    .note("in a rewrite system a symbol has one type")
                    .help("declare a type without parameters for one of the two"));
            }
        }
        Ok(())
    }

    /// The types of the arguments of a symbol that the laws use, and its own.
    pub fn of(&self, symbol: Symbol) -> Option<(Vec<Type>, Type)> {
        let (result, params) = self.0.get(&symbol)?.split_last()?;
        Some((params.to_vec(), result.clone()))
    }
}

/// Each occurrence of a symbol in a law, with its types there.
fn uses(signature: &Signature, law: &Formula) -> Vec<(Symbol, Vec<Type>)> {
    let mut inference = Inference::default();
    let mut variables: Vec<Slot> =
        law.binders.iter().map(|it| inference.instantiate(&it.ty, &mut Vec::new())).collect();
    variables.resize_with(law.clause.variables.len(), || inference.fresh());
    let sides = inference.fresh();
    let mut typing = Typing { signature, inference, variables, uses: Vec::new() };
    law.clause.body.children().iter().for_each(|side| typing.expr(side, sides));

    let slots = typing.uses.iter().flat_map(|(_, slots)| slots).copied();
    let mut types = typing.inference.solutions(slots).into_iter();
    let solved =
        |(symbol, slots): &(_, Vec<_>)| (*symbol, types.by_ref().take(slots.len()).collect());
    typing.uses.iter().map(solved).collect()
}

struct Typing<'s> {
    signature: &'s Signature,
    inference: Inference<()>,
    variables: Vec<Slot>,
    uses: Vec<(Symbol, Vec<Slot>)>,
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
                self.uses.push((*symbol, slots.clone()));
                args.iter().zip(&slots).for_each(|(arg, &slot)| deep(|| self.expr(arg, slot)));
                slots[args.len()]
            }
            Expr::Literal(_) => self.inference.constant(TypeSymbol::INT),
            Expr::Unapplied(_) | Expr::Unknown(_) => unreachable!("the law is first-order"),
        };
        assert!(self.inference.unify(found, expected, ()), "the law has been checked");
    }
}
