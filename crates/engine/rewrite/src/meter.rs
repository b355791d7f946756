//! Counting calls, and stopping at a limit.
//!
//! Work is paid for in fuel, which is handed out a slice at a time. Only when a slice runs out
//! are the limits checked, and a slice is never more than the stack has room for.

use std::cell::Cell;
use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_limits::{Budget, Limit, remaining_stack, stack_ceiling};
use lopper_native::Registers;
use lopper_program::RuleId;

/// Kept free for the compiler and for built-ins.
const STACK_MARGIN: usize = 4 << 20;
/// How far the stack may grow between two looks at what is left of it, by [`Meter::has_room`].
const STACK_STRIDE: usize = 256 << 10;
/// While a system runs, the limit on steps counts its own. Each may then make this many calls, or
/// as many as that limit if it is more.
const CALLS_IN_A_STEP: u64 = 10_000_000;

/// A run that a limit cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped {
    /// The limit.
    pub limit: Limit,
    /// The function at work, if one was.
    pub function: Option<Symbol>,
    /// Otherwise the rule at work, if one was.
    pub rule: Option<RuleId>,
}

/// Work was cut short, and the meter knows why.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halt;

pub(crate) struct Meter {
    pub budget: Budget,
    pub registers: Rc<Registers>,
    /// The rule that a system last applied.
    pub rule: Cell<Option<RuleId>>,
    slice: i64,
    /// All the fuel that has been handed out.
    issued: Cell<i64>,
    /// Work other than calls, in the same unit.
    charged: Cell<u64>,
    /// The part of that which compiled code would not have had to do.
    overhead: Cell<u64>,
    max_calls: Cell<u64>,
    stopped: Cell<Option<Stopped>>,
    /// An address on the stack, within a stride of which there is room for a whole slice, or 0.
    roomy: Cell<usize>,
}

/// About where the stack ends now.
#[inline(always)]
fn stack_address() -> usize {
    let probe = std::mem::MaybeUninit::<u8>::uninit();
    probe.as_ptr().addr()
}

impl Meter {
    pub fn new(budget: Budget, slice: i64) -> Self {
        Self {
            max_calls: Cell::new(budget.limits().max_steps.unwrap_or(u64::MAX)),
            budget,
            registers: Rc::default(),
            rule: Cell::new(None),
            slice,
            issued: Cell::new(0),
            charged: Cell::new(0),
            overhead: Cell::new(0),
            stopped: Cell::new(None),
            roomy: Cell::new(0),
        }
    }

    /// Counts calls from 0 again. The clocks of effort and cost run on, since the caches go by them.
    pub fn restart(&mut self, budget: Budget) {
        self.charged.set(self.effort());
        self.registers.fuel.set(0);
        self.registers.skipped.set(0);
        self.issued.set(0);
        self.max_calls.set(budget.limits().max_steps.unwrap_or(u64::MAX));
        self.budget = budget;
        self.rule.set(None);
        self.stopped.set(None);
        self.roomy.set(0);
    }

    fn used(&self) -> u64 {
        (self.issued.get() - self.registers.fuel.get()) as u64
    }

    /// The calls of functions so far.
    pub fn calls(&self) -> u64 {
        self.used().saturating_add(self.registers.skipped.get())
    }

    /// A clock that does not depend on the machine. Its unit is about one compiled call.
    pub fn effort(&self) -> u64 {
        self.used() + self.charged.get()
    }

    /// The effort that the work so far would have taken compiled code.
    pub fn cost(&self) -> u64 {
        self.effort() - self.overhead.get()
    }

    fn set_fuel(&self, fuel: i64) {
        self.issued.set(self.issued.get() + fuel - self.registers.fuel.replace(fuel));
    }

    /// Counts a call.
    #[inline]
    pub fn tick(&self) {
        self.registers.fuel.set(self.registers.fuel.get() - 1);
    }

    /// Brings the next poll nearer, for work that is no call.
    #[inline]
    pub fn charge(&self, work: usize) {
        self.charged.set(self.charged.get() + work as u64);
        self.set_fuel(self.registers.fuel.get() - work as i64);
    }

