//! The contexts in a rule, read back from the guards and the calls into which they are elaborated.

use lopper_heap::Symbol;
use lopper_program::{Clause, Expr, Guard, Pattern, Program, Var};
use lopper_signature::{Builtin, CONS};

use crate::calculus::Calculus;
use crate::formula::Op;

/// The pattern `E[inner]`.
#[derive(Clone, Copy)]
pub(super) struct Splitting<'c> {
    /// It stands for the whole pattern in the left side.
    pub whole: Var,
    pub inner: &'c Pattern,
    plug: Symbol,
}

impl<'c> Splitting<'c> {
    /// That of the guard `let [.., Pair(trail, inner), ..] = split(whole, [], [])`.
    pub fn of(calculus: &Calculus, guard: &'c Guard) -> Option<Self> {
        let Guard::Let(ways, Expr::App(split, args)) = guard else { return None };
        let &[_, plug] = calculus.contexts.iter().find(|it| it[0] == *split)?;
        let inner = ways.children().get(1)?.children().first()?.children().get(1)?;
        if let Expr::Var(whole) = args[0] { Some(Self { whole, inner, plug }) } else { None }
    }

    /// The `t` of `E[t]`, if `expr` is that for this same context.
    pub fn filler<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let Expr::App(plug, args) = expr else { return None };
        (*plug == self.plug && args[0] == Expr::Var(self.whole)).then(|| &args[2])
    }

    /// The operations of the nodes that can lie above the hole, if it is always a child of one.
    pub fn operations(&self, program: &Program, calculus: &Calculus) -> Option<Vec<Op>> {
        let mut operations = Vec::new();
        for equation in &program.function(self.plug)?.equations {
            if !self.is_hole(equation, &equation.body) {
                let Expr::App(node, args) = &equation.body else { return None };
                operations.push(calculus.node_op(*node)?);
                self.has_hole(equation, &args[0]).then_some(())?;
            }
        }
        Some(operations)
    }

    /// Whether `expr`, in an equation of `plug`, is the filler or this context around it.
    fn is_hole(&self, equation: &Clause, expr: &Expr) -> bool {
        match expr {
            Expr::Var(var) => equation.patterns[2] == Pattern::Var(*var),
            Expr::App(symbol, _) => *symbol == self.plug,
            _ => false,
        }
    }

    fn has_hole(&self, equation: &Clause, mut list: &Expr) -> bool {
        while let Expr::App(symbol, args) = list
            && [CONS.symbol(), Builtin::Append.symbol()].contains(symbol)
        {
            if *symbol == CONS.symbol() && self.is_hole(equation, &args[0]) {
                return true;
            }
            list = &args[1];
        }
        false
    }
}

/// A rule, without any context that is around both of its sides and passes on their values.
pub(super) struct Core<'c> {
    pub left: &'c Pattern,
    pub guards: &'c [Guard],
    pub right: &'c Expr,
}

impl<'c> Core<'c> {
    pub fn of(program: &Program, calculus: &Calculus, clause: &'c Clause) -> Self {
        let core = Self { left: &clause.patterns[0], guards: &clause.guards, right: &clause.body };
        core.inside(program, calculus).unwrap_or(core)
    }

    fn inside(&self, program: &Program, calculus: &Calculus) -> Option<Self> {
        let (first, guards) = self.guards.split_first()?;
        let splitting = Splitting::of(calculus, first)?;
        (*self.left == Pattern::Var(splitting.whole)).then_some(())?;
        splitting.operations(program, calculus)?;
        Some(Self { left: splitting.inner, guards, right: splitting.filler(self.right)? })
    }
}
