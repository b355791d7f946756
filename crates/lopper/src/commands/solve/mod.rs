//! `lopper solve`

mod args;
mod compare;
mod direct;
mod game;
mod moves;
mod payoffs;
mod plan;
mod rules;
mod sheet;
mod soundness;
mod system;

use lopper_syntax::Document;

pub use self::args::Solve;
use super::games::sheet_for_values;
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::job::Job;
use crate::settings::Settings;

pub fn solve(document: &Document, args: &Solve, settings: &Settings, console: &Console) -> Outcome {
    let job = || Job::new(document, settings, console, None);
    match (&args.system, sheet_for_values(document)) {
        (Some(name), _) => system::solve(document, name, args, settings, console),
        (None, Some(rules)) => sheet::solve(&job(), rules, args),
        (None, None) if args.role.is_some() => {
            let note = document.sheet().map(|_| {
                "note: with an algebra or functions of your own, a sheet is solved for its first role"
            });
            let notes = note.into_iter().map(String::from).collect();
            Err(Failure::Usage("--role is only for GDL rule sheets".into(), notes))
        }
        (None, None) => rules::solve(&job(), args),
    }
}
