//! Finds out whether a call that did not return never will.

use indexmap::IndexSet;
use lopper_heap::{Symbol, Term};
use lopper_limits::{Limit, deep};
use lopper_program::Expr;
use lopper_rewrite::{Probe, Valuation};
use lopper_signature::{Builtin, as_bool};

use super::Checker;
use crate::finding::{Counterexample, Exhibit, Replay};
use crate::testing::{Judgement, Stop, within_limits};

/// How many calls are followed in search of one that repeats.
const MAX_CALLS: usize = 8;

type Call = (Symbol, Vec<Term>);

/// A value, or the first call on the way to it that does not return.
type Progress = Result<Term, Call>;

impl Checker<'_, '_, '_> {
    pub(super) fn returns(&self, function: Symbol, args: &[Term]) -> Result<Judgement, Limit> {
        if within_limits(self.lab.call(function, args))?.is_some() {
            return Ok(Judgement::Holds);
        }
        let term =
            |(function, args): &Call| self.lab.signature().app(*function, args.iter().cloned());
        let mut chain = IndexSet::from([(function, args.to_vec())]);
        let example = |fault: &str, first: &Call, more: Option<Vec<Term>>| {
            let mut exhibits = vec![("call", Exhibit::Term(term(first)))];
            exhibits.extend(more.map(|calls| ("leads_to", Exhibit::Terms(calls))));
            let replay = Replay::Call(term(first), Some(self.lab.calls()));
            Counterexample { fault: fault.into(), exhibits, replay }
        };
        while chain.len() <= MAX_CALLS
            && let Some(Some(next)) = within_limits(self.inner_call(&chain[chain.len() - 1]))?
        {
            let fault = match chain.contains(&next) {
                true => "a call leads to itself",
                false if self.always_recurs(next.0) => {
                    "every call of the last function leads to another"
                }
                false => {
                    chain.insert(next);
                    continue;
                }
            };
            let calls = chain.iter().skip(1).chain([&next]).map(term).collect();
            return Ok(Judgement::Fails(example(fault, &chain[0], Some(calls))));
        }
        Ok(Judgement::RunsAway(example("a call did not return within the limits", &chain[0], None)))
    }

    /// Whether its first equation takes all arguments, and calls it again whatever they are.
    fn always_recurs(&self, function: Symbol) -> bool {
        let Some(first) = self.lab.program.function(function).and_then(|it| it.equations.first())
        else {
            return false;
        };
        let mut pending = vec![&first.body];
        let mut evaluated = std::iter::from_fn(|| {
            pending.pop().inspect(|expr| match expr.as_builtin() {
                Some((Builtin::If, parts)) => pending.push(&parts[0]),
                Some((Builtin::Verbatim, _)) => {}
                _ => pending.extend(expr.children()),
            })
        });
        first.takes_all()
            && first.applied_variables().is_empty()
            && evaluated.any(|expr| matches!(expr, Expr::App(symbol, _) if *symbol == function))
    }

    /// The first call in the right side for `call` that does not return.
    fn inner_call(&self, (function, args): &Call) -> Result<Option<Call>, Stop> {
        for equation in self.lab.program.function(*function).iter().flat_map(|it| &it.equations) {
            match self.lab.probe(equation, args)? {
                Probe::Rejects => {}
                Probe::Clogs => break,
                Probe::Applies(mut valuation) => {
                    return Ok(self.progress(&equation.body, &mut valuation)?.err());
                }
            }
        }
        Ok(None)
    }

    fn progress(&self, expr: &Expr, valuation: &mut Valuation) -> Result<Progress, Stop> {
        let strict = match (expr, expr.as_builtin()) {
            (Expr::Let(..), _) | (_, Some((Builtin::If, _))) => &expr.children()[..1],
            (_, Some((Builtin::Verbatim, _))) => &[],
            _ => expr.children(),
        };
        let mut args = Vec::new();
        for child in strict {
            match deep(|| self.progress(child, valuation))? {
                Ok(value) => args.push(value),
                Err(call) => return Ok(Err(call)),
            }
        }
        match expr {
            Expr::Let(var, parts) => {
                valuation.variables.push(*var);
                valuation.values.append(&mut args);
                deep(|| self.progress(&parts[1], valuation))
            }
            Expr::App(symbol, parts)
                if *symbol == Builtin::If.symbol()
                    && let Some(truth) = as_bool(&args[0]) =>
            {
                deep(|| self.progress(&parts[if truth { 1 } else { 2 }], valuation))
            }
            Expr::App(symbol, _) if self.lab.program.function(*symbol).is_some() => {
                let result = within_limits(self.lab.call(*symbol, &args)).map_err(Stop::Run)?;
                Ok(result.ok_or((*symbol, args)))
            }
            _ => self.lab.evaluate(expr, valuation).map(Ok),
        }
    }
}
