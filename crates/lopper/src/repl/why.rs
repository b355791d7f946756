//! `:why`: puts the reference matcher's trials into words.

use lopper_heap::{Symbol, Term};
use lopper_language::{Focus, Input};
use lopper_program::{Expr, Guard, Pattern, RuleId, SystemId, Var};
use lopper_rewrite::{Decision, Finding, Obstacle, Reason, Relation, Trial, stuck_call};
use lopper_signature::{Builtin, Type, as_unknown};

use super::screen::{Extent, Ink, Margin, Page};
use super::stepping::Stepper;
use super::walk::Mode;
use super::wording::{counted, refusal};
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;

/// How many calls are explained, where each is stuck on the next.
const CHAIN: usize = 4;
/// At how many subterms a rule is explained, when it is asked about by name.
const SITES: usize = 4;

/// The guards of an equation that is never reached need not end, so they get only so many calls.
const IDLE_CALLS: u64 = 100_000;

type Done = Result<(), Failure>;

struct Inquiry<'s, 'a> {
    job: &'s Job<'a>,
    page: Page<'s>,
}

/// `subject` is a rule, a term, or a rule and then a term. Without a term it is about the stepped one.
pub fn why(
    job: &Job<'_>,
    page: Page<'_>,
    stepper: &Stepper,
    subject: Option<&Input>,
    named: Option<&str>,
) -> Outcome {
    let (inquiry, system) = (Inquiry { job, page }, stepper.system(job.document, named)?);
    let (rule, term) = subject.map_or((None, None), |subject| inquiry.split(subject, system));
    let walk = stepper.walk();
    // Rules see a term once its calls have been evaluated.
    let asks_of_rules = rule.is_some() || named.is_some();
    let term = match term {
        None if asks_of_rules && walk.is_some_and(|walk| walk.mode == Mode::Calls) => {
            stepper.source(job.document)?
        }
        term => term,
    };
    let (term, ty) = match (term, walk) {
        (Some(input), _) => {
            let query = job.document.read(&input, None)?;
            let mut explained = Vec::new();
            if !asks_of_rules {
                let call = job.engine.outermost_call(&query).map_err(|it| job.stopped(it))?;
                call.map(|(function, args)| inquiry.call(function, &args, &mut explained))
                    .transpose()?;
            }
            let term = job.engine.normalise(&query).map_err(|it| job.stopped(it))?;
            if !asks_of_rules {
                inquiry.stuck(&term, &mut explained)?;
            }
            if !explained.is_empty() {
                return Ok(Status::Done);
            }
            (term, query.ty)
        }
        (None, Some(walk)) if walk.mode == Mode::Calls => {
            let (redexes, _) = walk.survey(&job.engine).map_err(|it| job.stopped(it))?;
            let next = redexes.first().map(|redex| {
                redex
                    .path
                    .iter()
                    .fold(walk.term().borrowed(), |term, &index| term.arg(index))
                    .to_term()
            });
            inquiry.next_call(walk.term(), next)?;
            return Ok(Status::Done);
        }
        (None, Some(walk)) => (walk.term().clone(), walk.ty.clone()),
        (None, None) => {
            return Err(refusal(
                "there is no term to ask about",
                "give one, as in `:why head([])`, or start with `:term TERM`",
            ));
        }
    };
    match (rule, system) {
        (Some(rule), _) => inquiry.rule(rule, &term, &ty, SITES)?,
        (None, Some(system)) => inquiry.system(system, &term, &ty)?,
        (None, None) => page.line(&format!("no call is stuck in {}", page.phrase(&term)))?,
    }
    Ok(Status::Done)
}

impl Inquiry<'_, '_> {
    /// The rule that a subject starts with, if it does, and its term, if it has one.
    fn split(&self, subject: &Input, system: Option<SystemId>) -> (Option<RuleId>, Option<Input>) {
        let (program, text) = (self.job.document.program(), subject.text());
        let first = text.split_whitespace().next().unwrap_or(text);
        let mut rules =
            system.into_iter().chain(program.systems()).flat_map(|it| program.rules_of(it));
        match rules.find(|&rule| *program[rule].name == *first) {
            Some(rule) => {
                (Some(rule), Some(subject.part(first.len()..text.len())).filter(|_| first != text))
            }
            None => (None, Some(subject.clone())),
        }
    }

