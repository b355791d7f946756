//! Enters every declaration into the signature and the namespaces, before any body is checked.

use lopper_heap::Symbol;
use lopper_program::SystemId;
use lopper_signature::{Builtin, Role, Signature, Type, TypeSymbol};
use lopper_source::wording::{count, quote};
use lopper_source::{Diagnostics, Fallible, Span};
use lopper_syntax::ast::{ClaimBody, FunctionDeclaration, Heading, TypeBody, TypeDeclaration};
use lopper_syntax::identifier::repeated;

use super::alias::{Alias, Expansion};
use super::contexts::{Context, ContextId};
use super::head::TypeName;
use super::modules::{Module, ModuleId, Modules};
use super::names::Names;
use super::namespace::{Entry, Files};
use super::requirements::{self, Providers};
use super::types::{Site, TypeResolver};
use super::{meta, notation};
use crate::print::Printer;

/// The built-ins that are called by name. They count as the prelude's.
const NAMED_BUILTINS: [Builtin; 5] = [
    Builtin::BitAnd,
    Builtin::BitOr,
    Builtin::BitXor,
    Builtin::CodePoints,
    Builtin::FromCodePoints,
];

/// A function whose equations are still to be checked.
pub(super) struct Pending<'a> {
    pub module: ModuleId,
    pub symbol: Symbol,
    pub declaration: &'a FunctionDeclaration,
    pub type_variables: Vec<&'a str>,
}

pub(super) struct Declared<'a> {
    pub signature: Signature,
    pub names: Names,
    pub printer: Printer,
    pub functions: Vec<Pending<'a>>,
    /// For each claim, the types of its variables.
    pub binders: Vec<(Vec<Type>, Vec<Type>)>,
}

/// Fails only on errors that would cause others in the bodies. The rest stay in `log`.
pub(super) fn declare<'a>(
    modules: &'a Modules,
    log: &mut Diagnostics,
) -> Result<Declared<'a>, Diagnostics> {
    let providers = requirements::providers(modules, log);
    log.checkpoint()?;
    let (signature, names) = (Signature::default(), Names::new(Files::new(modules)));
    let mut pass = Pass { modules, providers, signature, names, aliases: Vec::new(), log };
    pass.builtins()?;
    let data = pass.type_names();
    pass.log.checkpoint()?;
    pass.type_notation();
    pass.log.checkpoint()?;
    for alias in 0..pass.aliases.len() {
        pass.resolver().expand(alias);
    }
    for (id, symbol, declaration) in data {
        pass.constructors(id, symbol, declaration)?;
    }
    let functions = pass.functions()?;
    pass.systems();
    pass.contexts()?;
    let binders = pass.binders();
    let required = pass.required_functions();
    let conventions = pass.conventions();
    let Pass { mut signature, mut names, aliases, .. } = pass;
    names.aliases = aliases.into_iter().map(Into::into).collect();
    let printer = names.printer(&signature);
    if let Some(meta) = meta::module(modules) {
        meta::reflect(meta, &mut signature, &names, &printer);
    }
    if !log.has_errors() {
        notation::declare_terms(modules, (&signature, &printer), &mut names, conventions, log);
        for requirement in required {
            log.attempt(|| requirement.check(modules, &signature, &printer));
        }
        log.checkpoint()?;
    } else if modules.all.iter().any(|module| !module.file.notations.is_empty()) {
        // Without its definitions, all notation would seem to be wrong.
        log.checkpoint()?;
    }
    Ok(Declared { signature, names, printer, functions, binders })
}

struct Pass<'a, 'l> {
    modules: &'a Modules,
    providers: Providers<'a>,
    signature: Signature,
    names: Names,
    aliases: Vec<Alias<'a>>,
    log: &'l mut Diagnostics,
}

fn entry<T>(module: ModuleId, heading: Heading, meaning: T) -> Entry<T> {
    Entry { module, span: heading.name, private: heading.private, meaning }
}

