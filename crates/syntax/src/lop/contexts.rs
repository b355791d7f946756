//! Named contexts, which are elaborated into ordinary functions and guards.
//!
//! A context `E` becomes two functions. `split` lists the ways to see a term as `E[t]`, each as the
//! trail of alternatives that leads to the hole, last first, and `t`. `plug` follows a trail and
//! puts another term in the hole. The pattern `E[p]` is then a variable `x` and the guard
//! `let [.., Pair(trail, p), ..] = split(x)`, and the term `E[t]` is a call of `plug`.

use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_program::{Caching, Clause, Expr, Function, Guard, Literal, Pattern, Rule, Var};
use lopper_source::wording::quote;
use lopper_source::{Diagnostics, Fallible, Span};
use lopper_term::{Builtin, CONS, NIL, Role, Signature, SignatureFull, Slot, Type, TypeSymbol};
use rustc_hash::FxHashSet;

use super::ast::{self, Form, Node};
use super::check::{Checker, Environment, Setting};
use super::modules::{ModuleId, Modules};
use super::names::{Names, Scope};

/// The variable that marks the hole in an alternative.
const HOLE: &str = "hole";

/// A context, by the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ContextId(pub usize);

/// The types of a context, and the symbols that it is elaborated with.
#[derive(Debug)]
pub(super) struct Context {
    pub whole: Type,
    pub hole: Type,
    /// `split(term, trail, later)` puts the ways to split `term` before the list `later`.
    split: Symbol,
    /// The same for each alternative.
    alternatives: Vec<Symbol>,
    /// `plug(term, path, filler)`, where the path is a trail reversed.
    plug: Symbol,
    pair: Symbol,
    reverse: Symbol,
}

/// The variables that stand for a context that a pattern has matched.
#[derive(Clone, Copy)]
pub(super) struct Matched {
    context: ContextId,
    whole: Var,
    trail: Var,
}

fn call<const N: usize>(symbol: Symbol, args: [Expr; N]) -> Expr {
    Expr::App(symbol, args.into())
}

fn fresh(variables: &mut Vec<Box<str>>, name: &str) -> Var {
    variables.push(name.into());
    Var(variables.len() as u32 - 1)
}

impl Context {
    pub fn declare(
        signature: &mut Signature,
        names: &Names,
        name: &str,
        [whole, hole]: [Type; 2],
        alternatives: usize,
    ) -> Result<Self, SignatureFull> {
        let pair = names.constructors.own(ModuleId::PRELUDE, "Pair").expect("a prelude").meaning;
        let reverse = names.functions.own(ModuleId::PRELUDE, "reverse").expect("a prelude").meaning;
        let trail = Type::list(Type::constant(TypeSymbol::INT));
        let ways = Type::list(signature[pair].result.instantiate(&[trail.clone(), hole.clone()]));
        let mut declare = |name: String, last: &Type, result: &Type| {
            let params = vec![whole.clone(), trail.clone(), last.clone()];
            signature.declare_function(&name, Role::Function, params, result.clone())
        };
        let split = declare(format!("split_{name}"), &ways, &ways)?;
        let plug = declare(format!("plug_{name}"), &hole, &whole)?;
        let alternatives = (1..=alternatives)
            .map(|number| declare(format!("split_{name}_{number}"), &ways, &ways))
            .collect::<Result<_, _>>()?;
        Ok(Self { whole, hole, split, alternatives, plug, pair, reverse })
    }

    fn splitting(&self, whole: Var, trail: Var, inner: Pattern) -> Guard {
        let way = Pattern::App(self.pair, [Pattern::Var(trail), inner].into());
        let from_there = Pattern::App(CONS.symbol(), [way, Pattern::Wildcard].into());
        let ways = call(self.split, [Expr::Var(whole), call(NIL, []), call(NIL, [])]);
        Guard::Let(Pattern::Segment([Pattern::Wildcard, from_there].into()), ways)
    }

    fn plugging(&self, whole: Var, trail: Var, filler: Expr) -> Expr {
        call(self.plug, [Expr::Var(whole), call(self.reverse, [Expr::Var(trail)]), filler])
    }

    /// `E[left] => E[right]`, at the root alone.
    pub fn around(&self, rule: &Rule) -> Rule {
        let Clause { mut patterns, mut guards, body, mut variables } = rule.clause.clone();
        let [whole, trail] = ["whole", "trail"].map(|name| fresh(&mut variables, name));
        let left = std::mem::replace(&mut patterns[0], Pattern::Var(whole));
        guards.insert(0, self.splitting(whole, trail, left));
        let clause =
            Clause { patterns, guards, body: self.plugging(whole, trail, body), variables };
        Rule { name: rule.name.clone(), ty: self.whole.clone(), at_root: true, clause }
    }
}

impl Names {
    /// The functions `split` and `plug` of each context.
    pub(crate) fn context_functions(&self) -> Vec<[Symbol; 2]> {
        self.context_table.iter().map(|context| [context.split, context.plug]).collect()
    }
}

/// One way in which a context is built.
struct Alternative {
    pattern: Pattern,
    guards: Vec<Guard>,
    variables: Vec<Box<str>>,
    hole: Var,
    /// The context that stands at `hole`, unless the hole itself does.
    inner: Option<ContextId>,
}

