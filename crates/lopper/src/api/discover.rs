//! Finding and proving rules that prune.

use lopper_driver::discover::{self, Scope, USUAL_NAME, USUAL_SCOPE};
use lopper_driver::laws::{self, Law};

use super::error::{Error, ErrorKind};
use super::limits::Limits;
use super::program::Program;

/// Finds and proves pruning rules, as `lopper discover` does.
///
/// ```
/// use lopper::{Discoverer, Limits, Program};
///
/// let discoverer = Discoverer::default().depth(2).name("cuts");
/// let found = discoverer.for_algebra(&Program::load("algebra/min_plus")?)?;
/// assert!(found.file.contains("system cuts extends base"));
/// assert!(!discoverer.for_laws(&["tropical"], &Limits::default())?.rules.is_empty());
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Discoverer {
    scope: Scope,
    name: String,
    has_proofs: bool,
}

/// Rules that prune, each with a proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Discovery {
    /// A rule file that declares them as one system.
    pub file: String,
    /// The rules, best first.
    pub rules: Vec<Rule>,
}

/// A rule of a [`Discovery`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// Its name.
    pub name: String,
    /// Its sides and its guard, in source syntax.
    pub source: String,
    /// The names of the laws that it follows from.
    pub laws: Vec<&'static str>,
    /// The leaves that it saves on random trees, beside the rules before it.
    pub saved: i64,
}

impl Default for Discoverer {
    fn default() -> Self {
        Self { scope: USUAL_SCOPE, name: USUAL_NAME.into(), has_proofs: false }
    }
}

impl Discoverer {
    /// Looks at paths of up to this many nodes. The default is 4.
    #[must_use]
    pub fn depth(self, depth: usize) -> Self {
        Self { scope: Scope { depth, ..self.scope }, ..self }
    }

    /// Tries guards that mention values up to this many times. The default is 6.
    #[must_use]
    pub fn guard_size(self, guard_size: usize) -> Self {
        Self { scope: Scope { guard_size, ..self.scope }, ..self }
    }

    /// Seeds the trees that the rules are ranked on.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { scope: Scope { seed, ..self.scope }, ..self }
    }

    /// Calls the system this, in place of `discovered`.
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Puts the chains of equations that prove the rules in the file, as comments.
    #[must_use]
    pub fn proofs(self) -> Self {
        Self { has_proofs: true, ..self }
    }

    /// The rules that follow from the laws that a program's algebra has, within its limits.
    pub fn for_algebra(&self, program: &Program) -> Result<Discovery, Error> {
        self.check_name()?;
        self.report(program.as_game()?.discover(&program.call(), self.scope))
    }

    /// The rules that follow from associativity and the laws or classes with these names.
    pub fn for_laws(&self, names: &[&str], limits: &Limits) -> Result<Discovery, Error> {
        self.check_name()?;
        self.report(discover::from_laws(&limits.call(None), &laws(names)?, self.scope))
    }

    fn check_name(&self) -> Result<(), Error> {
        let refusal = || format!("a new system cannot be called `{}`", self.name);
        let is_good = discover::is_system_name(&self.name);
        is_good.then_some(()).ok_or_else(|| Error::new(ErrorKind::Input, refusal()))
    }

    fn report(
        &self,
        found: Result<discover::Discovery, lopper_driver::Error>,
    ) -> Result<Discovery, Error> {
        let found = found.map_err(Error::of)?;
        let rules = found.rules.iter().map(|rule| Rule {
            name: rule.name.clone(),
            source: rule.source(" "),
            laws: laws::names(&rule.derivation.laws),
            saved: rule.saved,
        });
        let file = discover::rule_file(&found, &self.name, self.has_proofs);
        Ok(Discovery { file, rules: rules.collect() })
    }
}

/// Associativity, and the laws that some names stand for.
pub(super) fn laws(names: &[&str]) -> Result<Vec<Law>, Error> {
    let named = |name: &&str| {
        let unknown = |hint| format!("there is no law or class `{name}`: {hint}");
        laws::named(name).map_err(|hint| Error::new(ErrorKind::Input, unknown(hint)))
    };
    let sets: Vec<_> = names.iter().map(named).collect::<Result<_, _>>()?;
    laws::choose(&sets.concat(), &[]).map_err(Error::of)
}
