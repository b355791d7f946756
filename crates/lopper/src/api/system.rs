//! A system's steps.

use std::ops::ControlFlow;

use lopper_program::{RuleId, SystemId};
use lopper_rewrite::{Relation, Stepper, Stopped};

use super::error::{Error, ErrorKind};
use super::program::Program;
use super::solve::Solution;
use super::term::Term;

/// Named rules, which apply at every subterm. [`Program::system`] finds one.
///
/// ```
/// let program = lopper::Program::from_text(
///     "system bubble | swap: [..a, x, y, ..z] => [..a, y, x, ..z] when x > y",
/// )?;
/// let (bubble, list) = (program.system("bubble")?, program.normalise("[3, 2, 1]")?);
///
/// let next: Vec<_> = bubble.steps(&list)?.iter().map(|step| step.term.to_string()).collect();
/// assert_eq!(next, ["[2, 3, 1]", "[3, 1, 2]"]);
///
/// let sorted = bubble.reduce(&list)?;
/// assert_eq!(sorted.to_string(), "[1, 2, 3]");
///
/// let graph = bubble.explore(&list)?;
/// assert_eq!((graph.states, graph.normal_forms), (6, vec![sorted]));
/// # Ok::<(), lopper::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct System<'p> {
    program: &'p Program,
    name: &'p str,
    id: SystemId,
}

/// One step of a [`System`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<'p> {
    /// The name of the rule.
    pub rule: &'p str,
    /// The whole term after the step.
    pub term: Term<'p>,
}

/// All that a [`System`] can reach from a term.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph<'p> {
    /// The distinct terms, the first included.
    pub states: u64,
    /// The distinct pairs of a term and one that it steps to.
    pub edges: u64,
    /// The terms that have no step and are not stuck.
    pub normal_forms: Vec<Term<'p>>,
    /// The terms on which a rule clogs, and those with no step that hold a call with no equation.
    pub stuck: Vec<Term<'p>>,
}

impl Program {
    /// The system with this name.
    pub fn system(&self, name: &str) -> Result<System<'_>, Error> {
        let id = self.document.system(name).map_err(Error::input)?;
        let (name, _) = self.systems.iter().find(|it| it.1 == id).expect("all are listed");
        Ok(System { program: self, name, id })
    }
}

impl<'p> System<'p> {
    /// Every step that `term` can take, leftmost-outermost first.
    pub fn steps(&self, term: &Term<'p>) -> Result<Vec<Step<'p>>, Error> {
        self.with_relation(term, |relation| {
            let redexes = relation.survey(&term.term)?.redexes.into_iter();
            Ok(redexes.map(|it| self.step(it.rule, term.like(it.apply(&term.term)))).collect())
        })
    }

    /// Takes leftmost-outermost steps until no rule applies.
    pub fn reduce(&self, term: &Term<'p>) -> Result<Term<'p>, Error> {
        self.with_relation(term, |relation| {
            let mut stepper = Stepper::new(relation, term.term.clone());
            stepper.run().map(|()| term.like(stepper.term().clone()))
        })
    }

    /// As [`Self::reduce`], but shows each step to `visit`, which may end the reduction there.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let program = lopper::Program::load("game/nim")?;
    /// let mut rules = Vec::new();
    /// program.system("tropical")?.trace(&program.normalise("Pos(start())")?, |step| {
    ///     rules.push(step.rule);
    ///     if step.rule == "payoff" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    /// })?;
    /// assert_eq!(rules, ["p_expand", "o_expand", "p_expand", "payoff"]);
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn trace(
        &self,
        term: &Term<'p>,
        mut visit: impl FnMut(Step<'p>) -> ControlFlow<()>,
    ) -> Result<Term<'p>, Error> {
        self.with_relation(term, |relation| {
            let mut stepper = Stepper::new(relation, term.term.clone());
            while let Some(rule) = stepper.step()?
                && visit(self.step(rule, term.like(stepper.term().clone()))).is_continue()
            {
            }
            Ok(term.like(stepper.term().clone()))
        })
    }

    /// Visits every term that `term` can reach.
    pub fn explore(&self, term: &Term<'p>) -> Result<Graph<'p>, Error> {
        self.with_relation(term, |relation| {
            let graph = relation.explore(&term.term, |_, _, _, _| {});
            graph.stopped.map_or(Ok(()), Err)?;
            let terms = |terms: Vec<_>| terms.into_iter().map(|it| term.like(it)).collect();
            Ok(Graph {
                states: graph.states as u64,
                edges: graph.edges,
                normal_forms: terms(graph.normal_forms),
                stuck: terms(graph.stuck),
            })
        })
    }

    /// Evaluates the program's game from `start()`, by executing these rules.
    ///
    /// ```
    /// let program = lopper::Program::load("game/matrix_chain")?;
    /// let plain = program.system("base")?.solve()?;
    /// let pruned = program.system("tropical")?.solve()?;
    /// assert_eq!(pruned.value, plain.value);
    /// assert!(pruned.leaves < plain.leaves);
    /// # Ok::<(), lopper::Error>(())
    /// ```
    pub fn solve(&self) -> Result<Solution<'p>, Error> {
        self.program.solution(Some(self.name))
    }

    fn step(&self, rule: RuleId, term: Term<'p>) -> Step<'p> {
        Step { rule: &self.program.document.program()[rule].name, term }
    }

    fn with_relation<T>(
        &self,
        term: &Term<'p>,
        work: impl FnOnce(&Relation<'_, '_>) -> Result<T, Stopped>,
    ) -> Result<T, Error> {
        // Compiled rules trust their terms to have the program's layout.
        if !std::ptr::eq(&self.program.document, term.document) {
            return Err(Error::new(ErrorKind::Input, "the term belongs to another program"));
        }
        self.program.with_engine(|engine| {
            engine.count_system_steps();
            work(&Relation::new(engine, self.id, &term.ty)).map_err(|it| self.program.stopped(it))
        })
    }
}
