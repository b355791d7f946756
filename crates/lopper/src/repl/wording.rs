//! Phrases that the prompt uses throughout.

use crate::failure::Failure;

/// A mistake in an input, and its cure.
pub fn refusal(cause: impl Into<String>, cure: impl AsRef<str>) -> Failure {
    Failure::Usage(cause.into(), vec![format!("help: {}", cure.as_ref())])
}

/// `1 step`, `2 steps`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