    /// As [`Self::charge`], for work that does not add to the [`Self::cost`].
    #[inline]
    pub fn charge_overhead(&self, work: usize) {
        self.overhead.set(self.overhead.get() + work as u64);
        self.charge(work);
    }

    /// Takes back the rest of the slice, so that the next call polls.
    pub fn recall(&self) {
        self.set_fuel(self.registers.fuel.get().min(0));
        self.roomy.set(0);
    }

    /// Whether it is time to poll.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.registers.fuel.get() < 0
    }

    /// Checks the limits, and hands out the next slice.
    pub fn refuel(&self, function: Option<Symbol>) -> Result<(), Halt> {
        self.check_calls(function)?;
        self.budget.check().map_err(|limit| self.stop(limit, function))?;
        let left = self.max_calls.get() - self.calls();
        self.set_fuel(self.slice.min(left.try_into().unwrap_or(i64::MAX)));
        Ok(())
    }

    /// Compiled code may overshoot the limit by the calls that it has inlined or strode over.
    pub fn check_calls(&self, function: Option<Symbol>) -> Result<(), Halt> {
        self.running()?;
        match self.budget.limits().max_steps {
            Some(steps) if self.calls() > self.max_calls.get() => {
                Err(self.stop(Limit::Steps(steps), function))
            }
            _ => Ok(()),
        }
    }

    /// Starts the count of calls afresh, for one step of a system.
    #[inline]
    pub fn begin_step(&self) {
        if let Some(steps) = self.budget.limits().max_steps {
            self.max_calls.set(self.calls().saturating_add(steps.max(CALLS_IN_A_STEP)));
        }
    }

    /// Starts the count of calls afresh, and allows this many.
    pub fn allow(&self, calls: u64) {
        self.max_calls.set(self.calls().saturating_add(calls));
    }

    /// Takes back any fuel that the stack has no room for, at `frame` bytes a call.
    #[inline]
    pub fn fit_stack(&self, frame: usize, function: Option<Symbol>) -> Result<(), Halt> {
        let room = remaining_stack().saturating_sub(STACK_MARGIN);
        if room > frame * (self.slice as usize + 1) {
            return Ok(());
        } else if room <= frame {
            return Err(self.out_of_stack(function));
        }
        self.set_fuel(self.registers.fuel.get().min((room / frame) as i64 - 1));
        Ok(())
    }

    /// Whether the stack is known to have room for a slice. Unlike [`Self::fit_stack`], it takes
    /// no call to tell.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.roomy.get().wrapping_sub(stack_address()) < STACK_STRIDE
    }

    /// Looks whether [`Self::has_room`] may hold near this depth, at `frame` bytes a call.
    pub fn survey_stack(&self, frame: usize) {
        let needed = STACK_MARGIN + STACK_STRIDE + frame * (self.slice as usize + 1);
        if remaining_stack() > needed {
            self.roomy.set(stack_address() + STACK_STRIDE / 2);
        }
    }

    #[cold]
    fn out_of_stack(&self, function: Option<Symbol>) -> Halt {
        let own = Limit::Memory(self.budget.limits().max_memory);
        self.stop(stack_ceiling().map_or(own, Limit::System), function)
    }

    /// From now on every poll fails.
    #[cold]
    pub fn stop(&self, limit: Limit, function: Option<Symbol>) -> Halt {
        if self.stopped.get().is_none() {
            let rule = self.rule.get().filter(|_| function.is_none());
            self.stopped.set(Some(Stopped { limit, function, rule }));
            self.budget.heed();
        }
        self.set_fuel(-1);
        Halt
    }

    /// Names the function at work, if a built-in was stopped without knowing it.
    #[cold]
    pub fn blame(&self, function: Option<Symbol>) -> Halt {
        if let Some(stopped @ Stopped { function: None, .. }) =
            self.stopped.get().filter(|_| function.is_some())
        {
            self.stopped.set(Some(Stopped { function, rule: None, ..stopped }));
        }
        Halt
    }

    #[inline]
    pub fn running(&self) -> Result<(), Halt> {
        if self.stopped.get().is_none() { Ok(()) } else { Err(Halt) }
    }

    pub fn why(&self, _: Halt) -> Stopped {
        self.stopped.get().expect("a halt has its cause")
    }
}
