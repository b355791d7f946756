//! `:type`, `:unify` and `:rules`.

use indexmap::IndexSet;
use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::{Focus, Input};
use lopper_limits::deep;
use lopper_program::{RuleId, SystemId};
use lopper_rewrite::stuck_call;
use lopper_signature::{
    FirstOrder, NotUnifiable, Role, Signature, Substitution, as_unknown, mgu, unknown,
};
use lopper_source::Format;
use lopper_source::wording::did_you_mean;

use super::screen::{Extent, Margin, Page};
use super::wording::refusal;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;

/// How far down a failed unification is followed, to name the parts that are at fault.
const BLAME_DEPTH: usize = 64;

pub fn type_of(document: &Document, page: Page<'_>, term: &Input) -> Outcome {
    let typing = document.read_alike([term])?.typing;
    page.line(&page.typesetter.show_type(&typing.ty))?;
    for (name, ty) in &typing.unknowns {
        page.row(&Margin::default().and(&format!("  ?{name}: ")), &page.typesetter.show_type(ty))?;
    }
    Ok(Status::Done)
}

/// The two sides are types if they read as types, and otherwise terms, which are evaluated.
pub fn unify(job: &Job<'_>, page: Page<'_>, input: &Input) -> Outcome {
    let document = job.document;
    let cure = "write two terms or two types, as in `:unify [?x, 2] = [1, ?y]`";
    let sides = input.sides().ok_or_else(|| input.error("there is only one side", Some(cure)))?;
    let type_errors = match document.read_types(&sides) {
        Ok((types, names)) => {
            let show = |ty: &_| page.printer.named_type(ty, &names);
            if let Some(unifier) = unifier(page, [&types[0], &types[1]], show)? {
                let mut bindings: Vec<_> = unifier.iter().collect();
                bindings.sort_by_key(|(var, _)| **var);
                for (var, ty) in bindings {
                    page.row(
                        &Margin::default().and(&format!("{} := ", names[var.0 as usize])),
                        &show(ty),
                    )?;
                }
                page.row(&Margin::default().and("both become "), &show(&unifier.apply(&types[0])))?;
            }
            return Ok(Status::Done);
        }
        Err(errors) => errors,
    };
    let reading = document.read_alike([&sides[0], &sides[1]]).map_err(|errors| {
        let mut words = input.text().split(|c: char| !c.is_alphanumeric() && c != '_');
        let types = document.names().types;
        let is_type =
            |word: &str| types.iter().any(|it| it == word) && document.constructor(word).is_none();
        if input.text().contains("->") || words.any(is_type) { type_errors } else { errors }
    })?;
    let terms = reading.queries.iter().map(|query| job.engine.normalise(query));
    let mut terms: Vec<Term> = terms.collect::<Result<_, _>>().map_err(|it| job.stopped(it))?;
    let mut names: IndexSet<Box<str>> = reading.typing.unknowns.keys().cloned().collect();
    if matches!(document.format(), Format::Ari | Format::Trs) {
        let signature = document.program().signature();
        terms = terms.iter().map(|term| opened(signature, term, &mut names)).collect();
    }
    if let Some(unifier) = unifier(page, [&terms[0], &terms[1]], |term| page.phrase(term))? {
        for (name, term) in names.iter().filter_map(|name| Some((name, unifier.get(name)?))) {
            page.term(
                &Margin::default().and(&format!("?{name} := ")),
                term,
                Focus::default(),
                Extent::Page,
            )?;
        }
        page.term(
            &Margin::default().and("both become "),
            &unifier.apply(&terms[0]),
            Focus::default(),
            Extent::Page,
        )?;
    }
    let mut calls =
        terms.iter().filter_map(|term| stuck_call(document.program().signature(), term));
    if let Some(call) = calls.find(|call| as_unknown(call.borrowed()).is_none()) {
        page.line(&format!(
            "note: {} is stuck, and is compared as it is written",
            page.phrase(&call)
        ))?;
    }
    Ok(Status::Done)
}

/// A plain rewrite system runs its variables as constants. This makes unknowns of them.
fn opened(signature: &Signature, term: &Term, names: &mut IndexSet<Box<str>>) -> Term {
    match term.symbol().map(|symbol| &signature[symbol]) {
        Some(variable) if variable.role == Role::InertFunction => {
            names.insert(variable.name.clone());
            unknown(&variable.name)
        }
        _ if term.is_known_ground() => term.clone(),
        _ => deep(|| {
            term.with_children(term.children().map(|it| opened(signature, &it, names)).collect())
        }),
    }
}

