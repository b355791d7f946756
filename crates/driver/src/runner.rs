//! A document with its engine, for the length of one command.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_program::{Query, SystemId};
use lopper_rewrite::{Chooser, Engine, Reducer, Relation, Stopped, Strategy};

use crate::{Error, LimitReached};

#[derive(Clone, Copy)]
pub struct Runner<'r, 'p> {
    pub document: &'p Document,
    pub engine: &'r Engine<'p>,
}

impl Runner<'_, '_> {
    /// A limit, with the function or rule at work.
    pub fn stopped(self, Stopped { limit, function, rule }: Stopped) -> Error {
        let (printer, program) = (self.document.printer(), self.document.program());
        let function = function.map(|it| format!("in function `{}`", printer.name(it)));
        let rule = rule.map(|rule| format!("at rule `{}`", program[rule].name));
        Error::Limit(LimitReached { limit, place: function.or(rule) })
    }

    /// The result of the engine's work, or what stopped it.
    pub fn unless_stopped<T>(self, result: Result<T, Stopped>) -> Result<T, Error> {
        result.map_err(|stopped| self.stopped(stopped))
    }

    /// Evaluates the functions in a term.
    pub fn normalise(self, query: &Query) -> Result<Term, Error> {
        self.unless_stopped(self.engine.normalise(query))
    }

    /// The value of a term. A plain rewrite system has no functions, so there its rules find it.
    pub fn evaluate(self, query: &Query) -> Result<Term, Error> {
        match self.document.evaluating_system()? {
            Some(system) => self.rewrite(query, (system, Strategy::default())),
            None => self.normalise(query),
        }
    }

    /// The term that a system ends in.
    pub fn rewrite(
        self,
        query: &Query,
        (system, strategy): (SystemId, Strategy),
    ) -> Result<Term, Error> {
        self.engine.count_system_steps();
        let relation = Relation::new(self.engine, system, &query.ty);
        self.reduce(&relation, self.normalise(query)?, strategy)
    }

    /// Takes steps until no rule applies.
    pub fn reduce(
        self,
        relation: &Relation<'_, '_>,
        term: Term,
        strategy: Strategy,
    ) -> Result<Term, Error> {
        let mut reducer = Reducer::new(relation, term, Chooser::new(strategy));
        self.unless_stopped(reducer.run()).map(|()| reducer.term().clone())
    }
}
