//! Abstract interpretation of functions on shapes: a result holds that of every member.

use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_program::{Clause, Expr, Guard, Literal, Pattern, Program};
use lopper_signature::{Builtin, CONS, NIL};

use super::shape::{Shape, all};
use crate::algebra::prelude;
use lopper_facts::Range;

/// The expressions that one question may evaluate. After them, any result is possible.
const FUEL: u32 = 1000;

/// What is known of each variable of a clause, by its number.
type Bindings = Vec<Option<Shape>>;

pub(super) struct Interpreter<'p> {
    program: &'p Program,
    /// The prelude's `length`, whose result has a lower bound before the list's end is known.
    length: Option<Symbol>,
    fuel: u32,
    /// The functions that are in an equation that may not apply. They are not entered again.
    guessing: Vec<Symbol>,
}

fn number(literal: &Literal) -> Shape {
    let Literal::Int(number) = literal else { return Shape::Any };
    i64::try_from(number).map_or(Shape::Any, |number| Shape::Int(Range::only(number)))
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, length: prelude(program, "length"), fuel: 0, guessing: Vec::new() }
    }

    /// Whether `predicate` is sure not to be `true` of any member of `shape`.
    pub fn excludes(&mut self, predicate: Symbol, shape: &Shape) -> bool {
        self.fuel = FUEL;
        self.call(predicate, std::slice::from_ref(shape), Some(false).into()).truth() == Some(false)
    }

    /// `stuck` stands for the result where no equation applies.
    fn call(&mut self, function: Symbol, args: &[Shape], stuck: Shape) -> Shape {
        let Some(definition) = self.program.function(function) else { return Shape::Any };
        if self.guessing.contains(&function) {
            return Shape::Any;
        }
        let (guesses, mut results, mut otherwise) = (self.guessing.len(), Vec::new(), Some(stuck));
        for clause in &definition.equations {
            let mut bindings = vec![None; clause.variables.len()];
            match self.applies(clause, args, &mut bindings) {
                Some(false) => continue,
                Some(true) => otherwise = None,
                None => self.guessing.push(function),
            }
            results.push(self.evaluate(&clause.body, &mut bindings));
            if otherwise.is_none() {
                break;
            }
        }
        self.guessing.truncate(guesses);
        results.into_iter().chain(otherwise).reduce(Shape::join).unwrap_or(Shape::Any)
    }

    fn applies(
        &mut self,
        clause: &Clause,
        args: &[Shape],
        bindings: &mut Bindings,
    ) -> Option<bool> {
        let pairs = clause.patterns.iter().zip(args);
        let matches = all(pairs.map(|(pattern, arg)| self.matches(pattern, arg, bindings)));
        let guards = clause.guards.iter().map(|guard| {
            let result = self.evaluate(guard.expr(), bindings);
            match guard {
                Guard::Test(_) => result.truth(),
                Guard::Let(pattern, _) => self.matches(pattern, &result, bindings),
            }
        });
        all(std::iter::once(matches).chain(guards))
    }

    /// The variables that it leaves unbound may have any value.
    fn matches(&mut self, pattern: &Pattern, shape: &Shape, bound: &mut Bindings) -> Option<bool> {
        match (pattern, shape) {
            (Pattern::Wildcard, _) => Some(true),
            (Pattern::Var(var), _) => match bound[var.index()].replace(shape.clone()) {
                Some(earlier) => earlier.equal(shape, &mut self.fuel),
                None => Some(true),
            },
            (Pattern::Literal(literal), _) => number(literal).equal(shape, &mut self.fuel),
            (Pattern::App(one, _), Shape::Node(other, _)) if one != other => Some(false),
            (Pattern::App(_, patterns), Shape::Node(_, args)) => {
                let pairs = patterns.iter().zip(&**args);
                all(pairs.map(|(pattern, arg)| deep(|| self.matches(pattern, arg, bound))))
            }
            _ => None,
        }
    }

    fn evaluate(&mut self, expr: &Expr, bindings: &mut Bindings) -> Shape {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Shape::Any };
        self.fuel = fuel;
        let mut evaluate = |expr, bindings: &mut _| deep(|| self.evaluate(expr, bindings));
        match (expr, expr.as_builtin()) {
            (Expr::Var(var), _) => bindings[var.index()].clone().unwrap_or(Shape::Any),
            (Expr::Literal(literal), _) => number(literal),
            (Expr::Unapplied(symbol), _) => Shape::Name(*symbol),
            (Expr::Unknown(_), _) => Shape::Any,
            (Expr::Let(var, parts), _) => {
                bindings[var.index()] = Some(evaluate(&parts[0], bindings));
                evaluate(&parts[1], bindings)
            }
            (_, Some((Builtin::If, [test, yes, no]))) => match evaluate(test, bindings).truth() {
                Some(truth) => evaluate(if truth { yes } else { no }, bindings),
                None => evaluate(yes, bindings).join(evaluate(no, bindings)),
            },
            (Expr::App(symbol, args), _) => {
                let args: Vec<_> = args.iter().map(|arg| evaluate(arg, bindings)).collect();
                self.apply(*symbol, &args)
            }
        }
    }

    fn apply(&mut self, symbol: Symbol, args: &[Shape]) -> Shape {
        let less = |a: &Shape, b: &Shape| a.range().less(b.range());
        let not = |truth: Option<bool>| Shape::from(truth.map(|truth| !truth));
        match (Builtin::of(symbol), args) {
            (None, [list]) if Some(symbol) == self.length => Shape::Int(length(list)),
            (None, _) if self.program.function(symbol).is_some() => {
                self.call(symbol, args, Shape::Any)
            }
            (None, _) => Shape::Node(symbol, args.into()),
            (Some(Builtin::Apply), [Shape::Name(name), args @ ..]) => self.apply(*name, args),
            (Some(Builtin::Apply | Builtin::Append | Builtin::Closure), _) => Shape::Any,
            (Some(Builtin::Not), [a]) => not(a.truth()),
            (Some(Builtin::Negate), [a]) => Shape::Int(a.range().negated()),
            (Some(Builtin::Equal), [a, b]) => a.equal(b, &mut self.fuel).into(),
            (Some(Builtin::NotEqual), [a, b]) => not(a.equal(b, &mut self.fuel)),
            (Some(Builtin::Less), [a, b]) => less(a, b).into(),
            (Some(Builtin::Greater), [a, b]) => less(b, a).into(),
            (Some(Builtin::LessOrEqual), [a, b]) => not(less(b, a)),
            (Some(Builtin::GreaterOrEqual), [a, b]) => not(less(a, b)),
            (Some(ordering), _) if ordering.on_integers().is_some() => Shape::Any,
            (Some(operator), [a, b]) => Shape::Int(a.range().apply(operator, b.range())),
            (Some(_), _) => Shape::Any,
        }
    }
}

fn length(mut list: &Shape) -> Range {
    let mut known = 0;
    while let Shape::Node(symbol, args) = list
        && *symbol == CONS.symbol()
    {
        (known, list) = (known + 1, &args[1]);
    }
    if matches!(list, Shape::Node(NIL, _)) { Range::only(known) } else { Range::at_least(known) }
}
