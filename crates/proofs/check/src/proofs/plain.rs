//! Systems that are plain rewrite systems already, and so have the same steps as one.

use std::ops::RangeFrom;

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_program::{Clause, Expr, Literal, Pattern, Program, RuleId};
use lopper_signature::Role;
use lopper_symbolic::{Rule, Signature, Term, Trs, Var};

use crate::open::is_small;

#[derive(PartialEq, Eq, Hash)]
enum Head<'p> {
    Constructor(Symbol),
    Literal(&'p Literal),
}

struct Translator<'p> {
    program: &'p Program,
    signature: Signature,
    symbols: IndexMap<Head<'p>, lopper_symbolic::Symbol>,
}

/// The rules without their types, if they have no guard, call or segment, and apply wherever they
/// match.
pub(super) fn plain_system(program: &Program, rules: &[RuleId]) -> Option<Trs> {
    let mut translator =
        Translator { program, signature: Signature::default(), symbols: IndexMap::new() };
    let translate = |&id: &RuleId| {
        let rule = &program[id];
        // Where a type has parameters, a match may be of another instance, or be the tail of a list.
        (!rule.at_root && rule.ty.args().is_empty()).then(|| translator.rule(&rule.clause))?
    };
    let rules = rules.iter().map(translate).collect::<Option<_>>()?;
    Some(Trs { signature: translator.signature, rules })
}

impl<'p> Translator<'p> {
    fn rule(&mut self, clause: &'p Clause) -> Option<Rule> {
        (clause.guards.is_empty() && is_small(clause)).then_some(())?;
        let lhs = self.pattern(&clause.patterns[0], &mut (clause.variables.len() as u32..))?;
        Some(Rule::new(lhs, self.expr(&clause.body)?).canonical()).filter(Rule::is_proper)
    }

    fn pattern(&mut self, pattern: &'p Pattern, wildcards: &mut RangeFrom<u32>) -> Option<Term> {
        let args = pattern.children().iter().map(|child| self.pattern(child, wildcards));
        let args = args.collect::<Option<_>>()?;
        match pattern {
            Pattern::Wildcard => Some(Term::var(Var(wildcards.next()?))),
            Pattern::Var(var) => Some(Term::var(Var(var.0))),
            Pattern::Literal(literal) => self.app(Head::Literal(literal), args),
            Pattern::App(symbol, _) => self.app(Head::Constructor(*symbol), args),
            Pattern::Unapplied(_) | Pattern::Segment(_) => None,
        }
    }

    fn expr(&mut self, expr: &'p Expr) -> Option<Term> {
        let args = expr.children().iter().map(|child| self.expr(child)).collect::<Option<_>>()?;
        match expr {
            Expr::Var(var) => Some(Term::var(Var(var.0))),
            Expr::Literal(literal) => self.app(Head::Literal(literal), args),
            Expr::App(symbol, _) => self.app(Head::Constructor(*symbol), args),
            Expr::Unknown(_) | Expr::Unapplied(_) | Expr::Let(..) => None,
        }
    }

    fn app(&mut self, head: Head<'p>, args: Vec<Term>) -> Option<Term> {
        if matches!(head, Head::Constructor(it) if self.program.signature()[it].role != Role::Constructor)
        {
            return None;
        }
        let signature = &mut self.signature;
        let declare = || signature.add(&format!("f{}", signature.len()), args.len());
        Some(Term::app(*self.symbols.entry(head).or_insert_with(declare), args))
    }
}
