//! Looks for values that make a statement false: all of them if they are few, or else a sample.
//!
//! A statement is compiled to nested loops, one for each variable. Each operation is done, and each
//! hypothesis tested, in the outermost loop that has all its variables.

use fastrand::Rng;
use lopper_check::{FEWEST_CASES, Verdict};
use lopper_limits::Limit;

use crate::algebra::Effort;
use crate::formula::{Equation, Formula, Op, Statement};
use crate::model::{Element, Structure};

/// The limits are checked once in this many turns of a loop.
const POLL: u64 = 1 << 12;
/// A sample gets this many cases of notable values for each random one.
const NOTABLE_CASES: u64 = 2;
/// There are fewer if they make more calls than this on average.
const CALLS_OF_A_CASE: u64 = 1000;

/// A part of a rule that is no equation, and that only the engine can evaluate.
#[derive(Clone, Copy)]
pub(crate) struct Oracle<'a> {
    /// It reads the variables below this number.
    pub reads: usize,
    /// It sets this many of the next ones.
    pub sets: usize,
    /// Given all of those, it sets them and says whether the rule applies, if it can tell.
    pub ask: &'a dyn Fn(&mut [Element]) -> Option<bool>,
}

/// How the cases of a statement came out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trial {
    /// The cases that met the hypotheses, and held.
    pub cases: u64,
    /// The cases in which some call had no value.
    pub undecided: u64,
    pub is_exhaustive: bool,
    /// Whether the prover has shown it for all values.
    pub is_deduced: bool,
    pub failure: Option<Failure>,
}

/// A case in which a statement is false.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    /// By variable.
    pub values: Vec<Element>,
    /// The two sides of the conclusion.
    pub sides: [Element; 2],
}

impl Trial {
    /// Counts in a later trial.
    pub fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.undecided += other.undecided;
        self.is_exhaustive &= other.is_exhaustive;
        self.is_deduced &= other.verdict() == Verdict::Proved;
        self.failure = other.failure;
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self { failure: Some(_), .. } => Verdict::Refuted,
            Self { undecided: 0, is_exhaustive: true, .. } | Self { is_deduced: true, .. } => {
                Verdict::Proved
            }
            Self { undecided: 0, cases: FEWEST_CASES.., .. } => Verdict::Tested,
            _ => Verdict::Unknown,
        }
    }
}

/// A place for a value. The variables have the first ones.
type Register = usize;

enum Instruction<'a> {
    Apply { op: Op, operands: [Register; 2], result: Register },
    Assume([Register; 2]),
    Ask(Oracle<'a>),
}

/// A statement, compiled.
struct Loops<'a, S: ?Sized> {
    structure: &'a S,
    /// The variable of each loop, outermost first.
    variables: Vec<usize>,
    /// What is done before any loop, and then at the top of each.
    stages: Vec<Vec<Instruction<'a>>>,
    /// By register: the stage at which it is set.
    stage_of: Vec<usize>,
    conclusion: [Register; 2],
}

/// The state of a search.
struct Run {
    registers: Vec<Element>,
    turns: u64,
    trial: Trial,
}

impl<'a, S: Structure + ?Sized> Loops<'a, S> {
    fn new(structure: &'a S, statement: &Statement, oracle: Option<Oracle<'a>>) -> (Self, Run) {
        let (reads, known) = oracle.map_or((0, 0), |it| (it.reads, it.reads + it.sets));
        let free = statement.variables().into_iter().filter(|&var| var >= known);
        let variables: Vec<_> = (0..reads).chain(free).collect();
        let mut stage_of = vec![reads; variables.last().map_or(0, |last| last + 1).max(known)];
        variables.iter().zip(1..).for_each(|(&var, stage)| stage_of[var] = stage);
        let mut stages: Vec<_> = (0..=variables.len()).map(|_| Vec::new()).collect();
        stages[reads].extend(oracle.map(Instruction::Ask));

        let mut registers = vec![Element(0); stage_of.len()];
        let mut loops = Self { structure, variables, stages, stage_of, conclusion: [0; 2] };
        for hypothesis in &statement.hypotheses {
            let sides = loops.sides(hypothesis, &mut registers);
            let stage = loops.stage(sides);
            loops.stages[stage].push(Instruction::Assume(sides));
        }
        loops.conclusion = loops.sides(&statement.conclusion, &mut registers);
        (loops, Run { registers, turns: 0, trial: Trial::default() })
    }

