//! The questions that the flags choose, and the verdict on them all.

use lopper_check::{Conventions, Game, Plan, Section, Subject, Verdict, Weight};
use lopper_formats::Document;
use lopper_heap::Symbol;
use lopper_limits::{Budget, Limit};
use lopper_program::{Claim, Query, Statement, SystemId};
use lopper_rewrite::Options;
use lopper_signature::{Type, TypeSymbol};

use super::args::Check;
use crate::commands::replay::system_name;
use crate::failure::Failure;

/// How a check has ended.
pub struct Examined {
    /// The worst verdict of the findings that are no notes.
    pub verdict: Verdict,
    /// Whether a question that must have an answer has none.
    pub is_open: bool,
    /// The limit that cut it short.
    pub stopped: Option<Limit>,
}

/// What is to be checked of a document.
pub struct Questions<'a> {
    document: &'a Document,
    args: &'a Check,
    claims: Vec<Claim>,
    systems: Vec<SystemId>,
    case: Option<Query>,
}

impl<'a> Questions<'a> {
    pub fn choose(document: &'a Document, args: &'a Check) -> Result<Self, Failure> {
        let claims = claims(&document.agenda().claims, args)?;
        let systems = systems(document, &claims, args)?;
        let case = args.term.as_ref().map(|term| document.query("--term", term, None));
        Ok(Self { document, args, claims, systems, case: case.transpose()? })
    }

    /// Shows `visit` the findings on each subject as they come.
    pub fn examine(
        &self,
        options: Options,
        budget: &Budget,
        mut visit: impl FnMut(&Section),
    ) -> Result<Examined, Failure> {
        let Self { document, args, claims, systems, case } = self;
        let plan = Plan {
            functions: if args.is_narrowed() { &[] } else { &document.agenda().functions },
            claims,
            systems,
            claims_only: !args.claim.is_empty(),
            case: case.as_ref(),
            conventions: conventions(document),
            effort: args.effort(),
            seed: args.seed,
            fail_fast: args.fail_fast,
        };
        let mut findings = Vec::new();
        let ended = lopper_check::check(document.program(), &plan, options, budget, |section| {
            visit(&section);
            findings.extend(section.findings);
        });
        if findings.is_empty() && args.is_narrowed() && ended.is_ok() {
            let cure = "help: a term must have the system's type, and fit the claim's `for`";
            return Err(Failure::Usage("nothing was checked".into(), vec![cure.into()]));
        }
        let counted = findings.iter().filter(|it| it.weight != Weight::Note).map(|it| it.verdict);
        let unfinished = ended.is_err().then_some(Verdict::Unknown);
        let mut required = findings.iter().filter(|it| it.weight == Weight::Required);
        Ok(Examined {
            verdict: counted.chain(unfinished).min().unwrap_or(Verdict::Proved),
            is_open: required.any(|it| it.verdict == Verdict::Unknown),
            stopped: ended.err(),
        })
    }
}

/// The name of the function or the system that a section is about.
pub fn subject_name(document: &Document, subject: Subject) -> Option<String> {
    match subject {
        Subject::Function(function) => Some(document.printer().name(function).into()),
        Subject::System(system) => Some(system_name(document, system)),
        Subject::Formulas => None,
    }
}

fn claims(all: &[Claim], args: &Check) -> Result<Vec<Claim>, Failure> {
    if let Some(missing) = args.claim.iter().find(|name| all.iter().all(|it| *it.name != ***name)) {
        let names: Vec<_> = all.iter().map(|claim| format!("`{}`", claim.name)).collect();
        let note = if all.is_empty() { "none".into() } else { names.join(", ") };
        let cause = format!("there is no claim `{missing}`");
        return Err(Failure::Usage(cause, vec![format!("note: there are {note}")]));
    }
    let is_wanted = |claim: &&Claim| match &claim.statement {
        _ if !args.claim.is_empty() => args.claim.iter().any(|name| **name == *claim.name),
        Statement::Formula(formula) => args.system.is_empty() || formula.is_law,
        Statement::System(_) => true,
    };
    Ok(all.iter().filter(is_wanted).cloned().collect())
}

fn systems(document: &Document, claims: &[Claim], args: &Check) -> Result<Vec<SystemId>, Failure> {
    let named = args.system.iter().map(|name| document.system(name));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let is_claimed = |system| {
        claims
            .iter()
            .any(|it| matches!(&it.statement, Statement::System(it) if it.system == system))
    };
    let is_wanted = |system: &SystemId| {
        (named.is_empty() || named.contains(system))
            && (args.claim.is_empty() || is_claimed(*system))
    };
    Ok(document.program().systems().filter(is_wanted).collect())
}

/// The game and the algebra's `valid`, where the names have the right types.
fn conventions(document: &Document) -> Conventions {
    let signature = document.program().signature();
    let typed = |name, param: &Type, result: Type| {
        let wanted = Type::function([param.clone()], result);
        document.function(name).filter(|&it: &Symbol| {
            let declared =
                Type::function(signature[it].params.clone(), signature[it].result.clone());
            param.is_ground() && declared == wanted
        })
    };
    let game = document.game().ok().and_then(|game| {
        let position = &signature[game.pos].params[0];
        let succ = typed("succ", position, Type::list(position.clone()))?;
        Some(Game { pos: game.pos, val: game.val, succ, payoff: game.payoff, start: game.start })
    });
    let value = document.function("times").and(document.function("plus"));
    let bool = Type::constant(TypeSymbol::BOOL);
    Conventions {
        game,
        valid: value.and_then(|plus| typed("valid", &signature[plus].result, bool)),
    }
}
