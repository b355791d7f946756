//! The pass over a clause that finds its names and their types, for a source map.
//!
//! It is the checker itself, told to go on: a clash of types adds no equation, and where a node has
//! any other fault, its parts are checked on their own.

use std::sync::Arc;

use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_notation::Meaning;
use lopper_signature::{Role as SymbolRole, Slot, TypeHead};
use lopper_source::{Fallible, Span};
use lopper_syntax::ast::{Form, Node};
use rustc_hash::FxHashMap;

use super::checker::{Checker, Findings, HOLE, Referent, Setting};
use crate::elaborate::head::Head;
use crate::elaborate::namespace::Scope;
use crate::elaborate::recorder::Target;
use crate::source_map::{Kind, Role, ScopedType};

impl Checker<'_> {
    /// Runs `check` for the names that it meets, and records them.
    pub(in crate::elaborate) fn map<T>(mut self, check: impl FnOnce(&mut Self) -> Fallible<T>) {
        let (Some(recorder), Scope::File(module)) = (self.recorder, self.scope) else { return };
        let is_context = self.setting == Setting::Context;
        self.findings = Some(Box::default());
        // The faults have been reported, and what was found before one still stands.
        drop(check(&mut self));
        let _ = self.inference.check_occurs();
        let Findings { names, lets, .. } = *self.findings.take().expect("it was set");
        let mut types = self.inference.solutions(names.iter().filter_map(|it| it.2)).into_iter();
        let variables: Arc<[_]> = self.type_variables.iter().map(|&it| it.into()).collect();
        let mut unknowns = FxHashMap::default();
        recorder.note(|notes| {
            for (span, referent, slot) in names {
                let (at, text) = ((module, span), self.source.slice(span));
                let ty = slot
                    .and_then(|_| types.next())
                    .map(|ty| ScopedType { ty, variables: variables.clone() });
                let (kind, at, first) = match referent {
                    Referent::Global(target) => {
                        notes.refer(at, target, ty);
                        continue;
                    }
                    Referent::Notation(symbol) => {
                        notes.add(at, Role::Spelling, symbol.into(), ty);
                        continue;
                    }
                    Referent::Variable(_) if text == "_" || (is_context && text == HOLE) => {
                        continue;
                    }
                    Referent::Variable(index) => (Kind::Variable, at, self.variables[index].name),
                    Referent::Unknown => {
                        let name = text.strip_prefix('?').unwrap_or(text);
                        let span = Span::new(span.end() - name.len(), span.end());
                        (Kind::Unknown, (module, span), *unknowns.entry(name).or_insert(span))
                    }
                };
                match first == at.1 {
                    true => notes.declare_at(at, kind, ty),
                    false => notes.refer(at, Target::At(module, first), ty),
                }
            }
            for (name, reach) in lets {
                if let Some(id) = notes.ids.get(&Target::At(module, name)) {
                    notes.definitions[id.0].reach = Some(reach);
                }
            }
        });
    }

    /// Has `check` check `node`. If that fails, gives each part that it did not come to to `rest`.
    pub(super) fn tolerate<D: Head, T>(
        &mut self,
        node: &Node<D>,
        check: impl FnOnce(&mut Self) -> Fallible<T>,
        mut rest: impl FnMut(&mut Self, &Node<D>, Slot),
    ) {
        self.finish(None);
        if check(self).is_err() {
            let finished = self.finish(None);
            let done = finished
                .and_then(|span| node.children.iter().position(|it| it.span.contains(span)));
            for part in &node.children[done.map_or(0, |last| last + 1)..] {
                let ty = self.inference.fresh();
                deep(|| rest(self, part, ty));
            }
        }
        self.finish(Some(node.span));
    }

    fn finish(&mut self, node: Option<Span>) -> Option<Span> {
        std::mem::replace(&mut self.findings.as_mut()?.finished, node)
    }

    /// Notes that `node` is `symbol`, alone or with its arguments, and has these types.
    pub(super) fn note_call(
        &mut self,
        node: &Node<impl Head>,
        symbol: Symbol,
        params: &[Slot],
        result: Slot,
    ) {
        if !self.is_mapping() {
            return;
        }
        let is_constant =
            params.is_empty() && self.env.signature[symbol].role == SymbolRole::Constructor;
        let ty = match is_constant {
            true => result,
            false => self.inference.app(TypeHead::Function, &[params, &[result]].concat()),
        };
        let named = Referent::Global(symbol.into());
        match node.form {
            Form::Name => self.note(node.span, named, Some(ty)),
            Form::Call => self.note(node.children[0].span, named, Some(ty)),
            Form::Defined(_) => {
                let grammar = self.env.names.grammar(self.env.signature, self.scope);
                let own = || {
                    grammar.productions().iter().filter(|it| it.meaning == Meaning::Symbol(symbol))
                };
                for token in self.own_tokens(node) {
                    let (text, after) =
                        (self.source.slice(token), &self.source.text()[token.end()..]);
                    let is_literal =
                        own().any(|it| it.is_declared && it.literals().any(|it| it == text));
                    if self.named(text) == Some(symbol) && (!is_literal || after.starts_with('(')) {
                        self.note(token, named, Some(ty));
                    } else if is_literal {
                        self.note(token, Referent::Notation(symbol), Some(ty));
                    }
                }
            }
            _ => {}
        }
    }

    /// The tokens of a node in notation that belong to none of its children.
    fn own_tokens(&self, node: &Node<impl Head>) -> Vec<Span> {
        let tokens = self.findings.as_ref().map_or(&[][..], |it| &it.tokens);
        // A list with no tokens has the span of its parent.
        let is_written = |it: &&Node<_>| {
            it.form != Form::List || !it.children.is_empty() || it.span != node.span
        };
        let mut parts: Vec<_> = node.children.iter().filter(is_written).map(|it| it.span).collect();
        parts.sort_by_key(|it| it.start());
        let (mut own, mut start) = (Vec::new(), node.span.start());
        for part in parts.into_iter().chain([Span::new(node.span.end(), node.span.end())]) {
            let later = &tokens[tokens.partition_point(|it| it.start() < start)..];
            own.extend(later.iter().take_while(|it| it.end() <= part.start()));
            start = part.end();
        }
        own
    }
}
