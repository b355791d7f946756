//! What the commands that evaluate have in common: a document, an engine for it, and a console.

use std::io::{self, Write};

use indexmap::IndexSet;
use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::Typesetter;
use lopper_limits::{Budget, Limits, deep};
use lopper_program::{Query, SystemId};
use lopper_rewrite::{Engine, Relation, Stepper, Stopped, Watch};
use lopper_signature::Type;
use lopper_source::Diagnostics;
use serde_json::Value;

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::stats::Statistics;

pub struct Job<'a> {
    pub document: &'a Document,
    pub engine: Engine<'a>,
    pub console: &'a Console,
    pub settings: &'a Settings,
}

impl<'a> Job<'a> {
    pub fn new(
        document: &'a Document,
        settings: &'a Settings,
        console: &'a Console,
        watch: Option<Watch>,
    ) -> Self {
        let options = lopper_rewrite::Options { watch, ..settings.evaluation() };
        let mut engine = Engine::new(document.program(), options, console.budget().clone());
        engine.observe(|stats| console.count(stats));
        Self { document, engine, console, settings }
    }

    /// An engine for work on the side, with a limit on steps of its own.
    pub fn spare_engine(&self, max_steps: Option<u64>) -> Engine<'a> {
        let budget = Budget::start(Limits { max_steps, ..self.engine.budget().limits().clone() });
        Engine::new(self.engine.program(), self.settings.evaluation(), budget)
    }

    /// The system with this name, or the only one.
    pub fn system(&self, name: Option<&str>) -> Result<SystemId, Failure> {
        if let Some(name) = name {
            return Ok(self.document.system(name)?);
        }
        if let Some(system) = self.document.evaluating_system()? {
            return Ok(system);
        }
        let systems = self.document.systems();
        if let [(_, only)] = systems[..] {
            return Ok(only);
        }
        let names: Vec<String> = systems.iter().map(|(name, _)| format!("`{name}`")).collect();
        Err(match names.is_empty() {
            true => Failure::Usage(
                "the file has no system".into(),
                vec!["help: `lopper run` evaluates functions".into()],
            ),
            false => Failure::Usage(
                "choose a system with --system".into(),
                vec![format!("note: there are {}", names.join(", "))],
            ),
        })
    }

    /// Writes terms as the flags ask.
    pub fn typesetter(&self) -> Typesetter<'a> {
        self.settings.typesetter(self.document)
    }

    /// Reads a term for `system` to rewrite. `read` is given the type to expect, if there is one.
    ///
    /// In notation, `1 + 2` may be a number or a term of the system, and the latter is meant.
    pub fn subject(
        &self,
        system: SystemId,
        read: impl Fn(Option<&Type>) -> Result<Query, Diagnostics>,
    ) -> Result<Query, Failure> {
        let (free, program) = (read(None), self.document.program());
        if !self.document.has_notation() {
            return Ok(free?);
        }
        let types: IndexSet<_> =
            program.rules_of(system).into_iter().map(|it| &program[it].ty).collect();
        let is_rewritten = |query: &Query| types.iter().any(|ty| mentions(&query.ty, ty));
        let typed = || types.iter().find_map(|ty| read(Some(ty)).ok());
        Ok(if free.as_ref().is_ok_and(is_rewritten) { free } else { typed().map_or(free, Ok) }?)
    }

    /// The value of a term. A plain rewrite system has no functions, so there its rules find it.
    pub fn evaluate(&self, query: &Query) -> Result<Term, Failure> {
        let Some(system) = self.document.evaluating_system()? else {
            return self.engine.normalise(query).map_err(|stopped| self.stopped(stopped));
        };
        let (start, relation) =
            (self.start(query)?, Relation::new(&self.engine, system, &query.ty));
        let mut stepper = Stepper::new(&relation, start);
        stepper.run().map_err(|stopped| self.stopped(stopped))?;
        Ok(stepper.term().clone())
    }

    /// The first term of a reduction.
    pub fn start(&self, query: &Query) -> Result<Term, Failure> {
        self.engine.count_system_steps();
        self.engine.normalise(query).map_err(|stopped| self.stopped(stopped))
    }

    pub fn stopped(&self, stopped: Stopped) -> Failure {
        Failure::stopped(self.document, stopped)
    }

    /// Prints a term and ends the line.
    pub fn print(&self, term: &Term) -> io::Result<()> {
        let mut out = self.console;
        self.typesetter().write(term, &mut out)?;
        out.write_all(b"\n")
    }

    /// A term as a string, for [`Self::state`] or the JSON object.
    pub fn text(&self, term: &Term) -> Result<Value, Failure> {
        struct Checked<'a>(Vec<u8>, &'a Console);
        impl Write for Checked<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.1.account_for(bytes.len())?;
                let room = self.0.capacity();
                if self.0.len() + bytes.len() > room && room > 1 << 20 {
                    self.1.budget().reserve_mapping(room).map_err(io::Error::other)?;
                }
                self.0.write(bytes)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let mut text = Checked(Vec::new(), self.console);
        self.typesetter().write(term, &mut text)?;
        Ok(String::from_utf8(text.0).expect("terms print as UTF-8").into())
    }

    /// As [`report::perform`], with the work of the engine.
    pub fn perform(&self, command: impl FnOnce(&mut Report) -> Outcome) -> Outcome {
        let measure = || Statistics::of_engine(self.document, &self.engine);
        report::perform(self.settings, self.console, command, measure)
    }

    /// One fact of the result: a line `key: value`, or a key of the JSON object.
    pub fn state(&self, report: &mut Report, key: &str, value: impl Into<Value>) -> io::Result<()> {
        let (mut out, value) = (self.console, value.into());
        match &value {
            _ if self.settings.json => drop(report.insert(key.into(), value)),
            Value::String(text) => writeln!(out, "{key}: {text}")?,
            Value::Array(items) if items.iter().all(Value::is_string) => {
                writeln!(out, "{key}: {}", items.len())?;
                items
                    .iter()
                    .filter_map(Value::as_str)
                    .try_for_each(|item| writeln!(out, "  {item}"))?;
            }
            Value::Array(items) => {
                writeln!(
                    out,
                    "{key}: {}",
                    items.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
                )?;
            }
            other => writeln!(out, "{key}: {other}")?,
        }
        Ok(())
    }
}

/// Whether an instance of `general` is part of `ty`. A huge type is taken to have one.
fn mentions(ty: &Type, general: &Type) -> bool {
    const HUGE: usize = 10_000;
    ty.size() > HUGE
        || ty.is_instance_of(general)
        || deep(|| ty.args().iter().any(|arg| mentions(arg, general)))
}