    fn verdict(&self, margin: Margin, decision: Decision) -> Margin {
        let (ink, word) = match decision {
            Decision::Apply => (Ink::Good, "APPLY"),
            Decision::Reject => (Ink::Bad, "REJECT"),
            Decision::Clog => (Ink::Doubtful, "CLOG"),
        };
        margin.column(self.page.screen, ink, word, 6)
    }

    /// The call that is to be stepped next, or else the one that the term is stuck on.
    fn next_call(&self, term: &Term, next: Option<Term>) -> Done {
        let mut explained = Vec::new();
        match next {
            Some(next) => match next
                .symbol()
                .filter(|&it| self.job.document.program().function(it).is_some())
            {
                Some(function) => return self.call(function, &arguments(&next), &mut explained),
                None => {
                    return Ok(self.page.line(&format!(
                        "the next step is built in: {}",
                        self.page.phrase(&next)
                    ))?);
                }
            },
            None => self.stuck(term, &mut explained)?,
        }
        if explained.is_empty() {
            self.page.line(&format!("no call is stuck in {}", self.page.phrase(term)))?;
        }
        Ok(())
    }

    /// Explains the call that keeps `term` from being a value, unless that has been done.
    fn stuck(&self, term: &Term, explained: &mut Vec<Term>) -> Done {
        let call = stuck_call(self.job.document.program().signature(), term);
        let is_new = |call: &Term| {
            !explained.contains(call)
                && explained.len() < CHAIN
                && as_unknown(call.borrowed()).is_none()
        };
        let Some((symbol, call)) =
            call.filter(is_new).and_then(|call| Some((call.symbol()?, call)))
        else {
            return Ok(());
        };
        if !explained.is_empty() {
            self.page.line("")?;
        }
        if call != *term {
            self.page.line(&format!("{} is stuck on", self.page.phrase(term)))?;
        }
        let Some(builtin) = Builtin::of(symbol) else {
            return self.call(symbol, &arguments(&call), explained);
        };
        self.page.term(&Margin::default(), &call, Focus::default(), Extent::Paragraph)?;
        self.page.row(&Margin::default().and("  "), &self.builtin(builtin, &call))?;
        explained.push(call);
        Ok(())
    }

    fn builtin(&self, builtin: Builtin, call: &Term) -> String {
        let opaque = call.args().find(|arg| arg.is_opaque()).map(|arg| self.page.phrase(&arg));
        match (builtin, opaque) {
            (Builtin::Verbatim, _) => "a verbatim is not evaluated".into(),
            (Builtin::Equal | Builtin::NotEqual, _) => {
                "the sides are not identical, and no constructors clash in them".into()
            }
            (Builtin::If, Some(condition)) => {
                format!("the condition {condition} is neither true nor false")
            }
            (Builtin::Apply, Some(head)) => format!("it is not known which function {head} is"),
            (_, Some(argument)) => format!("this is built in, and needs the value of {argument}"),
            (Builtin::Divide | Builtin::Remainder, None) => "division by zero has no result".into(),
            (_, None) => "this is built in, and has no result for such an argument".into(),
        }
    }

    fn call(&self, function: Symbol, args: &[Term], explained: &mut Vec<Term>) -> Done {
        let (Self { job, page }, signature) = (self, self.job.document.program().signature());
        let call = signature.app(function, args.iter().cloned());
        page.term(&Margin::default(), &call, Focus::default(), Extent::Paragraph)?;
        explained.push(call);
        let mut trials = job.engine.explain_call(function, args).map_err(|it| job.stopped(it))?;
        let decider = trials.iter().position(|trial| trial.decision() != Decision::Reject);
        let spare = job.spare_engine(Some(IDLE_CALLS));
        for (index, trial) in trials.iter_mut().enumerate().filter(|(_, it)| it.is_unchecked()) {
            *trial = spare.explain_equation(function, index, args).unwrap_or(trial.clone());
        }
        let width = trials.len().to_string().len();
        for (index, trial) in trials.iter().enumerate() {
            let margin = Margin::default().and(&format!("  {:width$}  ", index + 1));
            let margin = match trial.is_unchecked() {
                true => margin.column(page.screen, Ink::Doubtful, "?", 6),
                false => self.verdict(margin, trial.decision()),
            };
            page.row(&margin, &page.printer.show_equation(function, trial.clause))?;
            match decider.filter(|&decider| decider < index && trial.decision() == Decision::Apply)
            {
                Some(decider) => {
                    let proviso = if trial.is_unchecked() {
                        "its guards take long to evaluate, "
                    } else {
                        ""
                    };
                    page.row(
                        &margin.blank(),
                        &format!("{proviso}but equation {} comes first", decider + 1),
                    )?;
                }
                None => self.findings(&margin.blank(), trial)?,
            }
        }
        let conclusion = match decider.map(|index| (index + 1, trials[index].decision())) {
            Some((number, Decision::Apply)) => format!("equation {number} rewrites the call"),
            Some((number, _)) => format!("the call is stuck: equation {number} clogs"),
            None if trials.is_empty() => {
                format!("the call is stuck: `{}` has no equations", page.printer.name(function))
            }
            None => "the call is stuck: every equation rejects it".into(),
        };
        page.line(&conclusion)?;
        let blocker = decider.and_then(|index| trials[index].blocker());
        blocker.map_or(Ok(()), |blocker| self.blocker(blocker, explained))
    }