/// The functions of every context.
pub(super) fn check_all(
    modules: &Modules,
    env: Environment,
    log: &mut Diagnostics,
) -> Vec<Function> {
    let all = modules.iter().flat_map(|(id, module)| {
        module.file.contexts.iter().map(move |declaration| (id, &module.source, declaration))
    });
    let (mut functions, mut unions, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for ((id, source, declaration), context) in all.zip(&env.names.context_table) {
        let check = |alternative| {
            let checker = Checker::new(env, source, Scope::File(id), Setting::Context);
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

fn elaborate(context: &Context, alternatives: Vec<Alternative>, all: &[Context]) -> Vec<Function> {
    let function = |symbol, equations| Function { symbol, equations, caching: Caching::Never };
    let plain = |body| Clause {
        patterns: (0..3).map(|number| Pattern::Var(Var(number))).collect(),
        guards: Vec::new(),
        body,
        variables: ["term", "trail", "later"].map(Box::from).into(),
    };
    let [term, trail, later] = [0, 1, 2].map(|number| Expr::Var(Var(number)));
    let chain = context.alternatives.iter().rfold(later.clone(), |later, &alternative| {
        call(alternative, [term.clone(), trail.clone(), later])
    });
    let (mut functions, mut plugs) = (vec![function(context.split, vec![plain(chain)])], vec![]);
    for (number, (alternative, &symbol)) in
        (0..).zip(alternatives.into_iter().zip(&context.alternatives))
    {
        let Alternative { mut pattern, guards, mut variables, hole, inner } = alternative;
        let (number, inner) = (Literal::Int(i32::into(number)), inner.map(|inner| &all[inner.0]));
        name_wildcards(&mut pattern, &mut variables);
        let [second, third] = ["trail", "other"].map(|name| fresh(&mut variables, name));
        let clause = |middle, guards, body| {
            let patterns = vec![pattern.clone(), middle, Pattern::Var(third)];
            Clause { patterns, guards, body, variables: variables.clone() }
        };

        let longer = call(CONS.symbol(), [Expr::Literal(number.clone()), Expr::Var(second)]);
        let ways = match inner {
            Some(inner) => call(inner.split, [Expr::Var(hole), longer, Expr::Var(third)]),
            None => {
                let way = call(context.pair, [longer, Expr::Var(hole)]);
                call(CONS.symbol(), [way, Expr::Var(third)])
            }
        };
        let equations = vec![clause(Pattern::Var(second), guards, ways), plain(later.clone())];
        functions.push(function(symbol, equations));

        let filler = inner.map_or(Expr::Var(third), |inner| {
            call(inner.plug, [hole, second, third].map(Expr::Var))
        });
        let path =
            Pattern::App(CONS.symbol(), [Pattern::Literal(number), Pattern::Var(second)].into());
        plugs.push(clause(path, Vec::new(), rebuild(&pattern, hole, &filler)));
    }
    functions.push(function(context.plug, plugs));
    functions
}

fn visit_leaves(pattern: &mut Pattern, visit: &mut impl FnMut(&mut Pattern)) {
    match pattern {
        Pattern::App(_, children) | Pattern::Segment(children) => {
            children.iter_mut().for_each(|child| deep(|| visit_leaves(child, visit)));
        }
        leaf => visit(leaf),
    }
}

fn name_wildcards(pattern: &mut Pattern, variables: &mut Vec<Box<str>>) {
    visit_leaves(pattern, &mut |leaf| {
        if *leaf == Pattern::Wildcard {
            *leaf = Pattern::Var(fresh(variables, "part"));
        }
    });
}

/// The term that `pattern` has matched, with `filler` in place of `hole`.
fn rebuild(pattern: &Pattern, hole: Var, filler: &Expr) -> Expr {
    let children =
        || deep(|| pattern.children().iter().map(|it| rebuild(it, hole, filler)).collect());
    match pattern {
        Pattern::Var(var) if *var == hole => filler.clone(),
        Pattern::Var(var) => Expr::Var(*var),
        Pattern::Literal(literal) => Expr::Literal(literal.clone()),
        Pattern::Unapplied(symbol) => Expr::Unapplied(*symbol),
        Pattern::App(symbol, _) => Expr::App(*symbol, children()),
        Pattern::Segment(_) => Expr::App(Builtin::Append.symbol(), children()),
        Pattern::Wildcard => unreachable!("wildcards have been named"),
    }
}

impl<'a> Checker<'a> {
    fn alternative(mut self, context: &Context, written: &ast::Domain) -> Fallible<Alternative> {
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
    fn context(&self, head: &Node) -> Fallible<ContextId> {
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
        self.variables.push(super::check::Variable { name, ty, used: true });
        self.var(self.variables.len() - 1)
    }

    /// The pattern `E[p]`. Its guard waits for [`Self::splittings`].
    pub fn context_pattern(
        &mut self,
        node: &Node,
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
    pub fn context_term(&mut self, node: &Node, expected: Slot) -> Fallible<Expr> {
        let head = &node.children[0];
        let Some(&Matched { context, whole, trail }) = self.matched.get(self.text(head)) else {
            self.context(head)?;
            let cause = format!("no pattern has matched the context {}", quote(self.text(head)));
            return Err(self.source.error(head.span, cause));
        };
        let [outer, hole] = self.types_of(context);
        self.equate(node.span, outer, expected)?;
        let filler = self.expr(&node.children[1], hole)?;
        Ok(self.env.names.context_table[context.0].plugging(whole, trail, filler))
    }
}
