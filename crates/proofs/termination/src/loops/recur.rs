//! Endless reductions that are no loops, in the spirit of Emmes, Enger and Giesl, *Proving
//! Non-looping Non-termination Automatically*.
//!
//! A guessed family is rewritten innermost, as a whole. Where a rule would eat its way through an
//! iterated context, an induction takes all those steps at once. The search ends well on reaching a
//! term of a family that it has passed.

use indexmap::IndexSet;
use lopper_limits::Allowance;
use lopper_symbolic::sat::Attempt;
use lopper_symbolic::{Rewriter, Rule, Term, Trs};

use super::families::Vocabulary;
use crate::iterated::{Exponent, IteratedContexts, Parameter};
use crate::proof::{Induction, Recurrence, Rewrite, RuleUse};

/// From one guess.
const MAX_USES: usize = 60;
const MAX_SIZE: usize = 400;

/// Looks for a recurrence from the left sides of `rules`, in about `effort` uses of rules.
pub(crate) fn recur(
    trs: &Trs,
    rules: &IndexSet<&Rule>,
    effort: usize,
    allowance: &Allowance,
) -> Attempt<Recurrence> {
    let vocabulary = Vocabulary::new(&trs.rules);
    let iterated =
        IteratedContexts { contexts: &vocabulary.contexts, own_symbols: trs.signature.len() };
    let runner = Runner { rewriter: Rewriter::new(&trs.rules), iterated: &iterated };
    for rule in rules {
        let mut fuel = effort / rules.len();
        for family in vocabulary.families(&iterated, &rule.lhs).map(|family| iterated.tidy(&family))
        {
            if fuel == 0 || allowance.check().is_err() {
                break;
            }
            fuel -= 1;
            if let Some(found) = runner.run(family, &mut fuel)
                && trs.signature.is_well_sorted([&iterated.sample(&found.start)])
            {
                return Attempt::Found(found);
            }
        }
    }
    Attempt::GaveUp
}

struct Runner<'a> {
    rewriter: Rewriter<'a>,
    iterated: &'a IteratedContexts<'a>,
}

/// How one turn changes the exponent of an argument.
struct Change {
    context: usize,
    from: usize,
    to: usize,
}