impl<'a> Pass<'a, '_> {
    fn resolver(&mut self) -> TypeResolver<'a, '_> {
        let Self { signature, names, aliases, log, .. } = self;
        TypeResolver { signature, names, aliases, log }
    }

    /// Each item that `select` finds in a file, with that file.
    fn each<T: 'a>(
        &self,
        select: fn(&'a Module) -> &'a [T],
    ) -> impl Iterator<Item = (ModuleId, &'a Module, &'a T)> + use<'a, T> {
        let of_module =
            move |(id, module)| select(module).iter().map(move |item| (id, module, item));
        self.modules.iter().flat_map(of_module)
    }

    fn builtins(&mut self) -> Fallible<()> {
        let heading = Heading { name: Span::default(), private: false, required: false };
        let Names { files, types, functions, .. } = &mut self.names;
        for data in self.signature.types() {
            let entry = entry(ModuleId::PRELUDE, heading, TypeName::Data(data));
            types.declare(files, &self.signature[data].name, entry)?;
        }
        let meta =
            meta::module(self.modules).into_iter().flat_map(|id| Builtin::META.map(|it| (id, it)));
        let mut all = NAMED_BUILTINS.map(|it| (ModuleId::PRELUDE, it)).into_iter().chain(meta);
        all.try_for_each(|(module, builtin)| {
            functions.declare(files, builtin.name(), entry(module, heading, builtin.symbol()))
        })
    }

    fn type_notation(&mut self) {
        let arity = |name| match name {
            TypeName::Data(data) => self.signature[data].arity,
            TypeName::Alias(alias) => self.aliases[alias].arity,
        };
        notation::declare_types(self.modules, &mut self.names, arity, self.log);
    }

    /// The type of each convention.
    fn conventions(&mut self) -> Vec<Type> {
        let mut types = Vec::new();
        for (id, Module { source, .. }, notation) in self.each(|module| &module.file.notations) {
            for convention in &notation.conventions {
                types.push(
                    self.resolver().resolve(&convention.ty, &mut Site::of_function(id, source)),
                );
            }
        }
        types
    }

    /// Returns the `data` declarations.
    fn type_names(&mut self) -> Vec<(ModuleId, TypeSymbol, &'a TypeDeclaration)> {
        let mut data = Vec::new();
        let mut all: Vec<_> = self.each(|module| &module.file.types).collect();
        all.sort_by_key(|(.., declaration)| declaration.heading.required);
        for (id, Module { source, .. }, declaration) in all {
            let TypeDeclaration { heading, params, body } = declaration;
            let name = source.slice(heading.name);
            if let Some(twice) = repeated(source, params.iter().copied()) {
                self.log.push(source.error(twice, "two parameters have this name"));
            }
            let meaning = match body {
                TypeBody::Data(_) => {
                    let symbol = self.signature.declare_type(name, params.len());
                    data.push((id, symbol, declaration));
                    TypeName::Data(symbol)
                }
                TypeBody::Alias(body) => {
                    let expansion = Expansion::Pending { module: id, source, params, body };
                    self.aliases.push(Alias { arity: params.len(), expansion });
                    TypeName::Alias(self.aliases.len() - 1)
                }
                TypeBody::Required => {
                    let provided = self.names.types.own(self.providers[name], name);
                    let provided = *provided.expect("definitions come before requirements");
                    let arity = self.resolver().arity(provided.meaning);
                    if arity != params.len() {
                        let (has, wanted) =
                            (count(arity, "parameter"), count(params.len(), "parameter"));
                        let cause =
                            format!("{} has {has}, but is required to have {wanted}", quote(name));
                        let error =
                            self.modules.all[provided.module.0].source.error(provided.span, cause);
                        self.log.push(
                            error
                                .note(format!("the requirement is at {}", source.at(heading.name))),
                        );
                    }
                    provided.meaning
                }
            };
            let Names { files, types, .. } = &mut self.names;
            let declared = types.declare(files, name, entry(id, *heading, meaning));
            self.log.attempt(|| declared);
        }
        data
    }

    fn constructors(
        &mut self,
        id: ModuleId,
        data: TypeSymbol,
        TypeDeclaration { heading, params, body }: &TypeDeclaration,
    ) -> Fallible<()> {
        let TypeBody::Data(constructors) = body else { return Ok(()) };
        let source = &self.modules.all[id.0].source;
        let mut profiles = Vec::new();
        for constructor in constructors {
            let mut site = Site::of_type(id, source, params);
            let params = self.resolver().resolve_all(&constructor.params, &mut site);
            profiles.push((source.slice(constructor.name), params));
        }
        let symbols = (self.signature.declare_constructors(data, profiles))
            .map_err(|full| source.error(heading.name, full.to_string()))?;
        for (constructor, &symbol) in constructors.iter().zip(symbols) {
            let entry = entry(id, Heading { name: constructor.name, ..*heading }, symbol);
            let Names { files, constructors, .. } = &mut self.names;
            self.log.attempt(|| constructors.declare(files, source.slice(constructor.name), entry));
        }
        Ok(())
    }

    fn profile(
        &mut self,
        id: ModuleId,
        declaration: &FunctionDeclaration,
    ) -> (Vec<Type>, Type, Site<'a>) {
        let mut site = Site::of_function(id, &self.modules.all[id.0].source);
        let params = self.resolver().resolve_all(&declaration.params, &mut site);
        (params, self.resolver().resolve(&declaration.result, &mut site), site)
    }

    fn functions(&mut self) -> Fallible<Vec<Pending<'a>>> {
        let mut pending = Vec::new();
        for (id, Module { source, .. }, declaration) in self.each(|module| &module.file.functions) {
            let heading = declaration.heading;
            if heading.required {
                continue;
            }
            let (name, (params, result, site)) =
                (source.slice(heading.name), self.profile(id, declaration));
            let symbol = (self.signature.declare_function(name, Role::Function, params, result))
                .map_err(|full| source.error(heading.name, full.to_string()))?;
            let Names { files, functions, valid_values, .. } = &mut self.names;
            if let ("valid", [param]) = (name, &declaration.params[..])
                && source.slice(param.span).rsplit('.').next() == Some("Value")
            {
                valid_values.push(symbol);
            }
            let declared = functions.declare(files, name, entry(id, heading, symbol));
            if self.log.attempt(|| declared).is_some() && !site.faulty {
                let type_variables = site.variables.into_iter().collect();
                pending.push(Pending { module: id, symbol, declaration, type_variables });
            }
        }
        Ok(pending)
    }

    fn required_functions(&mut self) -> Vec<Requirement> {
        let mut required = Vec::new();
        let all = self.each(|module| &module.file.functions);
        for (id, Module { source, .. }, declaration) in all.filter(|(.., it)| it.heading.required) {
            let (heading, (params, result, _)) =
                (declaration.heading, self.profile(id, declaration));
            let Names { files, functions, .. } = &mut self.names;
            let name = source.slice(heading.name);
            let provided = *functions.own(self.providers[name], name).expect("it has a provider");
            let wanted = entry(id, heading, Type::function(params, result));
            self.log
                .attempt(|| functions.declare(files, name, entry(id, heading, provided.meaning)));
            required.push(Requirement { wanted, provided });
        }
        required
    }

    fn contexts(&mut self) -> Fallible<()> {
        for (id, Module { source, .. }, declaration) in self.each(|module| &module.file.contexts) {
            let (heading, mut site) = (declaration.heading, Site::of_function(id, source));
            let types = self.resolver().resolve_all(&declaration.types, &mut site);
            if !site.faulty && !site.variables.is_empty() {
                self.log
                    .push(source.error(heading.name, "a context's types cannot have variables"));
            }
            let (name, count) = (source.slice(heading.name), declaration.alternatives.len());
            let types = [0, types.len() - 1].map(|index| types[index].clone());
            let Names { constructors, functions, .. } = &self.names;
            let prelude = [(constructors, "Pair"), (functions, "reverse")].map(|(space, name)| {
                space.own(ModuleId::PRELUDE, name).expect("a prelude").meaning
            });
            let context = Context::declare(&mut self.signature, prelude, name, types, count)
                .map_err(|full| source.error(heading.name, full.to_string()))?;
            let Names { files, contexts, context_table, .. } = &mut self.names;
            let entry = entry(id, heading, ContextId(context_table.len()));
            self.log.attempt(|| contexts.declare(files, name, entry));
            context_table.push(context);
        }
        Ok(())
    }

    /// The types of each claim's binders, as written and as tested: with `Int` for each variable.
    fn binders(&mut self) -> Vec<(Vec<Type>, Vec<Type>)> {
        let claims = self.each(|module| &module.file.claims);
        let of_claim =
            |(id, module, claim): (_, &'a Module, &lopper_syntax::ast::ClaimDeclaration)| {
                let ClaimBody::Formula(formula) = &claim.body else { return Default::default() };
                let mut site = Site::of_function(id, &module.source);
                let resolve = |(_, ty): &_| self.resolver().resolve(ty, &mut site);
                let types: Vec<_> = formula.binders.iter().map(resolve).collect();
                let ints = vec![Type::constant(TypeSymbol::INT); site.variables.len()];
                let tested = types.iter().map(|ty| ty.instantiate(&ints)).collect();
                (types, tested)
            };
        claims.map(of_claim).collect()
    }

    fn systems(&mut self) {
        for (index, (id, module, system)) in self.each(|module| &module.file.systems).enumerate() {
            let Names { files, systems, .. } = &mut self.names;
            let name = module.source.slice(system.heading.name);
            self.log.attempt(|| {
                systems.declare(files, name, entry(id, system.heading, SystemId(index)))
            });
        }
    }
}

struct Requirement {
    wanted: Entry<Type>,
    provided: Entry<Symbol>,
}

impl Requirement {
    /// The function may be more general than it is required to be.
    fn check(&self, modules: &Modules, signature: &Signature, printer: &Printer) -> Fallible<()> {
        let Self { wanted, provided } = self;
        let info = &signature[provided.meaning];
        let actual = Type::function(info.params.iter().cloned(), info.result.clone());
        if wanted.meaning.is_instance_of(&actual) {
            return Ok(());
        }
        let [actual, needed] = [&actual, &wanted.meaning].map(|ty| printer.brief_type(ty));
        let cause =
            format!("{} has the type `{actual}`, but `{needed}` is required", quote(&info.name));
        let required_at = modules.all[wanted.module.0].source.at(wanted.span);
        let error = modules.all[provided.module.0].source.error(provided.span, cause);
        Err(error.note(format!("the requirement is at {required_at}")))
    }
}