    /// Goes on to the function that a clog is due to, if it is due to one.
    fn blocker(&self, blocker: &Term, explained: &mut Vec<Term>) -> Done {
        let program = self.job.document.program();
        let call = stuck_call(program.signature(), blocker);
        let is_function = call.and_then(|call| program.function(call.symbol()?)).is_some();
        if is_function { self.stuck(blocker, explained) } else { Ok(()) }
    }

    fn system(&self, system: SystemId, term: &Term, ty: &Type) -> Done {
        let (program, mut idle) = (self.job.document.program(), Vec::new());
        let relation = Relation::new(&self.job.engine, system, ty);
        for rule in program.rules_of(system) {
            let sites = relation.explain(rule, term, 1).map_err(|it| self.job.stopped(it))?;
            match sites.nearest.is_empty() {
                true => idle.push(&*program[rule].name),
                false => self.rule(rule, term, ty, 1)?,
            }
        }
        if !idle.is_empty() {
            self.page.line(&idle.join(", "))?;
            let margin = self.verdict(Margin::default().and("  "), Decision::Reject);
            self.page.row(&margin, "no subterm has the type and the root of the left side")?;
        }
        Ok(())
    }

    fn rule(&self, rule: RuleId, term: &Term, ty: &Type, kept: usize) -> Done {
        let (Self { job, page }, definition) = (self, &self.job.document.program()[rule]);
        let relation = Relation::new(&job.engine, rule.system, ty);
        let sites = relation.explain(rule, term, kept).map_err(|it| job.stopped(it))?;
        let text = job.document.show_rule(definition);
        let name = Margin::default().painted(page.screen, Ink::Accent, &definition.name).and(": ");
        page.row(&name, &text[definition.name.len() + 2..])?;
        let indented = |decision| self.verdict(Margin::default().and("  "), decision);
        for site in &sites.nearest {
            let margin = indented(site.trial.decision());
            page.term(&margin, term, Focus::on(&site.path), Extent::Item)?;
            self.findings(&margin.blank(), &site.trial)?;
        }
        let Some(nearest) = sites.nearest.first() else {
            let ty = page.printer.brief_type(&definition.ty);
            let cause = match sites.unlike {
                0 => format!("the rule rewrites `{ty}`, and no subterm has that type"),
                _ => format!("no subterm of the type `{ty}` has the root of the left side"),
            };
            return Ok(page.row(&indented(Decision::Reject), &cause)?);
        };
        if kept > 1 && sites.farther > 0 {
            page.row(
                &Margin::default().and("  "),
                &format!("... and {}, no nearer", counted(sites.farther as u64, "more subterm")),
            )?;
        }
        let blocker = nearest.trial.blocker().filter(|_| kept > 1);
        blocker.map_or(Ok(()), |blocker| self.blocker(blocker, &mut Vec::new()))
    }

    fn findings(&self, margin: &Margin, trial: &Trial<'_>) -> Done {
        let names = self.page.printer.distinct_variables(trial.clause);
        let splittings = trial.clause.guards.iter().filter(|it| self.splits_by_context(it));
        let hidden: Vec<Var> = splittings.flat_map(context_variables).collect();
        let mut lines: Vec<_> =
            trial.findings.iter().filter_map(|it| self.finding(it, &names, &hidden)).collect();
        lines.dedup();
        if trial.omitted > 0 {
            lines.push(format!(
                "... and {} to cut the list",
                counted(trial.omitted as u64, "more way")
            ));
        }
        Ok(lines.iter().try_for_each(|line| self.page.row(margin, line))?)
    }

