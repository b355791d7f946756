//! Runs a program's preference functions on the readings of a text.

use lopper_heap::{Symbol, Term};
use lopper_limits::deep;
use lopper_notation::{Meaning, TreeId, Trees};
use lopper_program::Program;
use lopper_signature::{Builtin, Code, FALSE, TRUE, as_bool};
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Fallible, Source};
use lopper_syntax::ast::Form;
use lopper_syntax::identifier::is_capitalised;
use rustc_hash::FxHashMap;

use super::text::Text;
use crate::elaborate::environment::Environment;
use crate::elaborate::literal;
use crate::elaborate::namespace::Scope;
use crate::evaluator::{Call, Evaluator};

/// The calls that the preferences may make for one text.
const MOST_CALLS: u64 = 20_000_000;

/// Whether the first of two trees is preferred to the second.
type Prefers<'a> = dyn FnMut(&Trees, TreeId, TreeId) -> bool + 'a;

pub(in crate::elaborate) struct Judge<'a> {
    env: Environment<'a>,
    scope: Scope,
    source: &'a Source,
    text: &'a Text,
    program: &'a Program,
    functions: Vec<Symbol>,
    evaluator: Option<&'a dyn Evaluator>,
    codes: FxHashMap<TreeId, Term>,
}

impl<'a> Judge<'a> {
    /// `None` if no preference is in force.
    pub fn new(
        env: Environment<'a>,
        scope: Scope,
        source: &'a Source,
        text: &'a Text,
    ) -> Option<Self> {
        let (notations, files) = (&env.names.notations, &env.names.files);
        let visible = notations.preferences.iter().filter(|entry| files.offers(scope, entry));
        let functions: Vec<_> = visible.map(|entry| entry.meaning).collect();
        let (program, evaluator) = notations.staged.get().filter(|_| !functions.is_empty())?;
        let (evaluator, codes) = (evaluator.as_deref(), FxHashMap::default());
        Some(Self { env, scope, source, text, program, functions, evaluator, codes })
    }

    pub fn can_run(&self) -> bool {
        self.evaluator.is_some()
    }

    /// Runs `parse`, which is told whether one reading is preferred to another. Fails if a
    /// preference gave no answer.
    pub fn run<T>(mut self, mut parse: impl FnMut(&mut Prefers<'_>) -> T) -> Fallible<T> {
        let Some(evaluator) = self.evaluator else {
            let mut is_needed = false;
            let parsed = parse(&mut |_, _, _| {
                is_needed = true;
                false
            });
            return if is_needed {
                Err(self.error(self.functions[0], "was not run"))
            } else {
                Ok(parsed)
            };
        };
        let mut outcome = None;
        evaluator.run(self.program, MOST_CALLS, &mut |call| {
            outcome = Some(self.run_by(call, &mut parse));
        });
        outcome.expect("an evaluator runs its work")
    }

    fn run_by<T>(
        &mut self,
        call: &mut Call<'_>,
        parse: impl FnOnce(&mut Prefers<'_>) -> T,
    ) -> Fallible<T> {
        let mut failure = None;
        let parsed = parse(&mut |trees, one, other| {
            let args = [one, other].map(|tree| self.code(trees, tree));
            self.functions.iter().any(|&function| match call(function, &args) {
                Ok(answer) => as_bool(&answer) == Some(true),
                Err(limit) => {
                    failure.get_or_insert((function, limit));
                    false
                }
            })
        });
        let Some((function, limit)) = failure else { return Ok(parsed) };
        Err(self.error(function, "did not return").note(format!("it {limit}")))
    }

    fn error(&self, function: Symbol, what: &str) -> Diagnostic {
        let name = quote(self.env.printer.name(function));
        self.source.error(self.text.span, format!("the preference {name} {what}"))
    }

    fn code(&mut self, trees: &Trees, id: TreeId) -> Term {
        if let Some(known) = self.codes.get(&id) {
            return known.clone();
        }
        let (tree, signature) = (&trees[id], self.program.signature());
        let children =
            deep(|| tree.children.iter().map(|&child| self.code(trees, child)).collect());
        let written = || self.text.place(trees, id).map_or("", |span| self.source.slice(span));
        let code = match tree.meaning {
            Meaning::Symbol(symbol) => Code::Call(symbol, children),
            Meaning::List => Code::Items(children),
            Meaning::Spread => Code::Call(Builtin::Append.symbol(), children),
            Meaning::Word => Code::Text(Term::string(written())),
            Meaning::Leaf if let Some(code) = self.leaf(tree.tokens.start) => code,
            _ => Code::Variable(written().into()),
        };
        let term = signature.reflection().expect("a preference needs it").encode(signature, code);
        self.codes.insert(id, term.clone());
        term
    }

    /// A literal or a constructor.
    fn leaf(&self, token: usize) -> Option<Code> {
        let ((span, form), names) = (self.text.tokens[token], self.env.names);
        let symbol = match (form, self.source.slice(span)) {
            (Form::Integer, _) => {
                return Some(Code::Integer(Term::integer(
                    literal::integer(self.source, span).ok()?,
                )));
            }
            (Form::String, _) => {
                return Some(Code::Text(Term::string(literal::string(self.source, span).ok()?)));
            }
            (Form::Boolean, truth) => {
                if truth == "true" {
                    TRUE
                } else {
                    FALSE
                }
            }
            (Form::Name, name) if is_capitalised(name) => {
                names.constructors.get(&names.files, self.scope, name)?
            }
            _ => return None,
        };
        let is_constant = self.env.signature[symbol].params.is_empty();
        Some(if is_constant { Code::Call(symbol, Vec::new()) } else { Code::Name(symbol) })
    }
}
