//! Resolves the types that declarations write, and expands aliases.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_signature::{Signature, Type, TypeHead, TypeVar};
use lopper_source::wording::{did_you_mean, quote, wrong_arity};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use lopper_syntax::ast::{Form, Node};
use lopper_syntax::identifier::is_capitalised;

use super::alias::{Alias, Expansion};
use super::head::{Head, TypeName};
use super::modules::ModuleId;
use super::names::Names;
use super::namespace::Scope;
use super::notation::type_tree;
use super::recorder::{Notes, Recorder, Target};
use crate::source_map::{Kind, ScopedType};

/// The most symbols that one use of an alias may stand for. A few aliases can double it at will.
const MAX_EXPANSION: usize = 10_000;

/// The constructor for a tuple of as many parts as `node` has.
pub(super) fn tuple(
    signature: &Signature,
    source: &Source,
    node: &Node<impl Head>,
) -> Fallible<Symbol> {
    signature.tuple(node.children.len()).ok_or_else(|| {
        let cause = format!("a tuple has at most {} parts", Signature::MAX_TUPLE);
        source.error(node.span, cause).help("declare a type for it with `data`")
    })
}

/// The declaration that a type is written in.
pub(super) struct Site<'a> {
    scope: Scope,
    source: &'a Source,
    /// By number, each with its first occurrence.
    pub variables: IndexMap<&'a str, Span>,
    /// Whether a new variable may be used without being declared.
    open: bool,
    /// Whether an error was found. Then a variable stands in for the faulty type, and fits any use.
    pub faulty: bool,
}

impl<'a> Site<'a> {
    pub fn of_function(module: ModuleId, source: &'a Source) -> Self {
        Self { scope: Scope::File(module), ..Self::of_command_line(source) }
    }

    pub fn of_command_line(source: &'a Source) -> Self {
        Self {
            scope: Scope::CommandLine,
            source,
            variables: IndexMap::new(),
            open: true,
            faulty: false,
        }
    }

    pub fn of_type(module: ModuleId, source: &'a Source, params: &[Span]) -> Self {
        let variables = params.iter().map(|&param| (source.slice(param), param)).collect();
        Self { scope: Scope::File(module), source, variables, open: false, faulty: false }
    }

    fn stand_in(&mut self, node: &Node<impl Head>) -> Type {
        self.faulty = true;
        let name = if node.form == Form::Missing { "?" } else { self.source.slice(node.span) };
        self.variable(name, node.span)
    }

    fn variable(&mut self, name: &'a str, span: Span) -> Type {
        let entry = self.variables.entry(name);
        let number = entry.index();
        entry.or_insert(span);
        Type::var(TypeVar(number as u32))
    }

    /// A type that was written here, for the source map.
    pub fn scoped(&self, ty: Type) -> Option<ScopedType> {
        Some(ScopedType::new(ty, self.variables.keys().copied()))
    }
}

pub(super) struct TypeResolver<'a, 'r> {
    pub signature: &'r Signature,
    pub names: &'r Names,
    pub aliases: &'r mut [Alias<'a>],
    pub log: &'r mut Diagnostics,
    pub recorder: &'r Recorder,
}