    fn stage(&self, [one, other]: [Register; 2]) -> usize {
        self.stage_of[one].max(self.stage_of[other])
    }

    fn sides(&mut self, equation: &Equation, registers: &mut Vec<Element>) -> [Register; 2] {
        [&equation.left, &equation.right].map(|side| self.compile(side, registers))
    }

    fn compile(&mut self, formula: &Formula, registers: &mut Vec<Element>) -> Register {
        let (stage, initial) = match formula {
            Formula::Var(var) => return *var,
            Formula::Neutral(op) => (0, self.structure.neutral(*op)),
            Formula::Apply(op, args) => {
                let operands = args.each_ref().map(|arg| self.compile(arg, registers));
                let (stage, result) = (self.stage(operands), registers.len());
                self.stages[stage].push(Instruction::Apply { op: *op, operands, result });
                (stage, Element::UNDEFINED)
            }
        };
        self.stage_of.push(stage);
        registers.push(initial);
        registers.len() - 1
    }

    /// Carries out a stage. Returns whether there is a case to go on with.
    #[inline]
    fn perform(&self, stage: usize, run: &mut Run) -> bool {
        let registers = &mut run.registers[..];
        for instruction in &self.stages[stage] {
            let applies = match *instruction {
                Instruction::Apply { op, operands: [left, right], result } => {
                    registers[result] = self.structure.apply(op, registers[left], registers[right]);
                    continue;
                }
                Instruction::Assume(sides) => equal(sides.map(|side| registers[side])),
                Instruction::Ask(it) => (it.ask)(&mut registers[..it.reads + it.sets]),
            };
            if applies != Some(true) {
                run.trial.undecided += u64::from(applies.is_none());
                return false;
            }
        }
        true
    }

    #[inline]
    fn conclude(&self, run: &mut Run) {
        let sides = self.conclusion.map(|side| run.registers[side]);
        match equal(sides) {
            Some(true) => run.trial.cases += 1,
            Some(false) => {
                run.trial.failure = Some(Failure { values: run.registers.clone(), sides })
            }
            None => run.trial.undecided += 1,
        }
    }

