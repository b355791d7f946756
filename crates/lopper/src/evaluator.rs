//! Runs the preferences of notation for the elaborator, which has no engine.

use std::sync::Arc;

use lopper_language::{Call, Evaluator, Options};
use lopper_limits::{Budget, Limits, with_deep_stack};
use lopper_program::Program;
use lopper_rewrite::Engine;

/// Options that add nothing to a file, and run its preferences under `limits`.
pub fn reading(limits: Limits) -> Options {
    Options { evaluator: Some(Arc::new(EngineEvaluator { limits })), ..Options::default() }
}

/// Each text has the whole of the limits, since a document outlasts any one deadline.
#[derive(Debug)]
struct EngineEvaluator {
    limits: Limits,
}

impl Evaluator for EngineEvaluator {
    fn run(&self, program: &Program, most_calls: u64, work: &mut dyn FnMut(&mut Call<'_>)) {
        let start = || {
            let limits = Limits { max_steps: Some(most_calls), ..self.limits.clone() };
            Engine::new(program, Default::default(), Budget::start(limits))
        };
        // Otherwise the engine would make a stack for each call.
        with_deep_stack(self.limits.max_memory, || {
            let mut engine = None;
            work(&mut |function, args| {
                let engine = engine.get_or_insert_with(start);
                engine.call_function(function, args).map_err(|stopped| stopped.limit)
            });
        });
    }
}
