//! Checks claims and laws.

use lopper_heap::Symbol;
use lopper_program::{
    Binder, Claim, Clause, Demand, Expr, Formula, Pattern, Property, Statement, System,
    SystemClaim, SystemId,
};
use lopper_signature::{Signature, Slot, TRUE, Type, TypeHead, TypeSymbol};
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostics, Fallible, Span};
use lopper_syntax::Operator;
use lopper_syntax::ast::{self, ClaimBody, Form, Node};
use lopper_syntax::identifier::repeated;

use super::check::{Checker, Referent, Setting};
use super::declare::Binders;
use super::environment::Environment;
use super::modules::Modules;
use super::names::Names;
use super::namespace::Scope;
use super::recorder::Recorder;
use crate::source_map::Kind;

const VERBS: [&str; 6] = ["has", "lacks", "decreases", "preserves", "agrees_with", "ends_in"];

/// The claims of all files.
pub(super) fn check_all(
    modules: &Modules,
    binders: &[Binders],
    systems: &[System],
    env: Environment,
    recorder: &Recorder,
    log: &mut Diagnostics,
) -> Vec<Claim> {
    let (mut claims, mut binders) = (Vec::new(), binders.iter());
    for (id, module) in modules.iter() {
        let (source, declarations) = (&module.source, &module.file.claims);
        if let Some(twice) = repeated(source, declarations.iter().map(|claim| claim.name)) {
            let cause = format!("the claim {} is declared twice", quote(source.slice(twice)));
            log.push(source.error(twice, cause));
        }
        for (declaration, binders) in declarations.iter().zip(&mut binders) {
            let checker =
                Checker::new(env, source, Scope::File(id), Setting::Equation).recording(recorder);
            recorder.note(|notes| notes.declare_at((id, declaration.name), Kind::Claim, None));
            let statement = log.attempt(|| {
                checker.settle(|checker| match &declaration.body {
                    ClaimBody::Formula(it) => checker.formula(it, binders).map(Statement::Formula),
                    ClaimBody::System(it) => {
                        checker.system_claim(it, systems).map(Statement::System)
                    }
                })
            });
            let name = source.slice(declaration.name).into();
            claims.extend(statement.map(|statement| Claim { name, statement }));
        }
    }
    claims
}

impl<'a> Checker<'a> {
    fn formula(&mut self, written: &ast::Formula, declared: &'a Binders<'a>) -> Fallible<Formula> {
        let ast::Formula { binders, conclusion, premises, is_law } = written;
        if let Some(twice) = repeated(self.source, binders.iter().map(|(name, _)| *name)) {
            self.refuse(self.source.error(twice, "two variables have this name"))?;
        } else if *is_law
            && (conclusion.form != Form::Operator(Operator::Equal) || !premises.is_empty())
        {
            let error = self.source.error(conclusion.span, "a law is an equation, with no `when`");
            self.refuse(error.help("state anything else with `claim`"))?;
        }
        for premise in premises {
            if let ast::Guard::In { pattern, .. } = premise {
                let error =
                    self.source.error(pattern.span, "a claim's premise cannot choose an element");
                self.refuse(
                    error.help("give the claim a variable for it, and say `when contains(xs, x)`"),
                )?;
            }
        }
        let (mut patterns, mut checked) = (Vec::new(), Vec::new());
        // A claim is tested with `Int` for each type variable, but a source map shows it as written.
        let ints = vec![Type::constant(TypeSymbol::INT); declared.type_variables.len()];
        let mut rigid = self.is_mapping().then(|| self.rigid(&declared.type_variables));
        for ((name, spelling), written) in binders.iter().zip(&declared.types) {
            let ty = written.instantiate(&ints);
            let slot = match &mut rigid {
                Some(rigid) => self.inference.instantiate(written, rigid),
                None => self.inference.instantiate(&ty, &mut Vec::new()),
            };
            let name = Node::leaf(*name, Form::Name);
            patterns.push(Pattern::Var(self.bind(&name, slot).0));
            let words = || self.source.slice(spelling.span).split(|it: char| !it.is_alphanumeric());
            let is_plain = is_built_in(self.env.signature, &ty)
                && !words().any(|it| ["Value", "Position"].contains(&it));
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
        &mut self,
        written: &ast::SystemClaim,
        systems: &[System],
    ) -> Fallible<SystemClaim> {
        let terms = self.inference.fresh();
        // All three are checked before one fails, so that a source map has the names of each.
        let (system, demand) = (self.system(written.system), self.demand(written, terms));
        let domain = written.domain.as_ref().map(|domain| self.domain(domain, terms)).transpose();
        let (system, demand, domain) = (system?, demand?, domain?);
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

    /// What is demanded of a system whose terms have the type `terms`.
    fn demand(&mut self, written: &ast::SystemClaim, terms: Slot) -> Fallible<Demand> {
        let (verb, object) = (self.source.slice(written.verb), written.object);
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
        Ok(match verb {
            "decreases" => Demand::Decreases(function(Some(TypeSymbol::INT))?),
            "preserves" => Demand::Preserves(function(None)?),
            "ends_in" => Demand::EndsIn(function(Some(TypeSymbol::BOOL))?),
            "has" => Demand::Has(self.property(object)?),
            "lacks" => Demand::Lacks(self.property(object)?),
            "agrees_with" => Demand::AgreesWith(self.system(object)?),
            _ => return Err(self.not_among(written.verb, "demand", &VERBS)),
        })
    }

    fn domain(
        &mut self,
        ast::Domain { pattern, guards }: &ast::Domain,
        terms: Slot,
    ) -> Fallible<Clause> {
        let patterns = vec![self.pattern(pattern, terms, 0)?];
        let (guards, body) = (self.guards(guards)?, Expr::App(TRUE, [].into()));
        Ok(Clause { patterns, guards, body, variables: self.variable_names().collect() })
    }

    fn system(&mut self, name: Span) -> Fallible<SystemId> {
        let Names { files, systems, .. } = self.env.names;
        let resolved = systems.resolve(files, self.scope, self.source.slice(name), []);
        let system = resolved.map_err(|error| error.at(self.source.at(name)))?;
        self.note(name, Referent::Global(system.into()), None);
        Ok(system)
    }

    fn unary_function(&mut self, name: Span) -> Fallible<Symbol> {
        let Names { files, functions, .. } = self.env.names;
        let resolved = functions.resolve(files, self.scope, self.source.slice(name), []);
        let symbol = resolved.map_err(|error| error.at(self.source.at(name)))?;
        self.note(name, Referent::Global(symbol.into()), None);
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

fn is_built_in(signature: &Signature, ty: &Type) -> bool {
    ty.symbol().is_none_or(|it| signature.is_built_in(it))
        && ty.args().iter().all(|it| lopper_limits::deep(|| is_built_in(signature, it)))
}
