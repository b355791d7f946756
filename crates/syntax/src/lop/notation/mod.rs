//! Users' notation: its declarations, and the text between backticks.
//!
//! The checker hands such text to the chart parser when it comes to it, with the types that it
//! knows by then. It gets back a tree of the usual kind, and checks that as it would any other.

mod built_in;
mod declare;
mod explain;
mod preference;
mod read;
mod search;
mod text;
mod types;

use std::sync::OnceLock;

use lopper_heap::Symbol;
use lopper_notation::{Grammar, Production};
use lopper_program::Program;
use lopper_term::{Signature, Type, TypeSymbol};

pub(crate) use self::built_in::{connective, let_in, plain, plug};
pub(super) use self::declare::{declare_terms, declare_types};
pub(super) use self::read::Mode;
pub(super) use self::search::Search;
pub(super) use self::types::type_tree;
use super::names::{Entry, Files, Names, Namespace, Scope};

/// The definitions for terms, or those for types.
#[derive(Debug)]
struct Definitions {
    all: Vec<Entry<Production>>,
    /// For each file, and then for the command line. Each is made when it is first needed.
    grammars: Vec<OnceLock<Grammar>>,
}

/// The notation that the files of a program declare.
#[derive(Debug)]
pub(super) struct Notations {
    terms: Definitions,
    types: Definitions,
    /// The names of variables that stand for a type, by its place in `conventional_types`.
    conventions: Namespace<usize>,
    conventional_types: Vec<Type>,
    preferences: Vec<Entry<Symbol>>,
    /// The functions as they are without preferences, which is how preferences are run.
    pub staged: OnceLock<Program>,
}

impl Definitions {
    fn new(files: usize) -> Self {
        Self { all: Vec::new(), grammars: (0..=files).map(|_| OnceLock::new()).collect() }
    }

    fn grammar(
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

/// A variable's name without its primes, and then without its subscript.
fn stems(name: &str) -> [&str; 3] {
    let unprimed = name.trim_end_matches('\'');
    [name, unprimed, unprimed.trim_end_matches(|c| matches!(c, '0'..='9' | '₀'..='₉'))]
}

impl Names {
    /// Whether any file defines notation for terms.
    pub(crate) fn has_notation(&self) -> bool {
        !self.notations.terms.all.is_empty()
    }

    /// Whether any file defines notation for types.
    pub(crate) fn has_type_notation(&self) -> bool {
        !self.notations.types.all.is_empty()
    }

    pub(super) fn grammar(&self, signature: &Signature, scope: Scope) -> &Grammar {
        self.notations.terms.grammar(&self.files, scope, || built_in::for_terms(signature))
    }

    pub(super) fn type_grammar(&self, scope: Scope) -> &Grammar {
        self.notations.types.grammar(&self.files, scope, built_in::for_types)
    }

    /// The type that a variable of this name has between backticks.
    pub(super) fn convention(&self, scope: Scope, name: &str) -> Option<&Type> {
        let Notations { conventions, conventional_types, .. } = &self.notations;
        let found =
            stems(name).into_iter().find_map(|stem| conventions.get(&self.files, scope, stem));
        found.map(|index| &conventional_types[index])
    }

    /// Whether this name is an unknown in a command, with no `?`. That of a string is the string.
    pub(super) fn is_bare_unknown(&self, scope: Scope, name: &str) -> bool {
        self.convention(scope, name).is_some_and(|ty| ty.symbol() != Some(TypeSymbol::STRING))
    }
}
