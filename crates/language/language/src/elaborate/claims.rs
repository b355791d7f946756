//! Checks claims and laws.

use lopper_heap::Symbol;
use lopper_program::{
    Binder, Claim, Clause, Demand, Expr, Formula, Pattern, Property, Statement, System,
    SystemClaim, SystemId,
};
use lopper_signature::{TRUE, Type, TypeHead, TypeSymbol};
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostics, Fallible, Span};
use lopper_syntax::Operator;
use lopper_syntax::ast::{self, ClaimBody, Form, Node};
use lopper_syntax::identifier::repeated;

use super::check::{Checker, Setting};
use super::environment::Environment;
use super::modules::Modules;
use super::names::Names;
use super::namespace::Scope;

const VERBS: [&str; 6] = ["has", "lacks", "decreases", "preserves", "agrees_with", "ends_in"];

/// The claims of all files. `types` has the types of each one's binders.
pub(super) fn check_all(
    modules: &Modules,
    types: Vec<Vec<Type>>,
    systems: &[System],
    env: Environment,
    log: &mut Diagnostics,
) -> Vec<Claim> {
    let (mut claims, mut types) = (Vec::new(), types.into_iter());
    for (id, module) in modules.iter() {
        let (source, declarations) = (&module.source, &module.file.claims);
        if let Some(twice) = repeated(source, declarations.iter().map(|claim| claim.name)) {
            let cause = format!("the claim {} is declared twice", quote(source.slice(twice)));
            log.push(source.error(twice, cause));
        }
        for (declaration, types) in declarations.iter().zip(&mut types) {
            let checker = Checker::new(env, source, Scope::File(id), Setting::Equation);
            let check = |checker: Checker| match &declaration.body {
                ClaimBody::Formula(it) => {
                    checker.formula(it, types.clone()).map(Statement::Formula)
                }
                ClaimBody::System(it) => checker.system_claim(it, systems).map(Statement::System),
            };
            let statement = log.attempt(|| checker.settle(check));
            let name = source.slice(declaration.name).into();
            claims.extend(statement.map(|statement| Claim { name, statement }));
        }
    }
    claims
}

impl Checker<'_> {
    fn formula(mut self, written: &ast::Formula, types: Vec<Type>) -> Fallible<Formula> {
        let ast::Formula { binders, conclusion, premises, is_law } = written;
        if let Some(twice) = repeated(self.source, binders.iter().map(|(name, _)| *name)) {
            return Err(self.source.error(twice, "two variables have this name"));
        } else if *is_law
            && (conclusion.form != Form::Operator(Operator::Equal) || !premises.is_empty())
        {
            let error = self.source.error(conclusion.span, "a law is an equation, with no `when`");
            return Err(error.help("state anything else with `claim`"));
        }
        let (mut patterns, mut checked) = (Vec::new(), Vec::new());
        for ((name, spelling), ty) in binders.iter().zip(types) {
            let slot = self.inference.instantiate(&ty, &mut Vec::new());
            let name = Node::leaf(*name, Form::Name);
            patterns.push(Pattern::Var(self.bind(&name, slot).0));
            let words = || self.source.slice(spelling.span).split(|it: char| !it.is_alphanumeric());
            let is_plain =
                is_built_in(&ty) && !words().any(|it| ["Value", "Position"].contains(&it));
            checked.push(Binder { ty, is_plain, is_value: words().next_back() == Some("Value") });
        }
        let guards = self.guards(premises)?;
        let bool = self.inference.constant(TypeSymbol::BOOL);
        let body = self.expr(conclusion, bool)?;
        self.check_occurs()?;
        let clause = Clause { patterns, guards, body, variables: self.variable_names().collect() };
        Ok(Formula { binders: checked, clause, is_law: *is_law })
    }

    fn system_claim(
        mut self,
        written: &ast::SystemClaim,
        systems: &[System],
    ) -> Fallible<SystemClaim> {
        let system = self.system(written.system)?;
        let (verb, object) = (self.source.slice(written.verb), written.object);
        let terms = self.inference.fresh();
        let mut function = |result: Option<TypeSymbol>| {
            let symbol = self.unary_function(object)?;
            let (params, found) = self.profile(symbol, Vec::new());
            self.equate(object, params[0], terms)?;
            if let Some(result) = result {
                let result = self.inference.constant(result);
                let note = format!("this is the result of the function after `{verb}`");
                self.equate(object, found, result).map_err(|error| error.note(note))?;
            }
            Fallible::Ok(symbol)
        };
        let demand = match verb {
            "decreases" => Demand::Decreases(function(Some(TypeSymbol::INT))?),
            "preserves" => Demand::Preserves(function(None)?),
            "ends_in" => Demand::EndsIn(function(Some(TypeSymbol::BOOL))?),
            "has" => Demand::Has(self.property(object)?),
            "lacks" => Demand::Lacks(self.property(object)?),
            "agrees_with" => Demand::AgreesWith(self.system(object)?),
            _ => return Err(self.not_among(written.verb, "demand", &VERBS)),
        };
        let mut domain = None;
        if let Some(ast::Domain { pattern, guards }) = &written.domain {
            let patterns = vec![self.pattern(pattern, terms, 0)?];
            let (guards, body) = (self.guards(guards)?, Expr::App(TRUE, [].into()));
            let variables = self.variable_names().collect();
            domain = Some(Clause { patterns, guards, body, variables });
        }
        self.check_occurs()?;
        let ty = self.inference.solutions([terms]).remove(0);
        let ty = (!matches!(ty.head(), TypeHead::Var(_))).then_some(ty);
        if ty.is_none()
            && systems[system.0].rules.is_empty()
            && systems[system.0].extends.is_empty()
        {
            return Err(self.source.error(written.system, "this system has no rules"));
        }
        Ok(SystemClaim { system, demand, ty, domain })
    }

    fn system(&self, name: Span) -> Fallible<SystemId> {
        let Names { files, systems, .. } = self.env.names;
        let resolved = systems.resolve(files, self.scope, self.source.slice(name), []);
        resolved.map_err(|error| error.at(self.source.at(name)))
    }

    fn unary_function(&self, name: Span) -> Fallible<Symbol> {
        let Names { files, functions, .. } = self.env.names;
        let resolved = functions.resolve(files, self.scope, self.source.slice(name), []);
        let symbol = resolved.map_err(|error| error.at(self.source.at(name)))?;
        match self.env.signature[symbol].params.len() {
            1 => Ok(symbol),
            _ => Err(self.source.error(name, "this function must take one argument, the term")),
        }
    }

    fn property(&self, name: Span) -> Fallible<Property> {
        let found = Property::ALL.into_iter().find(|it| it.name() == self.source.slice(name));
        found.ok_or_else(|| self.not_among(name, "property", &Property::ALL.map(Property::name)))
    }

    fn not_among(&self, word: Span, noun: &str, choices: &[&str]) -> lopper_source::Diagnostic {
        let text = self.source.slice(word);
        self.source
            .error(word, format!("there is no {noun} {}", quote(text)))
            .note(format!("there are {}", series(choices.iter().map(|it| quote(it)), "and")))
            .maybe_help(did_you_mean(text, choices.iter().copied()))
    }
}

fn is_built_in(ty: &Type) -> bool {
    ty.symbol().is_none_or(|it| it <= TypeSymbol::LIST)
        && ty.args().iter().all(|it| lopper_limits::deep(|| is_built_in(it)))
}
