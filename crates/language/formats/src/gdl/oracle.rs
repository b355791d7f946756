//! Answers the functions of `game/gdl` from a rule sheet.

use std::sync::{Arc, Mutex, PoisonError};

use lopper_gdl::{Dialogue, Fault, Sheet};
use lopper_heap::{Symbol, Term, View};
use lopper_limits::{Budget, Limit};
use lopper_program::Oracle;
use lopper_signature::{Signature, list, nil};

#[derive(Clone, Copy, Debug)]
enum Question {
    Initial,
    Legal,
    Outcomes,
    Goal,
}

const QUESTIONS: [(&str, Question); 4] = [
    ("initial", Question::Initial),
    ("legal", Question::Legal),
    ("outcomes", Question::Outcomes),
    ("goal", Question::Goal),
];

#[derive(Debug)]
pub(super) struct SheetOracle {
    sheet: Arc<Sheet>,
    questions: Vec<(Symbol, Question)>,
    fault: Option<Symbol>,
    dialogue: Mutex<Option<Dialogue>>,
}

impl SheetOracle {
    /// `function` finds a function of `game/gdl` by its name.
    pub fn new(sheet: Arc<Sheet>, function: impl Fn(&str) -> Option<Symbol>) -> Self {
        let questions = QUESTIONS.iter().filter_map(|&(name, it)| Some((function(name)?, it)));
        Self {
            sheet,
            questions: questions.collect(),
            fault: function("fault"),
            dialogue: Mutex::default(),
        }
    }

    pub fn sheet(&self) -> &Arc<Sheet> {
        &self.sheet
    }

    fn ask(&self, question: Question, args: &[&str], budget: &Budget) -> Result<Term, Fault> {
        let mut slot = self.dialogue.lock().unwrap_or_else(PoisonError::into_inner);
        let dialogue = match &mut *slot {
            Some(dialogue) => dialogue,
            None => slot.insert(Dialogue::new(&self.sheet, budget)?),
        };
        dialogue.set_budget(budget);
        let strings = |texts: Vec<String>| list(texts.into_iter().map(Term::string), nil());
        Ok(match question {
            Question::Initial => Term::string(dialogue.initial()?),
            Question::Legal => strings(dialogue.legal(args[0])?),
            Question::Outcomes => strings(dialogue.outcomes(args[0], args[1])?),
            Question::Goal => Term::int(dialogue.goal(args[0])?),
        })
    }
}

impl Oracle for SheetOracle {
    fn answer(
        &self,
        signature: &Signature,
        function: Symbol,
        args: &[Term],
        budget: &Budget,
    ) -> Result<Option<Term>, Limit> {
        let question = self.questions.iter().find(|(symbol, _)| *symbol == function);
        let texts: Option<Vec<&str>> = args.iter().map(as_text).collect();
        let (Some(&(_, question)), Some(texts)) = (question, texts) else { return Ok(None) };
        match self.ask(question, &texts, budget) {
            Ok(answer) => Ok(Some(answer)),
            Err(Fault::Limit(limit)) => Err(limit),
            Err(Fault::Rules(flaw)) => {
                Ok(self.fault.map(|fault| signature.app(fault, [Term::string(flaw.to_string())])))
            }
        }
    }
}

fn as_text(term: &Term) -> Option<&str> {
    match term.view() {
        View::Str(text) => Some(text),
        _ => None,
    }
}
