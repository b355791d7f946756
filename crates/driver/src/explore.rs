//! All that a system can reach from a term.

use lopper_heap::Term;
pub use lopper_pictures::GraphFormat;
use lopper_pictures::{GraphRecorder, Picture};

use crate::reduction::Reduction;
use crate::{Call, Error, Partial, Spelling, Workspace};

/// What was found of a reduction graph. Verbatims stay wrapped, since `<|B|>` and `B` are two states.
#[derive(Debug)]
pub struct Explored {
    /// The distinct terms reached, the first included.
    pub states: u64,
    /// The distinct pairs of a term and one that it steps to.
    pub edges: u64,
    /// The terms that have no step and are not stuck, in the order reached.
    pub normal_forms: Vec<Term>,
    /// The terms on which a rule clogs, and those with no step that hold a call with no equation.
    pub stuck: Vec<Term>,
    /// One for each that was asked for.
    pub pictures: Vec<Picture>,
}

impl Workspace {
    /// Visits every term that can be reached, and draws the graph in each of `pictures`.
    pub fn explore(
        &self,
        call: &Call,
        reduction: &Reduction,
        pictures: &[(GraphFormat, Spelling)],
    ) -> Result<Partial<Explored>, Error> {
        let document = self.document();
        self.with_runner(call, |runner| {
            let (relation, start) = reduction.begin(runner)?;
            let recorder = |&(format, spelling)| {
                GraphRecorder::new(document, self.typesetter(spelling), format, &start)
            };
            let mut recorders: Vec<_> = pictures.iter().map(recorder).collect();
            let graph = relation.explore(&start, |source, rule, target, term| {
                recorders.iter_mut().for_each(|it| it.record(source, rule, target, term));
            });
            let name = &document.program()[reduction.system].name;
            let found = Explored {
                pictures: recorders.into_iter().map(|it| it.finish(name, &graph)).collect(),
                states: graph.states as u64,
                edges: graph.edges,
                normal_forms: graph.normal_forms,
                stuck: graph.stuck,
            };
            Ok(Partial { found, ending: runner.unless_stopped(graph.stopped.map_or(Ok(()), Err)) })
        })
    }
}
