//! `lopper solve`

mod args;
mod compare;
mod direct;
mod game;
mod moves;
mod payoffs;
mod plan;
mod rules;
mod soundness;
mod system;

use lopper_syntax::Document;

pub use self::args::Solve;
use crate::console::Console;
use crate::job::{Job, Outcome};
use crate::settings::Settings;

pub fn solve(document: &Document, args: &Solve, settings: &Settings, console: &Console) -> Outcome {
    match &args.system {
        Some(name) => system::solve(document, name, args, settings, console),
        None => rules::solve(&Job::new(document, settings, console, None), args),
    }
}
