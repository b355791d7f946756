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

use lopper_formats::Document;

pub use self::args::Solve;
use super::games::sheet_for_values;
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::job::Job;
use crate::settings::Settings;

pub fn solve(document: &Document, args: &Solve, settings: &Settings, console: &Console) -> Outcome {
    let job = &Job::new(document, settings, console, None);
    if let Some(name) = &args.system {
        sheet::admit(job, args)?;
        return system::solve(document, name, args, settings, console);
    }
    if let Some(rules) = sheet_for_values(job, args.direct.estimates()) {
        return sheet::solve(job, rules, args);
    }
    if document.sheet().is_some() {
        sheet::admit(job, args)?;
        console.message(
            "note: the sheet's game has been changed, so it is searched as a program, for what its first role can secure\n",
        );
    }
    if args.role.is_some() {
        return Err(Failure::Usage("--role is only for GDL rule sheets".into(), Vec::new()));
    }
    rules::solve(job, args)
}
