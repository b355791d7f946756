//! Systems that are plain rewrite systems already, and so have the same steps as one.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_program::{Alphabet, Clause, Expr, Head, Literal, Program, RuleId, Scope};
use lopper_signature::Role;
use lopper_symbolic::{Rule, Signature, Term, Trs};

use crate::open::is_small;

#[derive(PartialEq, Eq, Hash)]
enum Letter {
    Constructor(Symbol),
    Literal(Literal),
}

/// The constructors and literals met so far.
struct Data<'p> {
    program: &'p Program,
    signature: Signature,
    symbols: IndexMap<Letter, lopper_symbolic::Symbol>,
}

/// The rules without their types, if they have no guard, call or segment, and apply wherever they
/// match.
pub(super) fn plain_system(program: &Program, rules: &[RuleId]) -> Option<Trs> {
    let mut data = Data { program, signature: Signature::default(), symbols: IndexMap::new() };
    let translate = |&id: &RuleId| {
        let rule = &program[id];
        // Where a type has parameters, a match may be of another instance, or be the tail of a list.
        (!rule.at_root && rule.ty.args().is_empty()).then(|| data.rule(&rule.clause))?
    };
    let rules = rules.iter().map(translate).collect::<Option<_>>()?;
    Some(Trs { signature: data.signature, rules })
}

impl Data<'_> {
    fn rule(&mut self, clause: &Clause) -> Option<Rule> {
        // Written out, a `let` could make a small clause huge.
        let has_let = clause.body.descendants().any(|it| matches!(it, Expr::Let(..)));
        (clause.guards.is_empty() && is_small(clause) && !has_let).then_some(())?;
        let mut scope = Scope::new(clause);
        let lhs = scope.pattern(&clause.patterns[0], self).ok()?;
        Some(Rule::new(lhs, scope.expr(&clause.body, self).ok()?).canonical())
            .filter(Rule::is_proper)
    }
}

impl Alphabet for Data<'_> {
    type Letter = Letter;
    type Obstacle = ();

    fn letter(&self, head: Head<'_>) -> Result<Letter, ()> {
        match head {
            Head::Literal(literal) => Ok(Letter::Literal(literal.clone())),
            Head::Matched(symbol) | Head::Applied(symbol, _)
                if self.program.signature()[symbol].role == Role::Constructor =>
            {
                Ok(Letter::Constructor(symbol))
            }
            _ => Err(()),
        }
    }

    fn apply(&mut self, letter: Letter, args: Vec<Term>) -> Result<Term, ()> {
        let signature = &mut self.signature;
        let declare = || signature.add(&format!("f{}", signature.len()), args.len());
        Ok(Term::app(*self.symbols.entry(letter).or_insert_with(declare), args))
    }
}
