//! Three functions of one argument as one unit, for a caller that would otherwise enter compiled
//! code twice for each of millions of terms.

use std::rc::Rc;

use lopper_heap::Term;
use lopper_signature::nil;

use crate::builder::{Builder, Frame};
use crate::plan::Source;
use crate::unit::{Fork, Prong};
use crate::{Case, Exit, Plan, Step, Test, Value};

impl<'p> Builder<'_, 'p> {
    pub(crate) fn fork(mut self, fork: Fork) -> Plan<'p> {
        let summary = Rc::new(self.lowerer.summarise(&[]));
        let frame = Frame { number: 0, function: None, summary };
        let subject = self.fresh(Source::Computed, false);
        self.params.push(subject);
        let (list, empty) = (self.apply(&frame, fork.list, vec![subject]), self.constant(nil()));
        let exit = self.choose(
            Test::Same(list, empty),
            |this| {
                let result = this.apply(&frame, fork.if_empty, vec![subject]);
                this.leave_by(Prong::Empty, result)
            },
            |this| {
                let value = this.apply(&frame, fork.tag, vec![subject]);
                let arms = [Prong::First, Prong::Second, Prong::Neither]
                    .map(|prong| this.block(|this| this.leave_by(prong, list)));
                let words = fork.tags.map(|tag| Case::Word(Term::atom(tag)));
                let cases = words.into_iter().chain([Case::Unsure]).collect();
                Exit::Switch { value, all_words: false, cases, arms: arms.into() }
            },
        );
        self.finish(exit)
    }

    fn leave_by(&mut self, prong: Prong, result: Value) -> Exit<'p> {
        self.push(Step::Outcome(prong as usize));
        Exit::Return(result)
    }
}
