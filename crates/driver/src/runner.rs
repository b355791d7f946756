//! A document with its engine, for the length of one command.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_program::Query;
use lopper_rewrite::{Engine, Relation, Stepper, Stopped};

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
        let Some(system) = self.document.evaluating_system()? else { return self.normalise(query) };
        self.engine.count_system_steps();
        let relation = Relation::new(self.engine, system, &query.ty);
        let mut stepper = Stepper::new(&relation, self.normalise(query)?);
        self.unless_stopped(stepper.run()).map(|()| stepper.term().clone())
    }
}
