//! The size-change graphs of some functions' calls, read off their equations.
//!
//! An argument descends if it is a part of the pattern, or if it is an integer that falls while a
//! test bounds it from below. The gap between two integer parameters can descend too.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use lopper_heap::Symbol;
use lopper_program::{CallGraph, Clause, Expr, Literal, Program};
use lopper_signature::{Builtin, FALSE, TRUE, Type, TypeHead};

use crate::open::{Bindings, Open, is_small, mentions};
use crate::rules::conditions;

/// Gaps are followed only among this many parameters.
const MAX_GAPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Quantity {
    Parameter(usize),
    /// The second parameter less the first.
    Gap(usize, usize),
}

/// A call, with the quantities that it does not raise, and whether it lowers each.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub from: Symbol,
    pub to: Symbol,
    arcs: BTreeMap<(Quantity, Quantity), bool>,
}

impl Call {
    /// This call, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let mut arcs = BTreeMap::new();
        for (&(from, middle), &falls) in &self.arcs {
            for (&(_, to), &then_falls) in next.arcs.iter().filter(|arc| arc.0.0 == middle) {
                *arcs.entry((from, to)).or_default() |= falls || then_falls;
            }
        }
        Self { from: self.from, to: next.to, arcs }
    }

    /// Whether it could be repeated for ever, as far as its own arcs show.
    pub fn may_repeat(&self) -> bool {
        let descends = self.arcs.iter().any(|((from, to), falls)| from == to && *falls);
        self.from == self.to && !descends && self.then(self) == *self
    }
}

/// The calls among some mutually recursive functions.
pub(crate) fn calls(
    program: &Program,
    graph: &CallGraph,
    component: &[Symbol],
) -> Option<IndexSet<Call>> {
    let mut found = IndexSet::new();
    for &from in component {
        let equations = &program.function(from)?.equations;
        equations.iter().all(is_small).then_some(())?;
        for (index, clause) in equations.iter().enumerate() {
            let (next, lets) = (&mut clause.variables.len(), &mut Bindings::default());
            let params = Open::of_patterns(clause, next);
            // A call that looks like a part of such a pattern may evaluate to anything.
            if params.iter().flat_map(Open::parts).any(|part| part.is_call(program.signature())) {
                return None;
            }
            let mut site =
                Site { program, graph, from, params, bounds: Vec::new(), found: &mut found };
            equations[..index].iter().for_each(|earlier| site.assume_passed(earlier));
            let guards = conditions(clause, lets, next)?;
            let body = Open::of_expr(&clause.body, lets)?;
            for ((value, wanted), guard) in guards.iter().zip(&clause.guards) {
                site.visit_all(value, guard.expr(), lets);
                if *wanted == Open::constant(TRUE) {
                    site.assume(value, true);
                }
            }
            site.visit_all(&body, &clause.body, lets);
        }
    }
    Some(found)
}

/// `low <= high`, or `low < high`.
#[derive(Clone)]
struct Bound {
    low: Open,
    high: Open,
    is_strict: bool,
}

/// A place in an equation, and what is known there.
struct Site<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    from: Symbol,
    params: Vec<Open>,
    bounds: Vec<Bound>,
    found: &'a mut IndexSet<Call>,
}

fn as_builtin(term: &Open) -> Option<(Builtin, &[Open])> {
    if let Open::App(symbol, args) = term { Some((Builtin::of(*symbol)?, args)) } else { None }
}

fn is_at_least(term: &Open, least: i32) -> bool {
    matches!(term, Open::Literal(Literal::Int(value)) if *value >= least.into())
}

/// `Some` if `arg` is no larger than `pattern`, and then whether it is smaller.
fn shrinks(arg: &Open, pattern: &Open) -> Option<bool> {
    if arg == pattern {
        return Some(false);
    } else if !pattern.is_splice()
        && pattern.children().iter().any(|child| {
            shrinks(arg, if child.is_splice() { &child.children()[0] } else { child }).is_some()
        })
    {
        // A list in a function's pattern has an element beside its segment.
        return Some(true);
    }
    match (arg, pattern) {
        (Open::App(f, args), Open::App(g, patterns)) if f == g => args
            .iter()
            .zip(patterns)
            .try_fold(false, |any, (arg, pattern)| Some(shrinks(arg, pattern)? || any)),
        (Open::List(args), Open::List(items)) => {
            let mut rest = items.iter();
            let is_part = args.iter().all(|arg| rest.any(|item| item == arg));
            let elements = |items: &[Open]| items.iter().filter(|it| !it.is_splice()).count();
            is_part.then(|| elements(args) < elements(items))
        }
        _ => None,
    }
}

