//! Checks the alternatives of contexts, and the patterns and terms `E[t]`.

use lopper_program::{Expr, Function, Guard, Pattern, Var};
use lopper_signature::{Builtin, Slot};
use lopper_source::wording::quote;
use lopper_source::{Diagnostics, Fallible, Span};
use lopper_syntax::ast::{self, Form, Node};
use rustc_hash::FxHashSet;

use super::checker::{Checker, HOLE, Matched, Referent, Setting, Variable};
use crate::elaborate::contexts::{Alternative, Context, ContextId, call, elaborate, visit_leaves};
use crate::elaborate::environment::Environment;
use crate::elaborate::head::Head;
use crate::elaborate::modules::Modules;
use crate::elaborate::names::Names;
use crate::elaborate::namespace::Scope;
use crate::elaborate::recorder::Recorder;

/// The functions of every context.
pub(in crate::elaborate) fn check_contexts(
    modules: &Modules,
    env: Environment,
    recorder: &Recorder,
    log: &mut Diagnostics,
) -> Vec<Function> {
    let all = modules.iter().flat_map(|(id, module)| {
        module.file.contexts.iter().map(move |declaration| (id, &module.source, declaration))
    });
    let (mut functions, mut unions, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for ((id, source, declaration), context) in all.zip(&env.names.context_table) {
        let check = |alternative| {
            let checker =
                Checker::new(env, source, Scope::File(id), Setting::Context).recording(recorder);
            log.attempt(|| checker.settle(|it| it.alternative(context, alternative)))
        };
        let alternatives: Vec<_> = declaration.alternatives.iter().filter_map(check).collect();
        let bare = alternatives.iter().filter(|it| matches!(it.pattern, Pattern::Var(_)));
        unions.push(bare.filter_map(|it| it.inner).collect::<Vec<_>>());
        places.push(source.at(declaration.heading.name));
        functions.extend(elaborate(context, alternatives, &env.names.context_table));
    }
    for (start, place) in places.iter().enumerate() {
        let (mut pending, mut seen) = (unions[start].clone(), FxHashSet::default());
        while let Some(ContextId(next)) = pending.pop() {
            pending.extend(seen.insert(next).then_some(&unions[next]).into_iter().flatten());
        }
        if seen.contains(&start) {
            let error = place.error("this context is one of its own alternatives");
            log.push(error.help("put a constructor around the inner context"));
        }
    }
    functions
}

impl<'a> Checker<'a> {
    fn alternative(&mut self, context: &Context, written: &ast::Domain) -> Fallible<Alternative> {
        let whole = self.inference.instantiate(&context.whole, &mut Vec::new());
        let pattern = self.pattern(&written.pattern, whole, 0)?;
        let Some(&index) = self.bindings.get(HOLE).filter(|&&it| !self.variables[it].used) else {
            let error = self.source.error(written.pattern.span, "this must have exactly one hole");
            return Err(error.help("write `hole`, or a context around it, as in `E[hole]`"));
        };
        let inner = self.matched.values().next().map(|matched| matched.context);
        let found = match inner {
            Some(inner) => self.types_of(inner)[1],
            None => self.variables[index].ty,
        };
        let hole = self.inference.instantiate(&context.hole, &mut Vec::new());
        self.equate(self.variables[index].name, found, hole)?;
        self.bindings.remove(HOLE);
        (self.setting, self.matched) = (Setting::Equation, Default::default());
        let guards = self.guards(&written.guards)?;
        let (hole, variables) = (self.var(index), self.variable_names().collect());
        Ok(Alternative { pattern, guards, variables, hole, inner })
    }

    fn types_of(&mut self, context: ContextId) -> [Slot; 2] {
        let Context { whole, hole, .. } = &self.env.names.context_table[context.0];
        [whole, hole].map(|ty| self.inference.instantiate(ty, &mut Vec::new()))
    }

    /// The context of `E[t]`. Primes tell two of one kind apart.
    fn context(&mut self, head: &Node<impl Head>) -> Fallible<ContextId> {
        let context = self.resolve_context(head)?;
        self.note(head.span, Referent::Global(context.into()), None);
        Ok(context)
    }

    fn resolve_context(&self, head: &Node<impl Head>) -> Fallible<ContextId> {
        let (name, Names { files, contexts, .. }) = (self.text(head), self.env.names);
        let comma = "if a list is meant, a comma is missing before its `[`";
        if head.form != Form::Name {
            return Err(self.source.error(head.span, "this is not a context").help(comma));
        } else if let Some(context) = contexts.get(files, self.scope, name) {
            return Ok(context);
        }
        let resolved = contexts.resolve(files, self.scope, name.trim_end_matches('\''), []);
        resolved.map_err(|error| error.at(self.source.at(head.span)).note(comma))
    }

    fn hidden_variable(&mut self, name: Span, ty: Slot) -> Var {
        self.variables.push(Variable { name, ty, used: true, hidden: None });
        self.var(self.variables.len() - 1)
    }

    /// The pattern `E[p]`. Its guard waits for [`Self::splittings`].
    pub fn context_pattern(
        &mut self,
        node: &Node<impl Head>,
        expected: Slot,
        first: usize,
    ) -> Fallible<Pattern> {
        let (head, inside) = (&node.children[0], &node.children[1]);
        let context = self.context(head)?;
        let [outer, hole] = self.types_of(context);
        self.equate(node.span, outer, expected)?;
        if self.setting == Setting::Context {
            if self.text(inside) != HOLE {
                return Err(self.source.error(inside.span, "only `hole` can stand here"));
            }
            self.matched.insert(self.text(head), Matched { context, whole: Var(0), trail: Var(0) });
            return self.pattern(inside, expected, first);
        } else if self.setting != Setting::Rule {
            let error = self.source.error(node.span, "only a system's rule can match a context");
            return Err(error.note("it could match in several ways"));
        }
        let [whole, trail] = [outer; 2].map(|ty| self.hidden_variable(head.span, ty));
        if self.matched.insert(self.text(head), Matched { context, whole, trail }).is_some() {
            let other = format!("{}'", self.text(head));
            let error = self.source.error(head.span, "this rule has matched this context already");
            return Err(error.help(format!("call a second one {}", quote(&other))));
        }
        let place = self.pending.len();
        let inner = self.pattern(inside, hole, first)?;
        let guard = self.env.names.context_table[context.0].splitting(whole, trail, inner);
        self.pending.insert(place, guard);
        Ok(Pattern::Var(whole))
    }

    /// The guards of the contexts in `patterns`, which have just been checked.
    pub fn splittings(&mut self, patterns: &[Pattern]) -> Vec<Guard> {
        if self.pending.is_empty() {
            return Vec::new();
        }
        let mut bound: FxHashSet<Var> = patterns.iter().flat_map(Pattern::variables).collect();
        let mut guards = Vec::new();
        for mut guard in std::mem::take(&mut self.pending) {
            let Guard::Let(pattern, _) = &mut guard else { unreachable!("a splitting binds") };
            // The variables of a `let` are new, so one that repeats an older one becomes a test.
            let mut tests = Vec::new();
            visit_leaves(pattern, &mut |leaf| {
                if let Pattern::Var(var) = leaf
                    && bound.contains(var)
                {
                    let old = &self.variables[var.index()];
                    let copy = self.hidden_variable(old.name, old.ty);
                    let sides = [std::mem::replace(var, copy), copy].map(Expr::Var);
                    tests.push(Guard::Test(call(Builtin::Equal.symbol(), sides)));
                }
            });
            bound.extend(pattern.variables());
            guards.push(guard);
            guards.append(&mut tests);
        }
        guards
    }

    /// The term `E[t]`.
    #[inline(never)]
    pub fn context_term(&mut self, node: &Node<impl Head>, expected: Slot) -> Fallible<Expr> {
        let head = &node.children[0];
        let Some(&Matched { context, whole, trail }) = self.matched.get(self.text(head)) else {
            self.context(head)?;
            let cause = format!("no pattern has matched the context {}", quote(self.text(head)));
            return Err(self.source.error(head.span, cause));
        };
        self.note(head.span, Referent::Global(context.into()), None);
        let [outer, hole] = self.types_of(context);
        self.equate(node.span, outer, expected)?;
        let filler = self.expr(&node.children[1], hole)?;
        Ok(self.env.names.context_table[context.0].plugging(whole, trail, filler))
    }
}