    /// Tries the first `size` values for each variable from this stage on, until a case fails.
    fn exhaust(&self, stage: usize, size: usize, run: &mut Run) -> Result<(), Limit> {
        self.poll(run)?;
        if !self.perform(stage, run) {
            return Ok(());
        }
        let Some(&variable) = self.variables.get(stage) else {
            self.conclude(run);
            return Ok(());
        };
        for value in Element::first(size) {
            run.registers[variable] = value;
            self.exhaust(stage + 1, size, run)?;
            if run.trial.failure.is_some() {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn poll(&self, run: &mut Run) -> Result<(), Limit> {
        run.turns += 1;
        if run.turns.is_multiple_of(POLL) { self.structure.check_limits() } else { Ok(()) }
    }

    /// Tries the one case that is in the registers.
    fn try_case(&self, run: &mut Run) -> Result<(), Limit> {
        if (0..self.stages.len()).all(|stage| self.perform(stage, run)) {
            self.conclude(run);
        }
        self.poll(run)
    }

    /// Tries notable and grown values, and what the operations make of them, until a case fails.
    fn probe(&self, cases: u64, rng: &mut Rng, run: &mut Run) -> Result<(), Limit> {
        let (notable, size) = (self.structure.notable(), self.structure.size() as u32);
        let draw = |rng: &mut Rng| match rng.choice(&notable).filter(|_| rng.u8(..3) > 0) {
            Some(&value) => value,
            None => Element(rng.u32(..size)),
        };
        let least_left = self.structure.calls_left().saturating_sub(cases * CALLS_OF_A_CASE);
        for _ in 0..cases {
            if run.trial.failure.is_some() || self.structure.calls_left() < least_left {
                break;
            }
            for &variable in &self.variables {
                let op = Op::BOTH.get(rng.usize(..12));
                let result = op.map(|&op| self.structure.apply(op, draw(rng), draw(rng)));
                run.trial.undecided += u64::from(result == Some(Element::UNDEFINED));
                run.registers[variable] =
                    result.filter(|&it| it != Element::UNDEFINED).unwrap_or_else(|| draw(rng));
            }
            // One is enough to reach a cap, and a product of several may take too long.
            let grown = rng.choice(&self.variables).zip(rng.choice(self.structure.grown()));
            if let Some((&variable, &value)) = grown.filter(|_| rng.bool()) {
                run.registers[variable] = value;
            }
            self.try_case(run)?;
        }
        Ok(())
    }

    /// Puts simpler values in a failure for as long as it stays one.
    fn shrink(&self, run: &mut Run) -> Result<(), Limit> {
        'simpler: while let Some(failure) = run.trial.failure.take() {
            for &variable in &self.variables {
                for value in
                    Element::first(failure.values[variable].index().min(self.structure.size()))
                {
                    run.registers.clone_from(&failure.values);
                    run.registers[variable] = value;
                    self.try_case(run)?;
                    if run.trial.failure.is_some() {
                        continue 'simpler;
                    }
                }
            }
            run.trial.failure = Some(failure);
            break;
        }
        Ok(())
    }

    /// The most values for each variable that make at most `cases` cases.
    fn widest(&self, cases: u64) -> usize {
        let count = |size: usize| (size as u64).checked_pow(self.variables.len() as u32);
        let fit = |&size: &usize| count(size).is_some_and(|count| count <= cases);
        (1..=self.structure.size()).take_while(fit).count()
    }
}

#[inline]
fn equal([one, other]: [Element; 2]) -> Option<bool> {
    (one.max(other) != Element::UNDEFINED).then_some(one == other)
}

/// Tries `statement` in `structure`. A failure has values that are as simple as can be found.
pub(crate) fn falsify<'a>(
    structure: &'a (impl Structure + ?Sized),
    statement: &Statement,
    oracle: Option<Oracle<'a>>,
    effort: Effort,
) -> Result<Trial, Limit> {
    let (loops, mut run) = Loops::new(structure, statement, oracle);
    let size = structure.size();
    if size == 0 {
        return Ok(run.trial);
    }
    let is_exhaustive = structure.is_whole() && loops.widest(effort.exhaustive) == size;
    let widest = if is_exhaustive { size } else { loops.widest(effort.cases) };
    // Each pass repeats the last with more values, so the first failure has simple ones.
    let passes = std::iter::successors(Some(2), |width| Some(width + width / 2));
    for width in passes.take_while(|width| 2 * width <= widest).chain([widest]) {
        if run.trial.failure.is_none() {
            run.trial = Trial { is_exhaustive, ..Trial::default() };
            loops.exhaust(0, width, &mut run)?;
        }
    }
    let mut rng = Rng::with_seed(effort.seed);
    for _ in 0..if widest < size { effort.cases } else { 0 } {
        if run.trial.failure.is_some() {
            break;
        }
        for &variable in &loops.variables {
            run.registers[variable] = Element(rng.u32(..size as u32));
        }
        loops.try_case(&mut run)?;
    }
    loops.shrink(&mut run)?;
    structure.check_limits().map(|()| run.trial)
}

/// Goes on with a trial of a sample that has shown no fault, at the values most likely to have one.
pub(crate) fn press<'a>(
    structure: &'a impl Structure,
    statement: &Statement,
    oracle: Option<Oracle<'a>>,
    effort: Effort,
    trial: Trial,
) -> Result<Trial, Limit> {
    let (loops, run) = Loops::new(structure, statement, oracle);
    let (cases, mut run) = (trial.cases, Run { trial, ..run });
    loops.probe(NOTABLE_CASES * effort.cases, &mut Rng::with_seed(!effort.seed), &mut run)?;
    loops.shrink(&mut run)?;
    // These cases repeat each other, and a small sample must not pass for a large one.
    structure.check_limits().map(|()| Trial { cases, ..run.trial })
}

/// How a statement fails for these values, by variable, if it does.
pub(crate) fn confirm<'a>(
    structure: &'a impl Structure,
    statement: &Statement,
    oracle: Option<Oracle<'a>>,
    value: impl Fn(usize) -> Element,
) -> Result<Option<Failure>, Limit> {
    let (loops, mut run) = Loops::new(structure, statement, oracle);
    loops.variables.iter().for_each(|&variable| run.registers[variable] = value(variable));
    loops.try_case(&mut run).map(|()| run.trial.failure)
}