impl<'a> TypeResolver<'a, '_> {
    pub fn resolve_all(&mut self, nodes: &[Node<impl Head>], site: &mut Site<'a>) -> Vec<Type> {
        deep(|| nodes.iter().map(|node| self.resolve(node, site)).collect())
    }

    pub fn resolve(&mut self, node: &Node<impl Head>, site: &mut Site<'a>) -> Type {
        let (name, args) = match (node.form, &node.children[..]) {
            (Form::Notation, _) => {
                let tree =
                    type_tree((self.signature, self.names), site.scope, site.source, node.span);
                return match self.log.attempt(|| tree.map_err(|refusal| refusal.error)) {
                    Some(tree) => self.resolve(&tree, site),
                    None => site.stand_in(node),
                };
            }
            (Form::Missing, _) => {
                self.log.push(site.source.error(node.span, "a type is missing here"));
                return site.stand_in(node);
            }
            (Form::Defined(_), args) => (node.span, args),
            (Form::Call, [name, args @ ..]) => (name.span, args),
            (Form::FunctionType, parts) if parts.len() > Signature::MAX_ARITY + 1 => {
                let cause = format!("a function takes at most {} arguments", Signature::MAX_ARITY);
                self.log.push(site.source.error(node.span, cause));
                return site.stand_in(node);
            }
            (Form::FunctionType, parts) => {
                return Type::new(TypeHead::Function, self.resolve_all(parts, site));
            }
            (Form::Tuple, parts) => {
                let found = tuple(self.signature, site.source, node);
                let parts = self.resolve_all(parts, site);
                return match self.log.attempt(|| found) {
                    Some(tuple) => self.signature[tuple].result.instantiate(&parts),
                    None => site.stand_in(node),
                };
            }
            _ => (node.span, &[][..]),
        };
        let args = self.resolve_all(args, site);
        let resolved = match node.form {
            _ if self.log.is_full() => Ok(None),
            Form::Defined(head) => self.instance(head.type_name(), site.source.slice(name), args),
            _ => self.apply(name, args, site),
        };
        let located = resolved.map_err(|error| self.log.push(error.at(site.source.at(name))));
        let ty = located.ok().flatten();
        if !matches!(node.form, Form::Defined(_)) {
            self.recorder.note(|notes| self.note(notes, name, ty.clone(), site));
        }
        ty.unwrap_or_else(|| site.stand_in(node))
    }

    /// Notes the name at the root of a type, which is `ty` unless it is faulty.
    fn note(&self, notes: &mut Notes, name: Span, ty: Option<Type>, site: &Site) {
        let (Scope::File(module), text) = (site.scope, site.source.slice(name)) else { return };
        if let Some(meaning) = self.names.types.get(&self.names.files, site.scope, text) {
            notes.refer((module, name), meaning, ty.and_then(|ty| site.scoped(ty)));
        } else if let Some(&first) = site.variables.get(text).filter(|_| ty.is_some()) {
            match first == name {
                true => notes.declare_at((module, name), Kind::TypeVariable, None),
                false => notes.refer((module, name), Target::At(module, first), None),
            }
        }
    }

    pub fn arity(&self, name: TypeName) -> usize {
        match name {
            TypeName::Data(data) => self.signature[data].arity,
            TypeName::Alias(alias) => self.aliases[alias].arity,
        }
    }

    /// `None` for an alias whose fault has been reported.
    fn apply(
        &mut self,
        span: Span,
        args: Vec<Type>,
        site: &mut Site<'a>,
    ) -> Result<Option<Type>, Diagnostic> {
        let (name, scope) = (site.source.slice(span), site.scope);
        let Names { files, types, .. } = self.names;
        if !is_capitalised(name) && !name.contains('.') {
            let near = || did_you_mean(name, types.visible(files, scope));
            if !args.is_empty() {
                let cause = format!("the type variable {} cannot take arguments", quote(name));
                return Err(Diagnostic::error(cause).maybe_help(near()));
            } else if name == "_" {
                return Err(
                    Diagnostic::error("`_` is not a type").help("write a variable, like `a`")
                );
            } else if !site.open && !site.variables.contains_key(name) {
                let cause = format!("the type variable {} is not a parameter", quote(name));
                let cure = near().unwrap_or("list it in brackets after the type's name".into());
                return Err(Diagnostic::error(cause).help(cure));
            }
            return Ok(Some(site.variable(name, span)));
        }
        let meaning = types.resolve(files, scope, name, [])?;
        if self.arity(meaning) != args.len() {
            return Err(Diagnostic::error(wrong_arity(name, self.arity(meaning), args.len())));
        }
        self.instance(meaning, name, args)
    }

    /// The type that is written as `name`, applied to as many arguments as it takes.
    fn instance(
        &mut self,
        meaning: TypeName,
        name: &str,
        args: Vec<Type>,
    ) -> Result<Option<Type>, Diagnostic> {
        let body = match meaning {
            TypeName::Data(data) => return Ok(Some(Type::new(TypeHead::Data(data), args))),
            TypeName::Alias(alias) => self.expand(alias),
        };
        match body {
            Expansion::Done(body) => match body.instantiate(&args) {
                ty if ty.size() <= MAX_EXPANSION => Ok(Some(ty)),
                _ => Err(Diagnostic::error(format!(
                    "this alias stands for a type of more than {MAX_EXPANSION} symbols"
                ))),
            },
            Expansion::Underway => {
                let cause = format!("the alias {} is defined in terms of itself", quote(name));
                Err(Diagnostic::error(cause).help("a recursive type is declared with `data`"))
            }
            Expansion::Pending { .. } | Expansion::Faulty => Ok(None),
        }
    }

    pub fn expand(&mut self, alias: usize) -> Expansion<'a> {
        let expansion = &mut self.aliases[alias].expansion;
        if let Expansion::Pending { module, source, params, body } = *expansion {
            *expansion = Expansion::Underway;
            let mut site = Site::of_type(module, source, params);
            let ty = deep(|| self.resolve(body, &mut site));
            self.recorder.note(|notes| {
                notes.definition(TypeName::Alias(alias).into()).ty = site.scoped(ty.clone())
            });
            self.aliases[alias].expansion =
                if site.faulty { Expansion::Faulty } else { Expansion::Done(ty) };
        }
        self.aliases[alias].expansion.clone()
    }
}
