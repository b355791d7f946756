//! `lopper latex`

use std::path::PathBuf;

use clap::Args;
use lopper_heap::Term;
use lopper_language::Latex;
use lopper_program::SystemId;
use lopper_rewrite::{Chooser, Reducer, Relation};

use super::reduction::Order;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::give_text;

/// Write a system's rules, or its steps from a term, as LaTeX
#[derive(Args)]
#[command(
    after_help = "Example:\n  lopper latex examples/paper --algebra min_max --system tropical\n  \
                        lopper latex examples/untyped '(λx. x x) y' --system beta"
)]
pub struct Typeset {
    /// A .lop file, a JSON tree, or the name of a bundled file
    pub file: PathBuf,
    /// Write the steps from this term, and not the rules
    #[arg(allow_negative_numbers = true, value_name = "START")]
    pub term: Option<String>,
    /// The system; may be left out if there is only one
    #[arg(long)]
    pub system: Option<String>,
    #[command(flatten)]
    pub order: Order,
}

pub fn latex(job: &Job<'_>, args: &Typeset) -> Outcome {
    let chooser = Chooser::new(args.order.strategy()?);
    let system = job.system(args.system.as_deref())?;
    let latex = job.document.typesetter().latex().ok_or_else(|| {
        Failure::Usage("this format has no LaTeX".into(), vec!["help: give a .lop file".into()])
    })?;
    job.perform(|report| {
        let mut rows = Vec::new();
        let (environment, ended) = match &args.term {
            None => {
                rows = rules(job, latex, system);
                ("gather*", Ok(()))
            }
            Some(term) => ("align*", steps(job, latex, system, term, chooser, &mut rows)),
        };
        match ended {
            Ok(()) => {}
            Err(Failure::Limit(..)) if !rows.is_empty() => {
                job.console.budget().heed();
                rows.push("  & \\vdots".into());
            }
            Err(failure) => return Err(failure),
        }
        // A system may have no rules, and LaTeX refuses a blank line in a display.
        let rows = rows.join(" \\\\\n") + if rows.is_empty() { "" } else { "\n" };
        let text = format!("\\begin{{{environment}}}\n{rows}\\end{{{environment}}}\n");
        give_text(job.settings, job.console, report, "latex", &text)?;
        ended.map(|()| Status::Done)
    })
}

fn rules(job: &Job<'_>, latex: Latex<'_>, system: SystemId) -> Vec<String> {
    let program = job.document.program();
    let row =
        |rule| format!("  {{[{}]}}\\; {}", latex.label(&program[rule]), latex.rule(&program[rule]));
    program.rules_of(system).into_iter().map(row).collect()
}

/// The rows are kept until the end, so that a limit leaves no environment open.
fn steps(
    job: &Job<'_>,
    latex: Latex<'_>,
    system: SystemId,
    term: &str,
    chooser: Chooser,
    rows: &mut Vec<String>,
) -> Result<(), Failure> {
    let typeset = |term: &Term| {
        let text = latex.term(term).ok_or_else(|| {
            Failure::Usage(
                "a term is too large to typeset".into(),
                vec!["help: `lopper trace` prints any term".into()],
            )
        })?;
        job.engine.budget().check().map_err(|limit| Failure::Limit(limit, None))?;
        Ok::<_, Failure>(text)
    };
    let query = job.subject(system, |ty| job.document.query("START", term, ty))?;
    let (start, relation) = (job.start(&query)?, Relation::new(&job.engine, system, &query.ty));
    rows.push(format!("  & {}", typeset(&start)?));
    let mut reducer = Reducer::new(&relation, start, chooser);
    while let Some(rule) = reducer.step().map_err(|stopped| job.stopped(stopped))? {
        let label = latex.label(&job.document.program()[rule]);
        rows.push(format!("  \\xrightarrow{{{label}}} {{}} & {}", typeset(reducer.term())?));
    }
    Ok(())
}
