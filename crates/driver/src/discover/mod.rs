//! Finding and proving rules that prune.

mod file;

use std::ops::RangeInclusive;

use lopper_language::Options;
use lopper_limits::Limits;
pub use lopper_pruning::{Discovery, Finding, Scope};
use lopper_pruning::{Law, MAX_DEPTH};
use lopper_source::Diagnostic;

pub use self::file::rule_file;
use crate::verify::calculus;
use crate::{Call, Error, Workspace};

/// The lengths of path that can be looked at.
pub const DEPTHS: RangeInclusive<usize> = 2..=MAX_DEPTH;
/// The sizes of guard that can be tried.
pub const GUARD_SIZES: RangeInclusive<usize> = 2..=8;
/// What takes a few seconds.
pub const USUAL_SCOPE: Scope = Scope { depth: 4, guard_size: 6, seed: 0 };
/// What the system is called, unless it is given a name.
pub const USUAL_NAME: &str = "discovered";

/// The rules that are sound in every algebra that has `laws`, which include associativity.
pub fn from_laws(call: &Call, laws: &[Law], scope: Scope) -> Result<Discovery, Error> {
    check(scope)?;
    Ok(lopper_pruning::discover(laws, scope, &call.budget)?)
}

impl Workspace {
    /// The rules that follow from the laws of the program's algebra, and are of use in it.
    pub fn discover(&self, call: &Call, scope: Scope) -> Result<Discovery, Error> {
        check(scope)?;
        let (program, algebra) = (self.document().program(), calculus(self.document())?.algebra);
        let found =
            lopper_pruning::discover_in(program, &algebra, call.evaluation, scope, &call.budget)?;
        Ok(found.ok_or_else(|| {
            let cause = "the algebra is not known to be associative, so a game has no one value";
            Diagnostic::error(cause).help("`lopper verify` shows why")
        })?)
    }
}

fn check(scope: Scope) -> Result<(), Diagnostic> {
    let bounds = [("depth", scope.depth, DEPTHS), ("guard size", scope.guard_size, GUARD_SIZES)];
    match bounds.into_iter().find(|(_, given, range)| !range.contains(given)) {
        Some((what, given, range)) => {
            let (least, most) = range.into_inner();
            Err(Diagnostic::error(format!(
                "the {what} must be from {least} to {most}, not {given}"
            )))
        }
        None => Ok(()),
    }
}

/// Whether a rule file may call its system `name`: whether one that does, and no more, reads back.
pub fn is_system_name(name: &str) -> bool {
    let text = format!("import calculus\nsystem {name} extends base");
    let options = &mut Options { fill: true, trees: true, ..Options::default() };
    let read = Workspace::from_text("name.lop", &text, options, &Limits::default());
    read.is_ok_and(|workspace| workspace.document().system(name).is_ok())
}
