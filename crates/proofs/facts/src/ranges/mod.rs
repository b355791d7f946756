//! An invariant of a game that nobody has to state: bounds on the integers in its positions.
//!
//! The shapes of positions, fields and calls grow from the first position until `succ` adds nothing
//! to them. Checking them is one more pass, in which nothing may grow.

mod interpret;
mod range;
mod shape;

use indexmap::IndexSet;
use lopper_heap::{Symbol, Term};
use lopper_program::{CallGraph, Clause, Expr, Literal, Program, Var};
use lopper_signature::TypeSymbol;

use self::interpret::{Interpreter, Tables};
pub use self::range::Range;
use self::shape::Shape;
use crate::goal::{Condition, Goal, Measure};
use crate::kernel::Proof;
use crate::search::Prover;

/// All passes together may look at so many terms, and so many more for each one of the program's.
const FUEL: usize = 400_000;
const FUEL_OF_A_TERM: usize = 24;
const MAX_MARKS: usize = 24;

/// That in every position that can be reached, some functions give no value that is not valid.
pub struct Reach<'a> {
    /// The first position.
    pub root: &'a Term,
    /// `succ(Position) -> List(Position)`
    pub succ: Symbol,
    /// Functions from a position to a value. They may be stuck, and need not return.
    pub sources: &'a [Symbol],
    /// Predicates that must be `true` of each such value.
    pub valid: &'a [Symbol],
}

/// The shapes that prove a [`Reach`].
#[derive(Clone, Debug)]
pub struct Ranges {
    positions: Shape,
    tables: Tables,
    /// The numbers to which ranges are widened, in order.
    marks: Vec<i64>,
    /// Functions whose results are never negative, for reasons that ranges cannot give.
    naturals: Vec<(Symbol, Proof)>,
}

impl Ranges {
    /// Looks for shapes that prove `reach`, and checks them.
    pub fn infer(prover: &Prover<'_>, reach: &Reach<'_>) -> Option<Self> {
        let (program, graph) = (prover.program, prover.calls());
        let functions = reachable(graph, reach);
        let search = |naturals| {
            let (marks, mut fuel) = (marks(program, &functions), fuel(program));
            let mut ranges =
                Self { positions: Shape::stuck(), tables: Tables::default(), marks, naturals };
            while ranges.grows(prover, reach, &mut fuel)? {}
            ranges.check(prover, reach).then_some(ranges)
        };
        search(Vec::new()).or_else(|| {
            let proofs = functions
                .iter()
                .filter_map(|&it| Some((it, prover.prove(&naturalness(program, it)?)?)));
            search(Some(proofs.collect()).filter(|it: &Vec<_>| !it.is_empty())?)
        })
    }

    /// Whether they prove `reach`.
    pub fn check(&self, prover: &Prover<'_>, reach: &Reach<'_>) -> bool {
        let is_proved = |(function, proof): &(Symbol, Proof)| {
            naturalness(prover.program, *function).is_some_and(|goal| prover.accepts(proof, &goal))
        };
        self.naturals.iter().all(is_proved)
            && self.clone().grows(prover, reach, &mut fuel(prover.program)) == Some(false)
    }

    /// Adds what one move and the sources make of the positions, and says whether that is anything.
    /// `None` if some value may not be valid.
    fn grows(&mut self, prover: &Prover<'_>, reach: &Reach<'_>, fuel: &mut usize) -> Option<bool> {
        let Self { positions, tables, marks, naturals } = self;
        let before = (positions.clone(), tables.clone());
        let mut interpreter = Interpreter {
            program: prover.program,
            graph: prover.calls(),
            marks,
            naturals: &Vec::from_iter(naturals.iter().map(|it| it.0)),
            tables,
            fuel,
            visited: Default::default(),
            is_total: None,
        };
        let first = interpreter.shape_of(reach.root);
        let next = interpreter.apply(reach.succ, vec![positions.clone()]).element();
        *positions = positions.join(&first).join(&next).widened(marks);
        let values = reach.sources.iter().map(|&it| interpreter.apply(it, vec![positions.clone()]));
        let value = values.fold(Shape::stuck(), |all, it| all.join(&it));
        let is_valid = |&valid: &Symbol| {
            interpreter.is_total = Some(true);
            let verdict = interpreter.apply(valid, vec![value.clone()]);
            !verdict.may_be(false) && interpreter.is_total == Some(true)
        };
        let holds = (value.is_stuck() || reach.valid.iter().all(is_valid)) && *fuel > 0;
        holds.then(|| before.0 != *positions || before.1 != *tables)
    }
}

fn fuel(program: &Program) -> usize {
    let equations = program.functions().flat_map(|it| &it.equations);
    FUEL + FUEL_OF_A_TERM * equations.flat_map(Clause::exprs).flat_map(Expr::descendants).count()
}

/// That a function has a value for all arguments, which is not negative. If it has one where some of
/// them are stuck, it has the same for any value in their place.
fn naturalness(program: &Program, function: Symbol) -> Option<Goal> {
    let info = &program.signature()[function];
    (info.result.symbol() == Some(TypeSymbol::INT) && program.oracle().is_none()).then_some(())?;
    let count = info.params.len();
    let call = Expr::App(function, (0..count as u32).map(|it| Expr::Var(Var(it))).collect());
    let wanted = vec![Condition::AtLeast(vec![(1, Measure::Value(count))], 0.into())];
    Some(Goal { wanted, ..Goal::defined(info.params.clone(), Clause::over(count, call)) })
}

/// The functions that a game leads to, from `valid` on, and the nearest first.
fn reachable(graph: &CallGraph, reach: &Reach<'_>) -> IndexSet<Symbol> {
    let roots = reach.valid.iter().chain([&reach.succ]).chain(reach.sources);
    let (mut functions, mut done) = (roots.copied().collect::<IndexSet<_>>(), 0);
    while let Some(&function) = functions.get_index(done) {
        functions.extend(graph.callees(function));
        done += 1;
    }
    functions
}

/// The numbers at and beside the first few in some functions.
fn marks(program: &Program, functions: &IndexSet<Symbol>) -> Vec<i64> {
    let equations =
        functions.iter().filter_map(|&it| program.function(it)).flat_map(|it| &it.equations);
    let mut marks = IndexSet::from([0, 1, -1]);
    for expr in equations.flat_map(Clause::exprs).flat_map(Expr::descendants) {
        if let (Expr::Literal(Literal::Int(number)), ..MAX_MARKS) = (expr, marks.len()) {
            marks.extend([0, -1, 1].into_iter().filter_map(|by| i64::try_from(number + by).ok()));
        }
    }
    marks.sort_unstable();
    marks.into_iter().collect()
}

#[cfg(test)]
impl Ranges {
    /// The same with one shape in its tables made too small, in each way.
    pub(crate) fn flawed(&self) -> Vec<Self> {
        let with = |change: &dyn Fn(&mut Self)| {
            let mut copy = self.clone();
            change(&mut copy);
            copy
        };
        let fields = (0..self.tables.fields.len())
            .map(|at| with(&|it| it.tables.fields[at].fill(Shape::stuck())));
        fields
            .chain([with(&|it| it.positions = Shape::stuck()), with(&|it| it.tables.calls.clear())])
            .collect()
    }
}
