//! Whether a rule sheet's reasoner may stand in for its program.
//!
//! `--algebra`, `--rules` and declarations at the prompt can each make a sheet's program another
//! game. That one must be played through its functions, as any rule file is.

use std::sync::Arc;

use lopper_formats::Document;
use lopper_gdl::Sheet;
use lopper_heap::Symbol;
use lopper_program::Expr;
use lopper_solve::is_min_max;

use crate::job::Job;

/// The sheet, if the game has its first state, its moves and its goals.
pub fn sheet_for_moves(document: &Document) -> Option<&Arc<Sheet>> {
    let (sheet, names) = (document.sheet()?, document.game().ok()?);
    let calculus = names.calculus?;
    let parts =
        [(calculus.succ, "gdl.succ"), (calculus.turn, "gdl.turn"), (names.payoff, "gdl.payoff")];
    (are_bundled(document, &parts) && starts_from_init(document, names.start?)).then_some(sheet)
}

/// The sheet, if the game is valued by minimax on its goals, too. A `heuristic` of the user's counts
/// only for a search that `estimates`.
pub fn sheet_for_values<'a>(job: &Job<'a>, estimates: bool) -> Option<&'a Arc<Sheet>> {
    let (sheet, calculus) = (sheet_for_moves(job.document)?, job.document.game().ok()?.calculus?);
    // A limit that is reached here will stop the search too.
    let is_minimax = is_min_max(&job.spare_engine(None), &calculus).unwrap_or(false);
    (is_minimax && !(estimates && calculus.heuristic.is_some())).then_some(sheet)
}

fn are_bundled(document: &Document, functions: &[(Symbol, &str)]) -> bool {
    functions.iter().all(|&(function, name)| {
        let is_users = document.agenda().functions.iter().any(|&(own, _)| own == function);
        !is_users && document.function(name) == Some(function)
    })
}

/// Whether its one equation is `start() = State(initial())`.
fn starts_from_init(document: &Document, start: Symbol) -> bool {
    let parts = document.constructor("gdl.State").zip(document.function("gdl.initial"));
    let equations = document.program().function(start).map(|start| &start.equations[..]);
    let (Some((state, initial)), Some([equation])) = (parts, equations) else { return false };
    let wanted = Expr::App(state, [Expr::App(initial, [].into())].into());
    equation.guards.is_empty() && equation.body == wanted
}
