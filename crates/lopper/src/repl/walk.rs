//! A term that is being stepped, and the way that it has come.
//!
//! Strategies are deterministic, so a run of any length is kept as its first term and its number
//! of steps. Undoing and showing the history take those steps again.

use std::ops::ControlFlow;

use lopper_heap::Term;
use lopper_program::SystemId;
use lopper_rewrite::{
    CallReducer, Calls, Chooser, Clog, Engine, Label, Redex, Reducer, Relation, Stopped,
};
use lopper_signature::Type;

/// What the steps are of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    System(SystemId),
    Calls,
}

enum Moves {
    Chosen(Redex<Label>),
    /// So many steps by a strategy, which started in this state.
    Run(Mode, Chooser, u64),
}

/// The steps of one command.
struct Leg {
    from: Term,
    moves: Moves,
}

impl Leg {
    fn length(&self) -> u64 {
        match self.moves {
            Moves::Chosen(_) => 1,
            Moves::Run(_, _, steps) => steps,
        }
    }
}

/// A step that has been taken.
pub struct Step {
    /// From 1.
    pub number: u64,
    pub label: Label,
    pub path: Vec<usize>,
    pub before: Term,
    pub after: Term,
}

/// Why a run has ended.
#[derive(Clone, Copy)]
pub enum Halted {
    AsAsked,
    NoRedex,
    Limit(Stopped),
}

/// Either kind of reducer.
enum Driver<'r, 'e, 'p> {
    System(Reducer<'r, 'e, 'p>),
    Calls(CallReducer<'r, 'e, 'p>),
}

impl Driver<'_, '_, '_> {
    fn step(&mut self) -> Result<Option<Label>, Stopped> {
        match self {
            Self::System(reducer) => Ok(reducer.step()?.map(Label::Rule)),
            Self::Calls(reducer) => reducer.step(),
        }
    }

    fn state(&self) -> (Term, Chooser) {
        match self {
            Self::System(reducer) => (reducer.term().clone(), reducer.chooser()),
            Self::Calls(reducer) => (reducer.term().clone(), reducer.chooser()),
        }
    }

    fn path(&self) -> Vec<usize> {
        match self {
            Self::System(reducer) => reducer.path(),
            Self::Calls(reducer) => reducer.path(),
        }
    }

    fn skip(&mut self, steps: u64) -> Result<(), Stopped> {
        (0..steps).try_for_each(|_| self.step().map(drop))
    }
}

/// Its terms belong to one program.
pub struct Walk {
    pub mode: Mode,
    pub ty: Type,
    term: Term,
    legs: Vec<Leg>,
}

impl Walk {
    pub fn new(mode: Mode, ty: Type, term: Term) -> Self {
        Self { mode, ty, term, legs: Vec::new() }
    }

    pub fn term(&self) -> &Term {
        &self.term
    }

    pub fn length(&self) -> u64 {
        self.legs.iter().map(Leg::length).sum()
    }

