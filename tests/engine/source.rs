//! Generated files as a proptest strategy, which shrinks them line by line.

use std::fmt;

use fastrand::Rng;
use lopper_formats::{Document, load_text};
use lopper_language::Options;
use lopper_source::Diagnostics;
use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

/// A file with one declaration, equation, rule or command to a line.
#[derive(Clone)]
pub struct Source {
    pub name: &'static str,
    pub lines: Vec<String>,
    /// A value for each unknown, by its name with the `?`.
    pub values: Vec<(String, String)>,
}

impl Source {
    fn try_load(&self) -> Result<Document, Diagnostics> {
        load_text(self.name, &self.lines.join("\n"), &Options::default())
    }

    pub fn load(&self) -> Document {
        self.try_load().unwrap_or_else(|errors| panic!("the generator is at fault:\n{errors}"))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| write!(f, "\n{line}"))?;
        let used = |name: &str| self.lines.iter().any(|line| line.contains(name));
        let mut values = self.values.iter().filter(|(name, _)| used(name));
        values.try_for_each(|(name, value)| write!(f, "\n// {name} = {value}"))
    }
}

/// The files that a generator writes.
#[derive(Clone, Copy, Debug)]
pub struct Sources(pub fn(Rng) -> Source);

impl Strategy for Sources {
    type Tree = Shrinker;
    type Value = Source;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let source = self.0(Rng::with_seed(any::<u64>().new_tree(runner)?.current()));
        Ok(Shrinker { untried: source.lines.len(), source, removed: None, passes: 2 })
    }
}

/// Removes lines from the last to the first, as long as the file still loads.
pub struct Shrinker {
    source: Source,
    untried: usize,
    removed: Option<String>,
    passes: usize,
}

impl ValueTree for Shrinker {
    type Value = Source;

    fn current(&self) -> Source {
        self.source.clone()
    }

    fn simplify(&mut self) -> bool {
        self.removed = None;
        if self.untried == 0 && self.passes > 0 {
            (self.untried, self.passes) = (self.source.lines.len(), self.passes - 1);
        }
        while self.untried > 0 {
            self.untried -= 1;
            self.removed = Some(self.source.lines.remove(self.untried));
            // Tests look systems up by name.
            let needed = self.removed.as_ref().is_some_and(|line| line.starts_with("system main"));
            if !needed && self.source.try_load().is_ok() {
                return true;
            }
            self.complicate();
        }
        false
    }

    fn complicate(&mut self) -> bool {
        self.removed.take().map(|line| self.source.lines.insert(self.untried, line)).is_some()
    }
}
