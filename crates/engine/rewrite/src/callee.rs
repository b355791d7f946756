//! Functions that Rust calls millions of times, as a search does those of its game.

use std::slice;

use lopper_heap::{Symbol, Term, TermRef};
use lopper_lower::{Fork, Prong, Unit};
use lopper_native::{Gate, Registers};
use lopper_signature::nil;

use crate::engine::{Engine, FunctionState};
use crate::meter::Halt;
use crate::{Backend, Stopped};

/// A function of an engine's program. Once it is compiled, a call goes straight to its code.
#[derive(Clone, Copy)]
pub struct Callee<'e, 'p> {
    engine: &'e Engine<'p>,
    function: Symbol,
    state: &'e FunctionState,
}

/// A [`Fork`] of an engine's program. Once it is busy, its three functions are compiled as one.
pub struct ForkCallee<'e, 'p> {
    engine: &'e Engine<'p>,
    fork: Fork,
    gate: Option<Gate<'e, 'p>>,
    registers: &'e Registers,
}

impl<'p> Engine<'p> {
    /// A fork, to be called many times.
    pub fn fork_callee(&self, fork: Fork) -> ForkCallee<'_, 'p> {
        ForkCallee { engine: self, fork, gate: None, registers: &self.meter.registers }
    }

    /// A function, to be called many times.
    pub fn callee(&self, function: Symbol) -> Callee<'_, 'p> {
        Callee { engine: self, function, state: self.state(function) }
    }

    /// Checks the limits, for a caller that has done work of its own.
    pub fn check_limits(&self) -> Result<(), Stopped> {
        self.enter(|| self.poll(None))
    }

    /// Whether every call is to go through the equations, to be counted or to check a fast path.
    pub fn forbids_shortcuts(&self) -> bool {
        self.options.backend == Backend::Reference || self.options.profile
    }
}

impl Callee<'_, '_> {
    /// As [`Engine::call_function`].
    #[inline(always)]
    pub fn call<const N: usize>(&self, args: [&Term; N]) -> Result<Term, Stopped> {
        self.try_call(args).ok_or_else(|| self.why())
    }

    /// A result that is one word comes back in a register.
    #[inline(always)]
    fn try_call<const N: usize>(&self, args: [&Term; N]) -> Option<Term> {
        let args = args.map(Term::borrowed);
        let args = TermRef::as_terms(&args);
        if let Some(entry) = self.state.entry.get()
            && !self.state.cached.get()
            && let Some(result) = self.engine.native().try_run(entry, args, self.engine)
        {
            return self.engine.meter.running().ok().map(|()| result);
        }
        self.call_through_engine(args)
    }

    #[cold]
    fn call_through_engine(&self, args: &[Term]) -> Option<Term> {
        let result = self.engine.call_function(self.function, args).ok();
        self.engine.meter.registers.survey_stack();
        result
    }

    #[cold]
    fn why(&self) -> Stopped {
        self.engine.meter.why(self.engine.meter.blame(Some(self.function)))
    }
}

impl ForkCallee<'_, '_> {
    /// The result of the fork.
    #[inline(always)]
    pub fn call(&mut self, subject: &Term) -> Result<Term, Stopped> {
        let meter = &self.engine.meter;
        let result = match &self.gate {
            Some(gate) if let Some(result) = gate.try_run(subject, self.engine) => {
                Some(result).filter(|_| meter.running().is_ok())
            }
            _ => self.call_by_parts(subject),
        };
        result.ok_or_else(|| meter.why(Halt))
    }

    /// Which way the last call went, if the engine has done nothing since.
    #[inline(always)]
    pub fn prong(&self) -> Prong {
        Prong::of(self.registers.outcome.get())
    }

    /// Does what the fork's code does, and compiles that before its parts are each compiled.
    #[cold]
    fn call_by_parts(&mut self, subject: &Term) -> Option<Term> {
        let (engine, Fork { list, if_empty, tag, tags }) = (self.engine, self.fork);
        let by_parts = || {
            if self.gate.is_none() && engine.is_within(list, 2) && !engine.forbids_shortcuts() {
                let entry = engine.compile(Unit::Fork(self.fork));
                self.gate = entry.map(|entry| engine.native().gate(&entry));
            }
            let call = |function| engine.call(function, slice::from_ref(subject));
            let list = call(list)?;
            if list == nil() {
                return Ok((call(if_empty)?, Prong::Empty));
            }
            Ok(match call(tag)? {
                tag if tag == Term::atom(tags[0]) => (list, Prong::First),
                tag if tag == Term::atom(tags[1]) => (list, Prong::Second),
                _ => (list, Prong::Neither),
            })
        };
        let (result, prong) = engine.enter(by_parts).ok()?;
        self.registers.survey_stack();
        engine.meter.registers.outcome.set(prong as usize);
        Some(result)
    }
}
