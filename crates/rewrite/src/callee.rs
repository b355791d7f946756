//! Functions that Rust calls millions of times, as a search does those of its game.

use lopper_heap::{Symbol, Term, TermRef};

use crate::engine::{Engine, FunctionState};
use crate::{Backend, Stopped};

/// A function of an engine's program. Once it is compiled, a call goes straight to its code.
#[derive(Clone, Copy)]
pub struct Callee<'e, 'p> {
    engine: &'e Engine<'p>,
    function: Symbol,
    state: &'e FunctionState,
}

impl<'p> Engine<'p> {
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
        match self.state.entry.get() {
            Some(entry) if !self.state.cached.get() && self.engine.meter.has_room() => {
                self.engine.run_in_place(entry, args).ok()
            }
            _ => self.call_through_engine(args),
        }
    }

    #[cold]
    fn call_through_engine(&self, args: &[Term]) -> Option<Term> {
        let result = self.engine.call_function(self.function, args).ok();
        self.engine.meter.survey_stack(self.engine.tiers.largest_frame.get());
        result
    }

    #[cold]
    fn why(&self) -> Stopped {
        self.engine.meter.why(self.engine.meter.blame(Some(self.function)))
    }
}
