//! Finds where clogging would change the results of a REC program.
//!
//! REC matches a stuck call like a constructor, and goes on to the next rule. Lopper stops at the
//! first equation that might yet apply. The two agree on a function whose equations exclude each
//! other and look only at constructors. Any other function must never be given a stuck call.

use lopper_heap::Symbol;
use lopper_program::{Clause, Expr, Function, Guard, Pattern, Program};
use lopper_signature::{Builtin, Role, Signature, TypeSymbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sorts::sort_of;

/// Comparing every two equations of a function is not tried with more than this many.
const MAX_COMPARED: usize = 2_000;

/// The functions whose stuck calls have to be turned into constructors.
pub(super) fn must_be_total(program: &Program) -> FxHashSet<Symbol> {
    let signature = program.signature();
    let mut by_result: FxHashMap<TypeSymbol, Vec<&Function>> = FxHashMap::default();
    let mut inspected = Vec::new();
    let mut total = FxHashSet::default();
    for function in program.functions() {
        by_result.entry(sort_of(&signature[function.symbol].result)).or_default().push(function);
        if !ignores_clogging(signature, function) {
            inspected.extend(inspected_sorts(signature, function));
        }
        // A call in a pattern can be written only as a constructor.
        total.extend(function.equations.iter().flat_map(|clause| nested_calls(signature, clause)));
    }
    inspected.extend(total.iter().map(|&symbol| sort_of(&signature[symbol].result)));
    let mut seen = FxHashSet::default();
    while let Some(sort) = inspected.pop() {
        if !seen.insert(sort) {
            continue;
        }
        let fields = signature[sort].constructors.iter().flat_map(|&it| &signature[it].params);
        inspected.extend(fields.map(sort_of));
        for function in by_result.get(&sort).into_iter().flatten() {
            if !function.equations.iter().any(matches_everything) {
                // Its new last equation overlaps the others.
                total.insert(function.symbol);
                inspected.extend(inspected_sorts(signature, function));
            }
        }
    }
    total
}

pub(super) fn matches_everything(clause: &Clause) -> bool {
    let all_variables = clause.patterns.iter().all(|pattern| matches!(pattern, Pattern::Var(_)));
    all_variables && clause.variables.len() == clause.patterns.len() && clause.guards.is_empty()
}

fn nested_calls(signature: &Signature, clause: &Clause) -> impl Iterator<Item = Symbol> {
    let symbols = clause.patterns.iter().flat_map(Pattern::symbols);
    symbols.filter(|&symbol| signature[symbol].role != Role::Constructor)
}

/// The sorts of the arguments, and of all that the conditions mention.
fn inspected_sorts(signature: &Signature, function: &Function) -> Vec<TypeSymbol> {
    let tests = function.equations.iter().flat_map(|clause| &clause.guards).map(test);
    let compared = tests.flat_map(Expr::children).filter_map(|side| match side {
        Expr::App(symbol, _) => Some(&signature[*symbol].result),
        _ => None,
    });
    signature[function.symbol].params.iter().chain(compared).map(sort_of).collect()
}

fn test((Guard::Test(test) | Guard::Let(_, test)): &Guard) -> &Expr {
    test
}

fn is_equality(guard: &Guard) -> bool {
    matches!(test(guard), Expr::App(symbol, _) if *symbol == Builtin::Equal.symbol())
}

/// Whether each equation that applies in REC does so in Lopper, and those before it reject.
fn ignores_clogging(signature: &Signature, Function { equations, .. }: &Function) -> bool {
    let plain = |clause: &Clause| {
        clause.guards.iter().all(is_equality) && nested_calls(signature, clause).next().is_none()
    };
    let after_rejection = |(index, later): (usize, &Clause)| {
        equations[..index].iter().all(|earlier| exclusive(signature, earlier, later))
    };
    equations.len() <= MAX_COMPARED
        && equations.iter().all(plain)
        && equations.iter().enumerate().all(after_rejection)
}

/// Whether no call can meet both equations.
pub(super) fn exclusive(signature: &Signature, one: &Clause, other: &Clause) -> bool {
    if one.patterns.iter().zip(&other.patterns).any(|(one, other)| one.clashes_with(other)) {
        return true;
    }
    // The same left side, and then `t = c` against `t = d`, or `t = u` against `t <> u`.
    let first_difference = one.guards.iter().zip(&other.guards).find(|(a, b)| a != b);
    let constructor = |symbol: &Symbol| signature[*symbol].role == Role::Constructor;
    one.patterns == other.patterns
        && first_difference.is_some_and(|(a, b)| match (test(a).children(), test(b).children()) {
            (ones, others) if is_equality(a) != is_equality(b) => ones == others,
            _ if !is_equality(a) => false,
            ([t, Expr::App(c, _)], [u, Expr::App(d, _)]) => {
                t == u && c != d && constructor(c) && constructor(d)
            }
            _ => false,
        })
}
