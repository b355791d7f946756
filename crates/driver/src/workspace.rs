//! A loaded program, with the engine that it keeps between calls.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lopper_formats::Document;
use lopper_language::{Options, Typesetter};
use lopper_limits::{Limits, with_deep_stack};
use lopper_rewrite::Engine;
use lopper_source::Diagnostics;

use crate::engines::{Engines, OwnedEngine};
use crate::runner::Runner;
use crate::work::Work;
use crate::{Call, Evaluation, evaluator};

/// A loaded program. Its machine code and its caches outlast a call. The program never changes, so
/// they are never stale: a change makes a new workspace.
#[derive(Debug)]
pub struct Workspace {
    document: Arc<Document>,
    engines: Engines,
}

/// How terms are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// In source syntax.
    Plain,
    /// In the notation that the files declare.
    Notation,
}

impl Workspace {
    /// Loads a file or a bundled name. The preferences of its notation run within `limits`.
    pub fn load(path: &Path, options: &mut Options, limits: &Limits) -> Result<Self, Diagnostics> {
        options.evaluator = Some(evaluator(limits));
        lopper_formats::load(path, options).map(Self::new)
    }

    /// Loads `text` as if it were the file `name`.
    pub fn from_text(
        name: &str,
        text: &str,
        options: &mut Options,
        limits: &Limits,
    ) -> Result<Self, Diagnostics> {
        options.evaluator = Some(evaluator(limits));
        lopper_formats::load_text(name, text, options).map(Self::new)
    }

    fn new(document: Document) -> Self {
        Self { document: document.into(), engines: Engines::default() }
    }

    /// The program, with its names.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What writes its terms.
    pub fn typesetter(&self, spelling: Spelling) -> Typesetter<'_> {
        match spelling {
            Spelling::Plain => self.document.printer().into(),
            Spelling::Notation => self.document.typesetter(),
        }
    }

    /// Leaves its memory to a process that is about to end, since freeing it would take time.
    pub fn abandon(self) {
        std::mem::forget((self.engines.take_all(), self));
    }

    /// Runs `work` with the kept engine.
    pub(crate) fn with_runner<T>(&self, call: &Call, work: impl FnOnce(Runner<'_, '_>) -> T) -> T {
        self.with_options(call, call.evaluation, |_| {}, work)
    }

    /// Runs `work` with an engine that has these options. If it is a new one, it is `prepare`d.
    pub(crate) fn with_options<T>(
        &self,
        call: &Call,
        options: Evaluation,
        prepare: impl FnOnce(&mut Engine<'_>),
        work: impl FnOnce(Runner<'_, '_>) -> T,
    ) -> T {
        let mut owned = self.engines.take(options, &call.budget).unwrap_or_else(|| {
            OwnedEngine::new(Arc::clone(&self.document), |document| {
                let mut engine = Engine::new(document.program(), options, call.budget.clone());
                prepare(&mut engine);
                engine
            })
        });
        let (result, is_bloated) = owned.with_dependent_mut(|document, engine| {
            let observer = Rc::clone(&call.observer);
            engine.observe(move |totals| observer.progress(totals));
            let runner = Runner { document, engine };
            let result = with_deep_stack(call.budget.limits().max_memory, || work(runner));
            call.work.replace(Work::of(document, engine));
            engine.observe(|_| {});
            (result, engine.stopped_by().is_some_and(|limit| limit.is_memory()))
        });
        // Its caches may be what has filled the memory.
        if !is_bloated {
            self.engines.keep(options, owned);
        }
        result
    }
}
