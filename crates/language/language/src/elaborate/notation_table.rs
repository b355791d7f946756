//! The notation that the files of a program declare, and the grammar of each scope.

use std::sync::{Arc, OnceLock};

use lopper_heap::Symbol;
use lopper_notation::{Grammar, Production};
use lopper_program::Program;
use lopper_signature::Type;

use super::namespace::{Entry, Files, Namespace, Scope};
use crate::evaluator::Evaluator;

/// The definitions for terms, or those for types.
#[derive(Debug)]
pub(super) struct Definitions {
    pub all: Vec<Entry<Production>>,
    /// For each file, and then for the command line. Each is made when it is first needed.
    grammars: Vec<OnceLock<Grammar>>,
}

/// The notation that the files of a program declare.
#[derive(Debug)]
pub(super) struct Notations {
    pub terms: Definitions,
    pub types: Definitions,
    /// The names of variables that stand for a type, by its place in `conventional_types`.
    pub conventions: Namespace<usize>,
    pub conventional_types: Vec<Type>,
    pub preferences: Vec<Entry<Symbol>>,
    /// The functions as they are without preferences, which is how those are run, and by what.
    pub staged: OnceLock<(Program, Option<Arc<dyn Evaluator>>)>,
}

impl Definitions {
    fn new(files: usize) -> Self {
        Self { all: Vec::new(), grammars: (0..=files).map(|_| OnceLock::new()).collect() }
    }

    pub fn grammar(
        &self,
        files: &Files,
        scope: Scope,
        built_in: impl Fn() -> Vec<Production>,
    ) -> &Grammar {
        let index = match scope {
            Scope::File(module) => module.0,
            Scope::CommandLine => self.grammars.len() - 1,
        };
        self.grammars[index].get_or_init(|| {
            let visible = self.all.iter().filter(|entry| files.offers(scope, entry));
            Grammar::new(visible.map(|entry| entry.meaning.clone()).collect(), built_in())
        })
    }
}

impl Notations {
    pub fn new(files: usize) -> Self {
        Self {
            terms: Definitions::new(files),
            types: Definitions::new(files),
            conventions: Namespace::new("variable"),
            conventional_types: Vec::new(),
            preferences: Vec::new(),
            staged: OnceLock::new(),
        }
    }

    pub fn has_preferences(&self) -> bool {
        !self.preferences.is_empty()
    }
}