impl Site<'_> {
    fn assume(&mut self, test: &Open, holds: bool) {
        let (low, high, is_strict) = match as_builtin(test) {
            Some((Builtin::Less, [a, b]) | (Builtin::Greater, [b, a])) => (a, b, true),
            Some((Builtin::LessOrEqual, [a, b]) | (Builtin::GreaterOrEqual, [b, a])) => {
                (a, b, false)
            }
            Some((Builtin::Not, [inner])) => return self.assume(inner, !holds),
            Some((Builtin::If, [a, b, no])) if holds && *no == Open::constant(FALSE) => {
                return [a, b].into_iter().for_each(|it| self.assume(it, true));
            }
            Some((Builtin::If, [a, yes, b])) if !holds && *yes == Open::constant(TRUE) => {
                return [a, b].into_iter().for_each(|it| self.assume(it, false));
            }
            _ => return,
        };
        let (low, high) = if holds { (low, high) } else { (high, low) };
        self.bounds.push(Bound {
            low: low.clone(),
            high: high.clone(),
            is_strict: is_strict == holds,
        });
    }

    /// An earlier equation that matches everything can only have failed by its guard.
    fn assume_passed(&mut self, earlier: &Clause) {
        let [lopper_program::Guard::Test(test)] = &earlier.guards[..] else { return };
        let mut bindings = Bindings::default();
        for (pattern, param) in
            Open::of_patterns(earlier, &mut earlier.variables.len()).iter().zip(&self.params)
        {
            if !matches!(pattern, Open::Var(var) if bindings.insert(*var, param.clone()).is_none())
            {
                return;
            }
        }
        if let Some(test) = Open::of_expr(test, &mut bindings) {
            self.assume(&test, false);
        }
    }

    /// `term` is `expr` with its `let`s put in. But those are evaluated whether or not they are used.
    fn visit_all(&mut self, term: &Open, expr: &Expr, lets: &Bindings) {
        self.visit(term);
        for part in expr.descendants() {
            if let Expr::Let(var, _) = part {
                self.visit(&lets[&var.index()]);
            }
        }
    }

    fn visit(&mut self, term: &Open) {
        match term {
            Open::App(symbol, parts) if *symbol == Builtin::If.symbol() => {
                self.visit(&parts[0]);
                for (branch, holds) in [(&parts[1], true), (&parts[2], false)] {
                    let known = self.bounds.len();
                    self.assume(&parts[0], holds);
                    self.visit(branch);
                    self.bounds.truncate(known);
                }
                return;
            }
            Open::App(symbol, args) => {
                if self.graph.are_mutual(self.from, *symbol) {
                    self.record(*symbol, self.arcs(*symbol, args));
                } else if let [Open::Name(to), list] = &args[..]
                    && self.graph.are_mutual(self.from, *to)
                    && self.is_traversal(*symbol)
                {
                    let smaller = (0..self.params.len())
                        .filter(|&at| shrinks(list, &self.params[at]).is_some());
                    let arcs =
                        smaller.map(|at| ((Quantity::Parameter(at), Quantity::Parameter(0)), true));
                    self.record(*to, arcs.collect());
                    return self.visit(list);
                }
            }
            Open::Name(to) if self.graph.are_mutual(self.from, *to) => {
                self.record(*to, BTreeMap::new())
            }
            _ => {}
        }
        term.children().iter().for_each(|child| self.visit(child));
    }

    /// Whether its type leaves it nothing to apply its first argument to, but its second's elements.
    fn is_traversal(&self, function: Symbol) -> bool {
        let info = &self.program.signature()[function];
        let [mapper, list] = &info.params[..] else { return false };
        let (TypeHead::Function, [element, result]) = (mapper.head(), mapper.args()) else {
            return false;
        };
        matches!(element.head(), TypeHead::Var(_))
            && *list == Type::list(element.clone())
            && !mentions(result, |head| head == element.head())
            && !mentions(&info.result, |head| head == TypeHead::Function)
    }

    fn record(&mut self, to: Symbol, arcs: BTreeMap<(Quantity, Quantity), bool>) {
        self.found.insert(Call { from: self.from, to, arcs });
    }

    fn arcs(&self, to: Symbol, args: &[Open]) -> BTreeMap<(Quantity, Quantity), bool> {
        let mut arcs = BTreeMap::new();
        for (at, param) in self.params.iter().enumerate() {
            for (place, arg) in args.iter().enumerate() {
                let change = shrinks(arg, param).or(self.falls(arg, param).then_some(true));
                arcs.extend(
                    change.map(|falls| {
                        ((Quantity::Parameter(at), Quantity::Parameter(place)), falls)
                    }),
                );
            }
        }
        let count = if to == self.from { args.len().min(MAX_GAPS) } else { 0 };
        for (low, high) in (0..count).flat_map(|low| (0..count).map(move |high| (low, high))) {
            let (start, end) = (&self.params[low], &self.params[high]);
            let rises = matches!(as_builtin(&args[low]), Some((Builtin::Add, [n, by])) if n == start && is_at_least(by, 1));
            let is_bounded = self.bounds.iter().any(|it| it.low == *start && it.high == *end);
            if low != high && args[high] == *end && (args[low] == *start || (rises && is_bounded)) {
                arcs.insert((Quantity::Gap(low, high), Quantity::Gap(low, high)), rises);
            }
        }
        arcs
    }

    /// Whether `arg` is an integer below `param`, which a literal bounds from below.
    fn falls(&self, arg: &Open, param: &Open) -> bool {
        let mut bounds =
            self.bounds.iter().filter(|it| it.high == *param && matches!(it.low, Open::Literal(_)));
        match as_builtin(arg) {
            Some((Builtin::Subtract, [n, by])) => {
                n == param && is_at_least(by, 1) && bounds.next().is_some()
            }
            Some((Builtin::Divide, [n, by])) => {
                n == param
                    && is_at_least(by, 2)
                    && bounds.any(|it| is_at_least(&it.low, i32::from(!it.is_strict)))
            }
            _ => false,
        }
    }
}
