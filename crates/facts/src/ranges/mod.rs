//! An invariant of a game that nobody has to state: bounds on the integers in its positions.
//!
//! The shapes of positions, fields and calls grow from the first position until `succ` adds nothing
//! to them. Checking them is one more pass, in which nothing may grow.

mod interpret;
mod range;
mod shape;

use lopper_heap::{Symbol, Term};
use lopper_program::{CallGraph, Clause, Expr, Literal, Program};

use self::interpret::{Interpreter, Tables};
pub use self::range::Range;
use self::shape::Shape;

/// The terms that all passes together may look at.
const FUEL: usize = 400_000;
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
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    positions: Shape,
    tables: Tables,
    /// The numbers to which ranges are widened, in order.
    marks: Vec<i64>,
}

impl Ranges {
    /// Looks for shapes that prove `reach`, and checks them.
    pub fn infer(program: &Program, reach: &Reach<'_>) -> Option<Self> {
        let (graph, mut fuel) = (CallGraph::new(program), FUEL);
        let marks = marks(program, &graph, reach);
        let mut ranges = Self { positions: Shape::stuck(), tables: Tables::default(), marks };
        loop {
            let before = ranges.clone();
            ranges.pass(program, &graph, reach, &mut fuel).then_some(())?;
            if ranges == before {
                return ranges.check(program, reach).then_some(ranges);
            }
        }
    }

    /// Whether they prove `reach`.
    pub fn check(&self, program: &Program, reach: &Reach<'_>) -> bool {
        let mut after = self.clone();
        after.pass(program, &CallGraph::new(program), reach, &mut { FUEL }) && after == *self
    }

    /// Adds what one move and the sources make of the positions. Returns whether all is valid so far.
    fn pass(
        &mut self,
        program: &Program,
        graph: &CallGraph,
        reach: &Reach<'_>,
        fuel: &mut usize,
    ) -> bool {
        let Self { positions, tables, marks } = self;
        let visited = Default::default();
        let mut interpreter =
            Interpreter { program, graph, marks, tables, fuel, visited, is_total: None };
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
        (value.is_stuck() || reach.valid.iter().all(is_valid)) && *fuel > 0
    }
}

/// The numbers at and beside those that `valid` and then `succ` lead to.
fn marks(program: &Program, graph: &CallGraph, reach: &Reach<'_>) -> Vec<i64> {
    let mut functions: indexmap::IndexSet<_> = reach.valid.iter().copied().collect();
    functions.extend([reach.succ].iter().chain(reach.sources));
    let (mut marks, mut done) = (indexmap::IndexSet::from([0, 1, -1]), 0);
    while let Some(&function) = functions.get_index(done).filter(|_| marks.len() < MAX_MARKS) {
        let equations = program.function(function).into_iter().flat_map(|it| &it.equations);
        for expr in equations.flat_map(Clause::exprs).flat_map(Expr::descendants) {
            if let Expr::Literal(Literal::Int(number)) = expr {
                marks.extend(
                    [0, -1, 1].into_iter().filter_map(|by| i64::try_from(number + by).ok()),
                );
            }
        }
        functions.extend(graph.callees(function));
        done += 1;
    }
    let mut marks: Vec<_> = marks.into_iter().take(MAX_MARKS).collect();
    marks.sort_unstable();
    marks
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
