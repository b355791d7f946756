//! The prover on claims whose truth is known, beside the engine on random ones, and on flawed proofs.

mod flaws;
mod known;
mod random;

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_limits::{Budget, Limits};
use lopper_program::Statement;
use lopper_rewrite::{Engine, Probe};
use lopper_signature::as_bool;

use crate::{Effort, Goal, Outcome, Prover};

fn load(text: &str) -> Document {
    let loaded = lopper_formats::load_text("test.lop", text, &Default::default());
    loaded.unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

fn engine(document: &Document) -> Engine<'_> {
    Engine::new(document.program(), Default::default(), Budget::start(Limits::default()))
}

/// The claims of a file.
fn goals(document: &Document) -> Vec<Goal> {
    let goal = |claim: &lopper_program::Claim| match &claim.statement {
        Statement::Formula(it) => {
            Goal::holds(it.binders.iter().map(|it| it.ty.clone()).collect(), it.clause.clone())
        }
        Statement::System(_) => unreachable!("the tests have none"),
    };
    document.agenda().claims.iter().map(goal).collect()
}

/// Whether the engine finds the premises of a claim true of some values, and not its conclusion.
fn fails(engine: &Engine<'_>, goal: &Goal, values: &[Term]) -> bool {
    let Probe::Applies(valuation) = engine.probe(&goal.clause, values).unwrap() else {
        return false;
    };
    as_bool(&engine.evaluate_under(&goal.clause.body, &valuation).unwrap()) != Some(true)
}

/// Every function of these tests returns.
fn decide(document: &Document, goal: &Goal) -> Outcome {
    let engine = engine(document);
    Prover::new(document.program(), &|_| true, engine.budget(), Effort::THOROUGH)
        .decide(goal, |it| fails(&engine, goal, it))
}
