//! Tests of the reader and the two reasoners.

mod games;
mod messages;
mod model;
mod random;
mod twins;

use std::sync::Arc;

use lopper_gdl::{Reasoner, Sheet};
use lopper_limits::Budget;
use lopper_source::Source;

fn sheet(text: &str) -> Arc<Sheet> {
    let read = Sheet::read(&Source::new("game.kif", text).unwrap());
    Arc::new(read.unwrap_or_else(|errors| panic!("{errors}\n{text}")))
}

/// The fastest reasoner, and the direct one.
fn reasoners(text: &str) -> [Reasoner; 2] {
    let (sheet, budget) = (sheet(text), Budget::default());
    [Reasoner::new(&sheet, &budget).unwrap(), Reasoner::direct(&sheet, &budget).unwrap()]
}
