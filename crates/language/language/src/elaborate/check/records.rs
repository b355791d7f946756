//! Checks arguments that are given by name, and the reading and the changing of fields.
//!
//! Names only put arguments in order. Reading a field and copying with changes each become a small
//! lifted function, so they clog on an unknown and are stuck on a constructor that does not fit.

use lopper_heap::Symbol;
use lopper_program::{Clause, Construct, Draft, Expr, Pattern, Var};
use lopper_signature::{NIL, Role, Slot, Type, TypeHead};
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Fallible, Span};
use lopper_syntax::ast::{Form, Node};
use lopper_syntax::identifier::{is_capitalised, split};

use super::checker::{Checker, Referent};
use crate::elaborate::fields::Field;
use crate::elaborate::head::Head;
use crate::elaborate::namespace::Scope;
use crate::elaborate::recorder::Target;

/// The arguments of a constructor, where they are given by name.
struct Record<'n, D> {
    constructor: Symbol,
    params: Vec<Slot>,
    /// As written: the place of each among the parameters, its name and its term.
    given: Vec<(usize, Span, &'n Node<D>)>,
    /// The `..` that stands for the others.
    rest: Option<&'n Node<D>>,
}

/// Whether a call names its arguments, or has a `..` among them.
pub(super) fn is_record(call: &Node<impl Head>) -> bool {
    call.children.iter().any(|it| matches!(it.form, Form::Labelled | Form::Spread))
}

fn variable(index: usize) -> Var {
    Var(index as u32)
}