/// The most general unifier. If there is none, says why.
fn unifier<T: FirstOrder>(
    page: Page<'_>,
    [left, right]: [&T; 2],
    show: impl Fn(&T) -> String,
) -> Result<Option<Substitution<T>>, Failure> {
    let fault = match mgu(left, right) {
        Ok(unifier) => return Ok(Some(unifier)),
        Err(fault) => fault,
    };
    let mut pair = (left.clone(), right.clone());
    for _ in 0..BLAME_DEPTH {
        let Some(smaller) = failing_arguments(&pair) else { break };
        pair = smaller;
    }
    let (left, right) = (show(&pair.0), show(&pair.1));
    page.line(&match (pair.0.as_var(), pair.1.as_var(), fault) {
        (Some(_), ..) => format!("no unifier: {left} occurs in {right}"),
        (_, Some(_), _) => format!("no unifier: {right} occurs in {left}"),
        (.., NotUnifiable::Occurs) if pair.0.may_equal_at_root(&pair.1) => {
            format!("no unifier: {fault}")
        }
        _ => format!("no unifier: {left} clashes with {right}"),
    })?;
    Ok(None)
}

/// The first arguments that do not unify once those before them have, if the roots agree.
fn failing_arguments<T: FirstOrder>((left, right): &(T, T)) -> Option<(T, T)> {
    if left.as_var().is_some() || right.as_var().is_some() || !left.may_equal_at_root(right) {
        return None;
    }
    let mut so_far = Substitution::default();
    left.children().zip(right.children()).find_map(|(left, right)| {
        let pair = (so_far.apply(&left), so_far.apply(&right));
        mgu(&pair.0, &pair.1).map(|next| so_far = next.compose(&so_far)).is_err().then_some(pair)
    })
}

/// Whatever has the name, or else every system, or else the main file's functions.
pub fn rules(document: &Document, page: Page<'_>, name: Option<&str>) -> Outcome {
    let (program, printer) = (document.program(), document.printer());
    let signature = program.signature();
    let function = |symbol| Some(printer.show_function(signature, program.function(symbol)?));
    let system = |system: SystemId| document.show_system(system);
    let mut texts: Vec<String> = Vec::new();
    let Some(name) = name else {
        texts.extend(program.systems().map(system));
        texts.extend(
            document
                .own_functions()
                .into_iter()
                .filter_map(function)
                .filter(|_| program.systems().next().is_none()),
        );
        if texts.is_empty() {
            texts.push("the program has no rules of its own; `:rules NAME` shows a function of the prelude".into());
        }
        return declarations(page, &texts);
    };
    if let Ok(first) = document.system(name) {
        let mut systems: Vec<_> =
            [first].into_iter().chain(program.rules_of(first).iter().map(|it| it.system)).collect();
        systems.dedup();
        texts.extend(systems.into_iter().map(system));
    }
    let rules = program.systems().flat_map(|system| {
        (0..program[system].rules.len()).map(move |index| RuleId { system, index })
    });
    for rule in rules.filter(|&rule| *program[rule].name == *name) {
        texts.push(format!(
            "system {}\n  | {}",
            program[rule.system].name,
            document.show_rule(&program[rule])
        ));
    }
    if let Some(symbol) = document.function(name) {
        let is_builtin = matches!(signature[symbol].role, Role::Builtin(_));
        texts.extend(function(symbol).or(is_builtin.then(|| format!("`{name}` is built in"))));
    }
    let owner = document.constructor(name).and_then(|it| signature[it].result.symbol());
    texts.extend(document.data_type(name).or(owner).map(|data| printer.show_data(signature, data)));
    if texts.is_empty() {
        let names = document.names();
        if let Ok((types, _)) = document.read_types(&[Input::new("NAME", 1, name)?])
            && names.types.iter().any(|it| it == name)
        {
            return declarations(
                page,
                &[format!("type {name} = {}", printer.brief_type(&types[0]))],
            );
        }
        let systems = document.systems();
        let rules =
            program.systems().flat_map(|system| &program[system].rules).map(|rule| &*rule.name);
        let all = names.symbols.iter().chain(&names.types).chain(systems.iter().map(|it| &it.0));
        let cure = did_you_mean(name, all.map(String::as_str).chain(rules));
        return Err(refusal(
            format!("there is no system, rule, function or data type `{name}`"),
            cure.as_deref().unwrap_or("`:rules` lists the rules"),
        ));
    }
    declarations(page, &texts)
}

fn declarations(page: Page<'_>, texts: &[String]) -> Outcome {
    for line in texts.iter().flat_map(|text| text.lines()) {
        let (bar, rest) = line.split_at(if line.starts_with("  ") { "  | ".len() } else { 0 });
        page.row(&Margin::default().and(bar), rest)?;
    }
    Ok(Status::Done)
}