    fn drive<R>(
        &self,
        engine: &Engine<'_>,
        (mode, term, chooser): (Mode, Term, Chooser),
        work: impl FnOnce(&mut Driver<'_, '_, '_>) -> R,
    ) -> R {
        match mode {
            Mode::System(system) => {
                let relation = Relation::new(engine, system, &self.ty);
                work(&mut Driver::System(Reducer::new(&relation, term, chooser)))
            }
            Mode::Calls => {
                work(&mut Driver::Calls(CallReducer::new(&Calls::new(engine), term, chooser)))
            }
        }
    }

    /// The steps that can be taken, and the rules that clog.
    pub fn survey(&self, engine: &Engine<'_>) -> Result<(Vec<Redex<Label>>, Vec<Clog>), Stopped> {
        let Mode::System(system) = self.mode else {
            return Ok((Calls::new(engine).survey(&self.term)?, Vec::new()));
        };
        let survey = Relation::new(engine, system, &self.ty).survey(&self.term)?;
        let label =
            |Redex { rule, path, contractum }| Redex { rule: Label::Rule(rule), path, contractum };
        Ok((survey.redexes.into_iter().map(label).collect(), survey.clogs))
    }

    pub fn take(&mut self, redex: Redex<Label>) {
        let next = redex.apply(&self.term);
        let from = std::mem::replace(&mut self.term, next);
        self.legs.push(Leg { from, moves: Moves::Chosen(redex) });
    }

    /// Takes steps by a strategy for as long as `after` says to go on. A limit keeps those taken.
    pub fn run(
        &mut self,
        engine: &Engine<'_>,
        chooser: &mut Chooser,
        mut after: impl FnMut(u64, Label) -> ControlFlow<()>,
    ) -> Halted {
        let (first, mut steps) = (*chooser, 0);
        let (halted, (term, last)) =
            self.drive(engine, (self.mode, self.term.clone(), first), |driver| {
                let halted = loop {
                    match driver.step() {
                        Err(stopped) => break Halted::Limit(stopped),
                        Ok(None) => break Halted::NoRedex,
                        Ok(Some(label)) => {
                            steps += 1;
                            if after(steps, label).is_break() {
                                break Halted::AsAsked;
                            }
                        }
                    }
                };
                (halted, driver.state())
            });
        if steps > 0 {
            let from = std::mem::replace(&mut self.term, term);
            self.legs.push(Leg { from, moves: Moves::Run(self.mode, first, steps) });
            *chooser = last;
        }
        halted
    }

    /// Goes back to the term after `length` steps. Returns the state of the strategy there, if the
    /// next step was by one.
    pub fn rewind(&mut self, engine: &Engine<'_>, length: u64) -> Result<Option<Chooser>, Stopped> {
        let (mut kept, mut left) = (0, length);
        while let Some(rest) = self.legs.get(kept).and_then(|leg| left.checked_sub(leg.length())) {
            (kept, left) = (kept + 1, rest);
        }
        let Some(Leg { from, moves }) = self.legs.get(kept) else { return Ok(None) };
        let (term, chooser) = match *moves {
            Moves::Chosen(_) => (from.clone(), None),
            Moves::Run(mode, first, _) => {
                let again =
                    |driver: &mut Driver<'_, '_, '_>| driver.skip(left).map(|()| driver.state());
                let (term, chooser) = self.drive(engine, (mode, from.clone(), first), again)?;
                self.legs[kept].moves = Moves::Run(mode, first, left);
                (term, Some(chooser))
            }
        };
        self.legs.truncate(kept + usize::from(left > 0));
        self.term = term;
        Ok(chooser)
    }

    /// The last `most` steps.
    pub fn last_steps(&self, engine: &Engine<'_>, most: u64) -> Result<Vec<Step>, Stopped> {
        let (skipped, mut steps, mut end) = (self.length().saturating_sub(most), Vec::new(), 0);
        for leg @ Leg { from, moves } in &self.legs {
            let start = end;
            end += leg.length();
            match *moves {
                _ if end <= skipped => {}
                Moves::Chosen(ref redex) => {
                    let (label, path) = (redex.rule, redex.path.clone());
                    steps.push(Step {
                        number: end,
                        label,
                        path,
                        before: from.clone(),
                        after: redex.apply(from),
                    });
                }
                Moves::Run(mode, chooser, _) => {
                    self.drive(engine, (mode, from.clone(), chooser), |driver| {
                        driver.skip(skipped.saturating_sub(start))?;
                        for number in start.max(skipped) + 1..=end {
                            let before = driver.state().0;
                            let label = driver.step()?.expect("a run takes the same steps again");
                            steps.push(Step {
                                number,
                                label,
                                path: driver.path(),
                                before,
                                after: driver.state().0,
                            });
                        }
                        Ok(())
                    })?
                }
            }
        }
        Ok(steps)
    }
}