impl Runner<'_> {
    fn run(&self, mut term: Term, fuel: &mut usize) -> Option<Recurrence> {
        // The terms that took a plain step at the root, each with the number of uses before it.
        let (mut passed, mut uses) = (Vec::<(Term, usize)>::new(), Vec::new());

        while uses.len() < MAX_USES && term.size() <= MAX_SIZE {
            *fuel = fuel.saturating_sub(1);
            let rule_use = self.next_use(&term)?;
            let position = rule_use.rewrite.position.clone();
            let redex = term.at(&position)?;
            for (start, since) in &passed {
                if let Some(next) = self.parameters(start, redex) {
                    let (contexts, uses) =
                        (self.iterated.contexts.to_vec(), uses.split_off(*since));
                    return Some(Recurrence {
                        contexts,
                        start: start.clone(),
                        uses,
                        position,
                        next,
                    });
                }
            }
            if position.is_root() && rule_use.induction.is_none() {
                passed.push((term, uses.len()));
            }
            term = rule_use.rewrite.result.clone();
            uses.push(rule_use);
        }
        None
    }

    /// An innermost one.
    fn next_use(&self, term: &Term) -> Option<RuleUse> {
        let is_call = |part: &Term| self.rewriter.candidates(part.root()).next().is_some();
        let calls: Vec<_> = term.positions().filter(|(_, part)| is_call(part)).collect();
        calls.into_iter().rev().find_map(|(position, call)| {
            let (rule, result, induction) = match self.rewriter.root_steps(call).next() {
                Some((rule, result)) => (rule, result, None),
                None => {
                    [Parameter::N, Parameter::M].into_iter().find_map(|it| self.induce(call, it))?
                }
            };
            let result =
                Some(term.replace(&position, result)).filter(|it| it.size() <= MAX_SIZE)?;
            let (rule, result) = (self.rewriter.rules()[rule].clone(), self.iterated.tidy(&result));
            Some(RuleUse { rewrite: Rewrite { rule, position, result }, induction })
        })
    }

    /// Sees what a rule does to a call once `parameter` is raised, and tries to repeat that until the
    /// parameter is used up. Returns the rule and the result.
    fn induce(
        &self,
        call: &Term,
        parameter: Parameter,
    ) -> Option<(usize, Term, Option<Induction>)> {
        let iterated = self.iterated;
        let raise = |it| Exponent::of(it).plus(usize::from(it == parameter), Exponent::constant(1));
        let raised = iterated.substitute(call, &raise);
        let (rule, reduct) = self.rewriter.root_steps(&raised).next()?;
        let reduct = iterated.tidy(&reduct);
        let mut peelings = (0..iterated.contexts.len()).map(|it| (it, iterated.peel(it, &reduct)));
        let (outer, (growth, next)) = peelings.find(|(_, (_, core))| core.root() == call.root())?;
        let changes = raised.args().iter().zip(next.args()).map(|(from, to)| self.change(from, to));
        let changes: Vec<_> = changes.collect();

        let room = |(arg, change): (&Term, &Option<Change>)| {
            let Change { context, from, to } = change.as_ref()?;
            iterated.peel(*context, arg).0.factors[parameter as usize]
                .checked_div(from.checked_sub(*to)?)
        };
        let count = call.args().iter().zip(&changes).filter_map(room).min().filter(|&it| it > 0)?;
        let [done, left] = [Parameter::Done, Parameter::Left].map(Exponent::of);
        let generalise = |(arg, change): (&Term, &Option<Change>)| {
            let Some(Change { context, from, to }) = *change else { return arg.clone() };
            let (mut exponent, core) = iterated.peel(context, arg);
            let (down, up) = (from.saturating_sub(to), to.saturating_sub(from));
            exponent.factors[parameter as usize] -= down * count;
            iterated.build(context, exponent.plus(down, left).plus(up, done), &core)
        };
        let inner = Term::app(call.root()?, call.args().iter().zip(&changes).map(generalise));
        let invariant = iterated.build(outer, Exponent::ZERO.plus(growth.constant, done), &inner);

        let ([before, after], turns) =
            (iterated.around_turn(&invariant), Exponent::ZERO.plus(count, Exponent::of(parameter)));
        let (position, _) = before.positions().find(|(_, part)| part.root() == call.root())?;
        let holds = iterated.tidy(&self.rewriter.rules()[rule].apply_at(&before, &position)?)
            == after
            && iterated.turn(&invariant, Exponent::ZERO, turns) == *call;
        let result = iterated.turn(&invariant, turns, Exponent::ZERO);
        holds.then_some((rule, result, Some(Induction { invariant, position, turns })))
    }

    fn change(&self, before: &Term, after: &Term) -> Option<Change> {
        (0..self.iterated.contexts.len()).find_map(|context| {
            let [(from, core), (to, same)] =
                [before, after].map(|it| self.iterated.peel(context, it));
            (core == same && from != to).then_some(Change {
                context,
                from: from.constant,
                to: to.constant,
            })
        })
    }

    /// The exponents for the two parameters that take `family` to `member`.
    fn parameters(&self, family: &Term, member: &Term) -> Option<[Exponent; 2]> {
        let (iterated, mut equations) = (self.iterated, Vec::new());
        let mut pending = vec![(family.clone(), member.clone())];
        while let Some((one, other)) = pending.pop() {
            let mut peelings = (0..iterated.contexts.len()).map(|it| (it, iterated.peel(it, &one)));
            if let Some((context, (exponent, core))) =
                peelings.find(|(_, (it, _))| it.factors != [0; 4])
            {
                let (wanted, rest) = iterated.peel(context, &other);
                equations.push((exponent, wanted));
                pending.push((core, rest));
            } else {
                (one.root() == other.root()).then_some(())?;
                pending.extend(one.args().iter().cloned().zip(other.args().iter().cloned()));
            }
        }
        let constants = solve(&equations, |own, wanted| wanted.constant.checked_sub(own.constant))?;
        let [by_n, by_m] =
            [0, 1].map(|index| solve(&equations, |_, wanted| Some(wanted.factors[index])));
        let (by_n, by_m) = (by_n?, by_m?);
        let next = [0, 1]
            .map(|it| Exponent { constant: constants[it], factors: [by_n[it], by_m[it], 0, 0] });
        let image = |it: Parameter| next.get(it as usize).copied().unwrap_or(Exponent::ZERO);
        (iterated.substitute(family, &image) == *member).then_some(next)
    }
}

/// Values of the two parameters that give the first exponent of each equation, less its constant,
/// the value that `target` reads from the equation.
fn solve(
    equations: &[(Exponent, Exponent)],
    target: impl Fn(&Exponent, &Exponent) -> Option<usize>,
) -> Option<[usize; 2]> {
    let targets: Vec<_> =
        equations.iter().map(|(own, it)| target(own, it)).collect::<Option<_>>()?;
    let most = targets.iter().copied().max().unwrap_or(0);
    (0..=most).flat_map(|n| (0..=most).map(move |m| [n, m])).find(|[n, m]| {
        let values = equations.iter().map(|(own, _)| own.factors[0] * n + own.factors[1] * m);
        values.eq(targets.iter().copied())
    })
}