    fn finding(
        &self,
        Finding { reason, bindings }: &Finding<'_>,
        names: &[Box<str>],
        hidden: &[Var],
    ) -> Option<String> {
        let (page, printer) = (self.page, self.page.printer);
        let binding =
            |(var, term): &(Var, Term)| format!("{} = {}", names[var.index()], page.phrase(term));
        let shown = bindings.iter().filter(|(var, _)| !hidden.contains(var));
        let with = shown.map(binding).collect::<Vec<_>>().join(", ");
        let with = if with.is_empty() { with } else { format!(" with {with}") };
        Some(match reason {
            Reason::Matches | Reason::Unchecked => return with.strip_prefix(' ').map(String::from),
            Reason::Left(obstacle) => self.obstacle(obstacle, names),
            Reason::Let(guard, _, Obstacle::Clash(..)) if self.splits_by_context(guard) => {
                "wherever the context can put its hole, the term there does not match".into()
            }
            Reason::Let(guard, value, obstacle) => {
                let is_whole = matches!((guard, obstacle), (Guard::Let(pattern, _), Obstacle::Clash(part, _) | Obstacle::Unknown(Some(part), _)) if std::ptr::eq(pattern, *part));
                let value =
                    if is_whole { String::new() } else { format!("in {}, ", page.phrase(value)) };
                format!(
                    "in the guard `{}`{with}: {value}{}",
                    printer.show_guard(guard, names),
                    self.obstacle(obstacle, names)
                )
            }
            Reason::Test { test, instance, value } => {
                let (test, instance) = (printer.show_expr(test, names), page.phrase(instance));
                match lopper_signature::as_bool(value) {
                    Some(_) if instance == test || instance == "false" => {
                        format!("the guard `{test}` is false{with}")
                    }
                    Some(_) => format!("the guard `{test}` is false{with}: it is {instance}"),
                    None => {
                        format!("the guard `{test}` is stuck{with}: it is {}", page.phrase(value))
                    }
                }
            }
            Reason::Compound(term) => {
                format!("the right side would apply {}, which is stuck", page.phrase(term))
            }
        })
    }

    /// Whether a guard is the one that a context in a left side stands for.
    fn splits_by_context(&self, guard: &Guard) -> bool {
        let Guard::Let(_, Expr::App(function, _)) = guard else { return false };
        self.job.document.contexts().iter().any(|[split, _]| split == function)
    }

    fn obstacle(&self, obstacle: &Obstacle<'_>, names: &[Box<str>]) -> String {
        let page = self.page;
        let pattern = |pattern| page.printer.show_pattern(pattern, names);
        let all = |terms: &[Term]| {
            terms.iter().map(|term| page.phrase(term)).collect::<Vec<_>>().join(" and ")
        };
        let opaque = |term: &Term| match as_unknown(term.borrowed()) {
            Some(_) => format!("the unknown {}", page.phrase(term)),
            None if term.symbol() == Some(Builtin::Verbatim.symbol()) => {
                format!("the verbatim {}", page.phrase(term))
            }
            None if term.args().len() == 0 => format!("the function {}", page.phrase(term)),
            None => format!("the stuck {}", page.phrase(term)),
        };
        match obstacle {
            Obstacle::Clash(part, term) => {
                format!("{} clashes with `{}`", page.phrase(term), pattern(part))
            }
            Obstacle::Unknown(Some(part), term) => {
                format!("{} may or may not match `{}`", opaque(term), pattern(part))
            }
            Obstacle::Unknown(None, term) => format!("{} hides the rest of the list", opaque(term)),
            Obstacle::Unequal(var, terms) => {
                format!("`{}` would have to be {}, which clash", names[var.index()], all(terms))
            }
            Obstacle::Undecided(var, terms, blocker) => {
                format!(
                    "`{}` would have to be {}, which depends on {}",
                    names[var.index()],
                    all(terms),
                    opaque(blocker)
                )
            }
        }
    }
}

/// `whole` and `trail`, in the `let [.., Pair(trail, inner), ..] = split(whole, ..)` of a context.
fn context_variables(guard: &Guard) -> impl Iterator<Item = Var> {
    let mut found = [None; 2];
    if let Guard::Let(ways, split) = guard {
        if let Some(&Expr::Var(whole)) = split.children().first() {
            found[0] = Some(whole);
        }
        let trail = [1, 0, 0].into_iter().try_fold(ways, |it, index| it.children().get(index));
        if let Some(&Pattern::Var(trail)) = trail {
            found[1] = Some(trail);
        }
    }
    found.into_iter().flatten()
}

fn arguments(call: &Term) -> Vec<Term> {
    call.args().map(|arg| arg.to_term()).collect()
}