impl<'a> Checker<'a> {
    fn record<'n, D: Head>(
        &mut self,
        call: &'n Node<D>,
        expected: Slot,
    ) -> Fallible<Record<'n, D>> {
        let (head, mut args) = (&call.children[0], &call.children[1..]);
        let symbol = self.is_symbol(head).then(|| self.symbol(head, true)).transpose()?;
        let Some(constructor) =
            symbol.filter(|&it| self.env.signature[it].role == Role::Constructor)
        else {
            return Err(self
                .source
                .error(head.span, "only a constructor takes fields by name, or `..`"));
        };
        let (name, arity) = (quote(self.text(head)), self.env.signature[constructor].params.len());
        let params = self.params(call, constructor, expected)?;
        let labels = self.env.names.fields.labels.get(&constructor).map_or(&[][..], Vec::as_slice);
        let rest = args.last().filter(|it| it.form == Form::Spread);
        args = &args[..args.len() - usize::from(rest.is_some())];
        let mut given: Vec<(usize, _, _)> = Vec::new();
        for arg in args {
            let (Form::Labelled, [label, value]) = (arg.form, &arg.children[..]) else {
                let cause = if arg.form == Form::Spread {
                    "`..` comes last"
                } else {
                    "this needs the name of its field"
                };
                return Err(self
                    .source
                    .error(arg.span, cause)
                    .help("give all the arguments by name, or all by position"));
            };
            let text = self.text(label);
            let Some(index) = labels.iter().position(|it| it.as_deref() == Some(text)) else {
                let cure = did_you_mean(text, labels.iter().flatten().map(|it| &**it));
                return Err(self
                    .source
                    .error(label.span, format!("{name} has no field {}", quote(text)))
                    .maybe_help(cure));
            };
            if given.iter().any(|it| it.0 == index) {
                return Err(self.source.error(label.span, "this field is given twice"));
            }
            let mut fields = self.env.names.fields.named(text).iter();
            if let Some(field) = fields.find(|it| it.places.contains(&(constructor, index))) {
                self.note_field(label.span, field, params[index]);
            }
            given.push((index, label.span, value));
        }
        if rest.is_none() && given.len() < arity {
            let missing = (0..arity).filter(|&index| given.iter().all(|it| it.0 != index));
            let missing = missing.map(|index| {
                labels[index].as_deref().map_or(format!("argument {}", index + 1), quote)
            });
            let error = self
                .source
                .error(call.span, format!("this {name} lacks {}", series(missing, "and")));
            self.refuse(
                error.help("end with `..other` to copy the rest, or in a pattern with `.._`"),
            )?;
        }
        Ok(Record { constructor, params, given, rest })
    }

    fn note_field(&mut self, label: Span, Field { entry, .. }: &Field, ty: Slot) {
        self.note(label, Referent::Global(Target::At(entry.module, entry.span)), Some(ty));
    }

    /// `C(label: pattern, .._)`
    #[inline(never)]
    pub(super) fn record_pattern(
        &mut self,
        call: &Node<impl Head>,
        expected: Slot,
        first: usize,
    ) -> Fallible<Pattern> {
        let Record { constructor, params, given, rest } = self.record(call, expected)?;
        if let Some(rest) =
            rest.and_then(|it| it.children.first()).filter(|it| self.text(it) != "_")
        {
            self.refuse(
                self.source
                    .error(rest.span, "the other fields cannot be bound")
                    .help("write `.._`"),
            )?;
        }
        let mut args = vec![Pattern::Wildcard; params.len()];
        for (index, _, pattern) in given {
            args[index] = self.pattern(pattern, params[index], first)?;
        }
        Ok(Pattern::App(constructor, args.into()))
    }

    /// `C(label: term, ..other)`
    #[inline(never)]
    pub(super) fn record_term(&mut self, call: &Node<impl Head>, expected: Slot) -> Fallible<Expr> {
        let Record { constructor, params, given, rest } = self.record(call, expected)?;
        let other = match rest.map(|it| (it.span, it.children.first())) {
            Some((span, None)) => {
                return Err(self.source.error(span, "the term to copy must follow `..`"));
            }
            Some((_, Some(other))) => Some(self.expr(other, expected)?),
            None => None,
        };
        let mut values = Vec::new();
        for &(index, _, term) in &given {
            values.push((index, self.expr(term, params[index])?));
        }
        let Some(other) = other.filter(|_| !self.is_mapping()) else {
            values.sort_by_key(|it| it.0);
            return Ok(Expr::App(constructor, values.into_iter().map(|it| it.1).collect()));
        };
        let labels = given.iter().map(|it| self.source.slice(it.1).into()).collect();
        let changed: Vec<_> = given.iter().map(|it| it.0).collect();
        let function = self.lift(call.span, self.update(constructor, labels, &changed))?;
        Ok(Expr::App(function, values.into_iter().map(|it| it.1).chain([other]).collect()))
    }

    /// The function that takes new values for the arguments at `changed`, and then a term.
    fn update(&self, constructor: Symbol, labels: Vec<Box<str>>, changed: &[usize]) -> Draft {
        let info = &self.env.signature[constructor];
        let (arity, known) = (info.params.len(), self.env.names.fields.labels.get(&constructor));
        let name = |index: usize| {
            known.and_then(|it| it[index].clone()).unwrap_or_else(|| format!("x{index}").into())
        };
        let old = (0..arity).map(|it| {
            if changed.contains(&it) { Pattern::Wildcard } else { Pattern::Var(variable(it)) }
        });
        let mut patterns: Vec<_> = changed.iter().map(|&it| Pattern::Var(variable(it))).collect();
        patterns.push(Pattern::App(constructor, old.collect()));
        let body = Expr::App(constructor, (0..arity).map(|it| Expr::Var(variable(it))).collect());
        let params = changed.iter().map(|&it| info.params[it].clone()).chain([info.result.clone()]);
        Draft {
            name: format!("{}(..)", self.env.printer.name(constructor)),
            construct: Construct::Update(constructor, labels),
            captured: 0,
            ty: Type::function(params, info.result.clone()),
            equations: vec![Clause {
                patterns,
                guards: Vec::new(),
                body,
                variables: (0..arity).map(name).collect(),
            }],
        }
    }

    /// Whether `name` is a variable or a constant, and then a field. A qualified name comes first.
    pub(super) fn is_selection(&self, name: &str) -> bool {
        let is_term =
            |it| self.bindings.contains_key(it) || (is_capitalised(it) && self.named(it).is_some());
        split(name).0.is_some_and(is_term) && self.named(name).is_none()
    }

    /// The same in notation, where a dot may be a token of its own.
    pub(super) fn is_known_selection(&self, name: &str) -> bool {
        self.is_selection(name) && !self.env.names.fields.named(split(name).1).is_empty()
    }

    /// `term.label`, as one token or as several.
    #[inline(never)]
    pub(super) fn selection(&mut self, node: &Node<impl Head>, expected: Slot) -> Fallible<Expr> {
        let label = self.text(node).rsplit('.').next().unwrap_or_default();
        let (at, ty) =
            (Span::new(node.span.end() - label.len(), node.span.end()), self.inference.fresh());
        let subject = match node.children.first() {
            Some(subject) => self.expr(subject, ty)?,
            None => self
                .expr(&Node::leaf(Span::new(node.span.start(), at.start() - 1), Form::Name), ty)?,
        };
        let field = self.field(at, ty)?;
        let (constructor, index) = field.places[0];
        let (params, whole) = self.profile(constructor, Vec::new());
        self.note_field(at, field, params[index]);
        self.equate(node.span, ty, whole)?;
        self.equate(node.span, params[index], expected)?;
        if self.is_mapping() {
            return Ok(Expr::App(NIL, [].into()));
        }
        let equation = |&(constructor, index): &(Symbol, usize)| {
            let mut args = vec![Pattern::Wildcard; self.env.signature[constructor].params.len()];
            args[index] = Pattern::Var(Var(0));
            let patterns = vec![Pattern::App(constructor, args.into())];
            Clause {
                patterns,
                guards: Vec::new(),
                body: Expr::Var(Var(0)),
                variables: vec![label.into()],
            }
        };
        let info = &self.env.signature[constructor];
        let draft = Draft {
            name: format!(".{label}"),
            construct: Construct::Field(label.into()),
            captured: 0,
            ty: Type::function([info.result.clone()], info.params[index].clone()),
            equations: field.places.iter().map(equation).collect(),
        };
        Ok(Expr::App(self.lift(node.span, draft)?, [subject].into()))
    }

    /// The field with the name at `label`: that of `ty`, or if that is not yet known, the only one.
    fn field(&mut self, label: Span, ty: Slot) -> Fallible<&'a Field> {
        let (name, names, head) =
            (self.source.slice(label), self.env.names, self.inference.head(ty));
        let is_readable = |it: &Field| {
            !it.entry.private
                || [Scope::CommandLine, Scope::File(it.entry.module)].contains(&self.scope)
        };
        let fits = |it: &&Field| match head {
            Some(head) => head == TypeHead::Data(it.entry.meaning) && is_readable(it),
            None => self.scope == Scope::CommandLine || names.files.offers(self.scope, &it.entry),
        };
        let found: Vec<_> = names.fields.named(name).iter().filter(fits).collect();
        let error = match found[..] {
            [only] => return Ok(only),
            [] => {
                let near = names
                    .fields
                    .names()
                    .filter(|it| names.fields.named(it).iter().any(|it| fits(&it)));
                let cure = did_you_mean(name, near);
                let [ty] = self.inference.sketch([ty], 24);
                let owner =
                    head.map_or("no type has a".into(), |_| format!("`{}` has no", self.show(&ty)));
                self.source.error(label, format!("{owner} field {}", quote(name))).maybe_help(cure)
            }
            _ => {
                let types =
                    found.iter().map(|it| quote(self.env.printer.type_name(it.entry.meaning)));
                let cause = format!(
                    "{} is a field of {}, and the type is not known here",
                    quote(name),
                    series(types, "and")
                );
                self.source
                    .error(label, cause)
                    .help("take it out with a pattern that names the constructor")
            }
        };
        Err(error)
    }
}
