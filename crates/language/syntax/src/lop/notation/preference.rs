//! Runs a program's preference functions on the readings of a text.

use lopper_heap::{Symbol, Term};
use lopper_limits::{Budget, Limits, deep};
use lopper_notation::{Meaning, TreeId, Trees};
use lopper_program::Program;
use lopper_rewrite::{Engine, Options, Stopped};
use lopper_signature::{Builtin, Code, FALSE, TRUE, as_bool};
use lopper_source::wording::quote;
use lopper_source::{Fallible, Source};
use rustc_hash::FxHashMap;

use super::text::Text;
use crate::lop::ast::Form;
use crate::lop::environment::Environment;
use crate::lop::identifier::is_capitalised;
use crate::lop::literal;
use crate::lop::namespace::Scope;

/// The calls that the preferences may make for one text.
const MOST_CALLS: u64 = 20_000_000;

pub(in crate::lop) struct Judge<'a> {
    env: Environment<'a>,
    scope: Scope,
    source: &'a Source,
    text: &'a Text,
    program: &'a Program,
    functions: Vec<Symbol>,
    /// Made for the first comparison, since most texts need none.
    engine: Option<Engine<'a>>,
    codes: FxHashMap<TreeId, Term>,
    failure: Option<(Symbol, Stopped)>,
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
        let program = notations.staged.get().filter(|_| !functions.is_empty())?;
        let (engine, codes, failure) = Default::default();
        Some(Self { env, scope, source, text, program, functions, engine, codes, failure })
    }

    pub fn prefers(&mut self, trees: &Trees, one: TreeId, other: TreeId) -> bool {
        let args = [one, other].map(|tree| self.code(trees, tree));
        let engine = self.engine.get_or_insert_with(|| {
            let budget = Budget::start(Limits { max_steps: Some(MOST_CALLS), ..Limits::default() });
            Engine::new(self.program, Options::default(), budget)
        });
        self.functions.iter().any(|&function| match engine.call_function(function, &args) {
            Ok(answer) => as_bool(&answer) == Some(true),
            Err(stopped) => {
                self.failure.get_or_insert((function, stopped));
                false
            }
        })
    }

    /// Fails if a preference did not return.
    pub fn finish(self) -> Fallible<()> {
        let Some((function, stopped)) = self.failure else { return Ok(()) };
        let name = quote(self.env.printer.name(function));
        let error =
            self.source.error(self.text.span, format!("the preference {name} did not return"));
        Err(error.note(format!("it {}", stopped.limit)))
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
