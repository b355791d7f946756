//! What is known of a clause so far: its variables and their types.

use std::cell::RefCell;
use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_program::{Guard, Var};
use lopper_signature::{Inference, Slot, Type, TypeHead, TypeSymbol, TypeVar};
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Fallible, Source, Span};
use lopper_syntax::ast::Node;
use rustc_hash::FxHashMap;

use crate::elaborate::contexts::ContextId;
use crate::elaborate::environment::Environment;
use crate::elaborate::head::Head;
use crate::elaborate::names::Names;
use crate::elaborate::namespace::Scope;
use crate::elaborate::notation::Search;
use crate::print::variable_name;

/// How much of a type a message shows, in symbols and in bytes.
const SKETCH: (usize, usize) = (24, 200);

/// What is being checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::elaborate) enum Setting {
    Equation,
    /// A list pattern may have several segments.
    Rule,
    /// The pattern of an alternative of a context.
    Context,
    /// Unknowns are allowed.
    Command,
    /// A term of a data file.
    Datum,
}

pub(in crate::elaborate) struct Variable {
    pub name: Span,
    pub ty: Slot,
    pub used: bool,
}

pub(in crate::elaborate) struct Checker<'a> {
    pub env: Environment<'a>,
    pub source: &'a Source,
    pub scope: Scope,
    pub setting: Setting,
    pub inference: Inference<Span>,
    /// By number.
    pub variables: Vec<Variable>,
    /// The variables in scope, by their place in `variables`.
    pub bindings: FxHashMap<&'a str, usize>,
    /// By their names, without the `?`.
    pub unknowns: FxHashMap<&'a str, Slot>,
    /// The contexts that patterns have matched, by the names written.
    pub matched: FxHashMap<&'a str, Matched>,
    /// The guards that the contexts of the current pattern stand for.
    pub pending: Vec<Guard>,
    /// How notation is read, over all the attempts at this clause.
    pub search: Rc<RefCell<Search>>,
    /// The number of the first variable, for a term that becomes part of a larger one.
    pub(super) first_variable: usize,
    /// The names of the rigid type variables, by number.
    pub(super) type_variables: &'a [&'a str],
}

impl<'a> Checker<'a> {
    pub fn new(env: Environment<'a>, source: &'a Source, scope: Scope, setting: Setting) -> Self {
        Self {
            env,
            source,
            scope,
            setting,
            inference: Inference::default(),
            variables: Vec::new(),
            bindings: FxHashMap::default(),
            unknowns: FxHashMap::default(),
            matched: FxHashMap::default(),
            pending: Vec::new(),
            search: Rc::default(),
            first_variable: 0,
            type_variables: &[],
        }
    }

    /// The same, as a part of `search`.
    pub fn within(self, search: &Rc<RefCell<Search>>) -> Self {
        Self { search: Rc::clone(search), ..self }
    }

    pub fn variable_names(&self) -> impl Iterator<Item = Box<str>> {
        self.variables.iter().map(|variable| self.source.slice(variable.name).into())
    }

    pub fn text(&self, node: &Node<impl Head>) -> &'a str {
        self.source.slice(node.span)
    }

    pub fn var(&self, index: usize) -> Var {
        Var((self.first_variable + index) as u32)
    }

    /// Brings a new variable into scope. Returns it and the one that it hides.
    pub fn bind(&mut self, name: &Node<impl Head>, ty: Slot) -> (Var, Option<usize>) {
        let index = self.variables.len();
        self.variables.push(Variable { name: name.span, ty, used: false });
        (self.var(index), self.bindings.insert(self.text(name), index))
    }

    /// The types of the parameters and the result of `symbol`, with `vars` or fresh variables.
    pub fn profile(&mut self, symbol: Symbol, mut vars: Vec<Slot>) -> (Vec<Slot>, Slot) {
        let info = &self.env.signature[symbol];
        let result = self.inference.instantiate(&info.result, &mut vars);
        (info.params.iter().map(|ty| self.inference.instantiate(ty, &mut vars)).collect(), result)
    }

    /// The element type of `expected`, which must be a list since `node` is one.
    pub fn element_type(&mut self, node: &Node<impl Head>, expected: Slot) -> Fallible<Slot> {
        let element = self.inference.fresh();
        let list = self.inference.app(TypeHead::Data(TypeSymbol::LIST), &[element]);
        self.equate(node.span, list, expected).map(|()| element)
    }

    pub fn equate(&mut self, span: Span, found: Slot, expected: Slot) -> Fallible<()> {
        if self.inference.unify(found, expected, span) {
            return Ok(());
        }
        // An earlier equation may be the real fault.
        self.check_occurs()?;
        Err(self.mismatch(span, found, expected))
    }

    #[cold]
    fn mismatch(&mut self, span: Span, found: Slot, expected: Slot) -> Diagnostic {
        let types = self.inference.sketch([expected, found], SKETCH.0);
        let [expected, found] = types.each_ref().map(|ty| self.show(ty));
        let error =
            self.source.error(span, format!("expected `{expected}`, but this is `{found}`"));
        let Some(name) = self.rigid_clash(&types[0], &types[1]) else { return error };
        let Names { files, types, .. } = self.env.names;
        let meant = types
            .visible(files, self.scope)
            .find(|it| name.len() > 1 && it.eq_ignore_ascii_case(name));
        error
            .note(format!(
                "{} is a type variable, so the equation must work for every type",
                quote(name)
            ))
            .maybe_help(
                meant.map(|meant| format!("did you mean {} in the declaration?", quote(meant))),
            )
    }

    /// A declared type variable that faces something else.
    fn rigid_clash(&self, one: &Type, other: &Type) -> Option<&'a str> {
        let rigid = |head| match head {
            TypeHead::Var(var) => self.type_variables.get(var.0 as usize).copied(),
            _ => None,
        };
        match [one.head(), other.head()] {
            [a, b] if a == b => {
                one.args().iter().zip(other.args()).find_map(|(a, b)| self.rigid_clash(a, b))
            }
            heads
                if heads
                    .iter()
                    .any(|&it| matches!(it, TypeHead::Var(_)) && rigid(it).is_none()) =>
            {
                None
            }
            heads => heads.into_iter().find_map(rigid),
        }
    }

    pub fn check_occurs(&mut self) -> Fallible<()> {
        self.inference.check_occurs().map_err(|circular| {
            let [found, expected] =
                self.inference.sketch(circular.sides, SKETCH.0).map(|ty| self.show(&ty));
            let cause = format!("this would have to be both `{expected}` and `{found}`");
            self.source.error(circular.blame, cause).note("no type contains itself")
        })
    }

    /// Declared variables keep their names, and the others get names that differ from those.
    pub fn show(&self, ty: &Type) -> String {
        let declared = self.type_variables;
        self.env.printer.type_text(ty, SKETCH.1, |var| match declared.get(var.0 as usize) {
            Some(&name) => name.into(),
            None if var == Inference::<Span>::ELIDED => "...".into(),
            None => (0..)
                .map(|number| variable_name(TypeVar(number)))
                .filter(|name| !declared.contains(&name.as_str()))
                .nth(var.0 as usize - declared.len())
                .unwrap_or_default(),
        })
    }
}

/// The variables that stand for a context that a pattern has matched.
#[derive(Clone, Copy)]
pub(in crate::elaborate) struct Matched {
    pub context: ContextId,
    pub whole: Var,
    pub trail: Var,
}
