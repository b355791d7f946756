//! Strategies: which step to take, where there is more than one.
//!
//! [`Chooser`] defines each as a choice from a survey. [`Reducer`] takes the same steps, and needs
//! a survey only for the random strategy.

use lopper_heap::Term;
use lopper_program::RuleId;
use oorandom::Rand64;

use super::innermost::Innermost;
use super::{Redex, Relation, Stepper};
use crate::Stopped;

/// A way to choose a redex. At one subterm, the first two take the first rule's first match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// The leftmost redex of those that lie inside no other.
    #[default]
    LeftmostOutermost,
    /// The leftmost redex of those that hold no other.
    LeftmostInnermost,
    /// Any redex, each as likely as the next. A seed gives the same run on every machine.
    Random {
        /// Starts the generator.
        seed: u64,
    },
}

/// A strategy part of the way through a run. A copy makes the same choices from there on.
#[derive(Clone, Copy, Debug)]
pub struct Chooser {
    strategy: Strategy,
    /// Not the `fastrand` that the rest of Lopper uses. Users keep seeds to replay runs, and another
    /// generator would give those seeds other runs.
    generator: Rand64,
}

impl Chooser {
    /// At the start of a run.
    pub fn new(strategy: Strategy) -> Self {
        let seed = if let Strategy::Random { seed } = strategy { seed } else { 0 };
        Self { strategy, generator: Rand64::new(seed.into()) }
    }

    /// The strategy.
    pub fn strategy(&self) -> Strategy {
        self.strategy
    }

    /// Which of some redexes to take, given their paths in pre-order.
    pub fn choose<'a>(
        &mut self,
        paths: impl ExactSizeIterator<Item = &'a [usize]>,
    ) -> Option<usize> {
        let count = paths.len() as u64;
        let mut paths = paths.enumerate();
        let mut chosen = paths.next()?;
        match self.strategy {
            Strategy::LeftmostOutermost => {}
            Strategy::LeftmostInnermost => {
                for (index, path) in paths {
                    if !path.starts_with(chosen.1) {
                        break;
                    } else if path.len() > chosen.1.len() {
                        chosen = (index, path);
                    }
                }
            }
            Strategy::Random { .. } => chosen.0 = self.generator.rand_range(0..count) as usize,
        }
        Some(chosen.0)
    }
}

enum Driver<'r, 'e, 'p> {
    Outermost(Box<Stepper<'r, 'e, 'p>>),
    Innermost(Innermost<'r, 'e, 'p>),
    Surveyed { relation: &'r Relation<'e, 'p>, term: Term, path: Vec<usize> },
}

/// Reduces one term by any strategy, a step at a time.
pub struct Reducer<'r, 'e, 'p> {
    driver: Driver<'r, 'e, 'p>,
    chooser: Chooser,
}

impl<'r, 'e, 'p> Reducer<'r, 'e, 'p> {
    /// A reducer at the start of `term`, which has the relation's type.
    pub fn new(relation: &'r Relation<'e, 'p>, term: Term, chooser: Chooser) -> Self {
        let driver = match chooser.strategy {
            Strategy::LeftmostOutermost => Driver::Outermost(Stepper::new(relation, term).into()),
            Strategy::LeftmostInnermost => Driver::Innermost(Innermost::new(relation, term)),
            Strategy::Random { .. } => Driver::Surveyed { relation, term, path: Vec::new() },
        };
        Self { driver, chooser }
    }

    /// The term reached so far.
    pub fn term(&self) -> &Term {
        match &self.driver {
            Driver::Outermost(stepper) => stepper.term(),
            Driver::Innermost(stepper) => stepper.term(),
            Driver::Surveyed { term, .. } => term,
        }
    }

    /// The [`Redex::path`] of the step that [`Self::step`] has just taken.
    pub fn path(&self) -> Vec<usize> {
        match &self.driver {
            Driver::Outermost(stepper) => stepper.path(),
            Driver::Innermost(stepper) => stepper.path(),
            Driver::Surveyed { path, .. } => path.clone(),
        }
    }

    /// The state of the strategy, from which another reducer can go on.
    pub fn chooser(&self) -> Chooser {
        self.chooser
    }

    /// Takes steps until no rule applies anywhere.
    pub fn run(&mut self) -> Result<(), Stopped> {
        if let Driver::Outermost(stepper) = &mut self.driver {
            return stepper.run();
        }
        while self.step()?.is_some() {}
        Ok(())
    }

    /// Takes the next step and returns its rule, or `None` if no rule applies anywhere.
    pub fn step(&mut self) -> Result<Option<RuleId>, Stopped> {
        let (relation, term, path) = match &mut self.driver {
            Driver::Outermost(stepper) => return stepper.step(),
            Driver::Innermost(stepper) => return stepper.step(),
            Driver::Surveyed { relation, term, path } => (*relation, term, path),
        };
        let mut redexes = relation.survey(term)?.redexes;
        let mut chooser = self.chooser;
        let Some(index) = chooser.choose(redexes.iter().map(|redex| &redex.path[..])) else {
            return Ok(None);
        };
        let redex: Redex = redexes.swap_remove(index);
        relation.engine.enter(|| relation.count_step(redex.rule))?;
        (*term, self.chooser) = (redex.apply(term), chooser);
        *path = redex.path;
        Ok(Some(redex.rule))
    }
}
