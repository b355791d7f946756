//! Operations that are one machine instruction on small integers.
//!
//! Calling compiled code is cheap, but not beside a comparison. An operation is recognised by its
//! equations, whatever its name and wherever it is defined.

use lopper_heap::{Symbol, Term};
use lopper_language::Calculus;
use lopper_program::{Clause, Expr, Guard, Pattern, Program};
use lopper_rewrite::{Engine, Stopped};
use lopper_signature::{Builtin, TypeSymbol};

/// How deeply an operation may be defined in terms of others. It rules recursion out.
const NESTING: usize = 3;

/// What a function of two integers is known to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    Min,
    Max,
    Add,
    BitAnd,
    BitOr,
}

impl Shortcut {
    /// `function` must take two integers.
    pub fn of(engine: &Engine<'_>, function: Symbol) -> Result<Option<Self>, Stopped> {
        let program = engine.program();
        if !only_compares(program, function, NESTING) {
            return Ok(builtin(program, function, NESTING));
        }
        // Such a function cannot tell two pairs apart that are ordered alike.
        let mut results = [None; 3];
        for (result, pair) in results.iter_mut().zip([[0, 1], [1, 0], [0, 0]]) {
            *result = engine.call_function(function, &pair.map(Term::int))?.as_small_int();
        }
        Ok(match results {
            [Some(0), Some(0), Some(0)] => Some(Self::Min),
            [Some(1), Some(1), Some(0)] => Some(Self::Max),
            _ => None,
        })
    }

    /// The result, if both arguments are small.
    #[inline(always)]
    pub fn apply(self, a: &Term, b: &Term) -> Option<Term> {
        let (x, y) = a.as_small_int().zip(b.as_small_int())?;
        // Each arm builds its own term, so that only a sum is checked for overflow.
        Some(match self {
            Self::Min => Term::int(x.min(y)),
            Self::Max => Term::int(x.max(y)),
            Self::Add => Term::int(x + y),
            Self::BitAnd => Term::int(x & y),
            Self::BitOr => Term::int(x | y),
        })
    }
}

/// Whether an algebra's equations make it min and max on the integers.
pub fn is_min_max(engine: &Engine<'_>, names: &Calculus) -> Result<bool, Stopped> {
    let on_integers =
        engine.program().signature()[names.plus].result.symbol() == Some(TypeSymbol::INT);
    Ok(on_integers
        && Shortcut::of(engine, names.plus)? == Some(Shortcut::Min)
        && Shortcut::of(engine, names.times)? == Some(Shortcut::Max))
}

/// The commutative built-in to which a function passes its two arguments.
fn builtin(program: &Program, function: Symbol, nesting: usize) -> Option<Shortcut> {
    match Builtin::of(function) {
        Some(Builtin::Add) => return Some(Shortcut::Add),
        Some(Builtin::BitAnd) => return Some(Shortcut::BitAnd),
        Some(Builtin::BitOr) => return Some(Shortcut::BitOr),
        _ => {}
    }
    let Clause { patterns, guards, body, .. } = program.function(function)?.equations.first()?;
    let ([Pattern::Var(a), Pattern::Var(b)], [], Expr::App(callee, args)) =
        (&patterns[..], &guards[..], body)
    else {
        return None;
    };
    let [Expr::Var(x), Expr::Var(y)] = &args[..] else { return None };
    let passes_both = a != b && ((x, y) == (a, b) || (x, y) == (b, a));
    builtin(program, *callee, nesting.checked_sub(1).filter(|_| passes_both)?)
}

/// Whether all that a function does with its arguments is to compare them and choose among them.
fn only_compares(program: &Program, function: Symbol, nesting: usize) -> bool {
    use Builtin::{Equal, Greater, GreaterOrEqual, If, Less, LessOrEqual, Not, NotEqual};
    if let Some(builtin) = Builtin::of(function) {
        let allowed = [If, Not, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
        return allowed.contains(&builtin);
    }
    let (Some(function), Some(nesting)) = (program.function(function), nesting.checked_sub(1))
    else {
        return false;
    };
    let is_plain = |expr: &Expr| match expr {
        Expr::Var(_) => true,
        Expr::App(symbol, _) => only_compares(program, *symbol, nesting),
        _ => false,
    };
    function.equations.iter().all(|clause| {
        clause.patterns.iter().all(Pattern::matches_any_head)
            && clause.guards.iter().all(|guard| matches!(guard, Guard::Test(_)))
            && clause.exprs().flat_map(Expr::descendants).all(is_plain)
    })
}
