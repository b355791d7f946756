//! Type checking of one equation, rule or command.
//!
//! The type that a context expects is pushed down into the term, so that a clash is found at the
//! smallest part that is wrong. Checking a clause stops at its first error.

use std::cell::RefCell;
use std::rc::Rc;

use lopper_heap::Symbol;
use lopper_program::{Clause, Guard, Pattern, Query, Var};
use lopper_source::wording::{quote, wrong_arity};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use lopper_term::{Inference, Signature, Slot, Type, TypeHead, TypeSymbol, TypeVar, Typing};
use rustc_hash::FxHashMap;

use super::ast::{self, Form, Node};
use super::contexts::Matched;
use super::names::{Names, Scope};
use super::notation::{Mode, Search};
use crate::input::Reading;
use crate::print::{Printer, variable_name};

/// How much of a type a message shows, in symbols and in bytes.
const SKETCH: (usize, usize) = (24, 200);

/// What a program has declared.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub signature: &'a Signature,
    pub names: &'a Names,
    pub printer: &'a Printer,
}

/// What is being checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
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

pub(super) struct Variable {
    pub name: Span,
    pub ty: Slot,
    pub used: bool,
}

pub(super) struct Checker<'a> {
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
    first_variable: usize,
    /// The names of the rigid type variables, by number.
    type_variables: &'a [&'a str],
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

    /// The declared type variables are rigid, or rewriting would not preserve types.
    pub fn equation(
        mut self,
        function: Symbol,
        type_variables: &'a [&'a str],
        clause: &ast::Clause,
        log: &mut Diagnostics,
    ) -> Fallible<Clause> {
        self.type_variables = type_variables;
        let rigid = |n| self.inference.app(TypeHead::Var(TypeVar(n as u32)), &[]);
        let vars = (0..type_variables.len()).map(rigid).collect();
        let (params, result) = self.profile(function, vars);
        let check = |checker: &mut Self, left: &Node| checker.left_side(function, &params, left);
        let patterns = match clause.left.form {
            Form::Notation => {
                self.notation(clause.left.span, result, Mode::Equation(function), check)?
            }
            _ => check(&mut self, &clause.left)?,
        };
        self.right_side(patterns, clause, result, log)
    }

    fn left_side(
        &mut self,
        function: Symbol,
        params: &[Slot],
        left: &Node,
    ) -> Fallible<Vec<Pattern>> {
        let info = &self.env.signature[function];
        let args = match (left.form, &left.children[..]) {
            (Form::Symbol(symbol), args) if symbol == function => args,
            (Form::Call, [head, args @ ..]) if self.text(head) == &*info.name => args,
            _ => {
                let start = if info.params.is_empty() { "()" } else { "(...)" };
                let cause = format!(
                    "an equation of {} starts with `{}{start}`",
                    quote(&info.name),
                    info.name
                );
                return Err(self.source.error(left.span, cause));
            }
        };
        if args.len() != info.params.len() {
            return Err(self
                .source
                .error(left.span, wrong_arity(&info.name, info.params.len(), args.len())));
        }
        args.iter().zip(params).map(|(arg, &param)| self.pattern(arg, param, 0)).collect()
    }

    /// Returns the rule's most general type too.
    pub fn rule(mut self, clause: &ast::Clause, log: &mut Diagnostics) -> Fallible<(Clause, Type)> {
        let ty = self.inference.fresh();
        let pattern = self.pattern(&clause.left, ty, 0)?;
        let clause = self.right_side(vec![pattern], clause, ty, log)?;
        Ok((clause, self.inference.solutions([ty]).remove(0)))
    }

    /// Adds the names of the term's variables to `variables`, and numbers them accordingly.
    pub fn query(
        mut self,
        term: &Node,
        expected: Option<&Type>,
        variables: &mut Vec<Box<str>>,
    ) -> Fallible<Query> {
        let ty = match expected {
            Some(expected) => self.inference.instantiate(expected, &mut Vec::new()),
            None => self.inference.fresh(),
        };
        self.first_variable = variables.len();
        let expr = self.expr(term, ty)?;
        self.check_occurs()?;
        variables.extend(self.variable_names());
        Ok(Query { expr, variables: variables.len(), ty: self.inference.solutions([ty]).remove(0) })
    }

    /// Terms of one type that share their unknowns.
    pub fn alike(mut self, terms: &[Node]) -> Fallible<Reading> {
        let ty = self.inference.fresh();
        let exprs: Vec<_> =
            terms.iter().map(|term| self.expr(term, ty)).collect::<Fallible<_>>()?;
        self.check_occurs()?;
        let variables: Vec<_> = self.variable_names().collect();
        // Each name is the slice of the source at which it first occurs.
        let mut unknowns: Vec<_> = self.unknowns.into_iter().collect();
        unknowns.sort_by_key(|(name, _)| name.as_ptr());
        let mut types =
            self.inference.solutions([ty].into_iter().chain(unknowns.iter().map(|it| it.1)));
        let unknowns =
            unknowns.iter().map(|&(name, _)| name.into()).zip(types.split_off(1)).collect();
        let ty = types.remove(0);
        let queries = exprs.into_iter().map(|expr| Query {
            expr,
            variables: variables.len(),
            ty: ty.clone(),
        });
        Ok(Reading { queries: queries.collect(), variables, typing: Typing { ty, unknowns } })
    }

    fn right_side(
        &mut self,
        patterns: Vec<Pattern>,
        clause: &ast::Clause,
        result: Slot,
        log: &mut Diagnostics,
    ) -> Fallible<Clause> {
        let mut guards = self.splittings(&patterns);
        guards.extend(self.guards(&clause.guards)?);
        let body = self.expr(&clause.right, result)?;
        self.check_occurs()?;
        self.warn_of_misspelt_booleans(log);
        Ok(Clause { patterns, guards, body, variables: self.variable_names().collect() })
    }

    pub fn guards(&mut self, written: &[ast::Guard]) -> Fallible<Vec<Guard>> {
        let mut guards = Vec::with_capacity(written.len());
        for guard in written {
            let guard = self.guard(guard)?;
            let splittings = match &guard {
                Guard::Let(pattern, _) => self.splittings(std::slice::from_ref(pattern)),
                Guard::Test(_) => Vec::new(),
            };
            guards.push(guard);
            guards.extend(splittings);
        }
        Ok(guards)
    }

    fn guard(&mut self, guard: &ast::Guard) -> Fallible<Guard> {
        match guard {
            ast::Guard::Test(test) => {
                let bool = self.inference.constant(TypeSymbol::BOOL);
                self.expr(test, bool).map(Guard::Test)
            }
            ast::Guard::Let { pattern, value } => {
                let ty = self.inference.fresh();
                let value = self.expr(value, ty)?;
                Ok(Guard::Let(self.pattern(pattern, ty, self.variables.len())?, value))
            }
        }
    }

    pub fn variable_names(&self) -> impl Iterator<Item = Box<str>> {
        self.variables.iter().map(|variable| self.source.slice(variable.name).into())
    }

    fn warn_of_misspelt_booleans(&mut self, log: &mut Diagnostics) {
        for variable in self.variables.iter().filter(|variable| !variable.used) {
            let name = self.source.slice(variable.name);
            let near = |word: &&str| {
                name.len() <= word.len() + 1
                    && strsim::osa_distance(&name.to_lowercase(), word) <= 1
            };
            let head = self.inference.head(variable.ty);
            if let Some(word) = ["true", "false"].into_iter().find(near)
                && head.is_none_or(|head| head == TypeHead::Data(TypeSymbol::BOOL))
                && !name.starts_with('_')
            {
                let cause =
                    format!("{} is a variable that matches anything, and is not used", quote(name));
                let warning = self.source.error(variable.name, cause).into_warning();
                log.push(warning.help(format!("did you mean `{word}`? If not, write `_`")));
            }
        }
    }

    pub fn text(&self, node: &Node) -> &'a str {
        self.source.slice(node.span)
    }

    pub fn var(&self, index: usize) -> Var {
        Var((self.first_variable + index) as u32)
    }

    /// Brings a new variable into scope. Returns it and the one that it hides.
    pub fn bind(&mut self, name: &Node, ty: Slot) -> (Var, Option<usize>) {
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
    pub fn element_type(&mut self, node: &Node, expected: Slot) -> Fallible<Slot> {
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
