//! The sorts and operations of a REC specification, and the sort checking of its terms.
//!
//! A name may be declared with several profiles. An occurrence must then fit just one of them.

use indexmap::IndexSet;
use lopper_source::wording::{did_you_mean, quote, series, wrong_arity};
use lopper_source::{Diagnostic, Fallible, Location, Source, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::node::Node;

/// A sort, by its place in [`Vocabulary::sorts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sort(pub usize);

#[derive(Debug)]
pub(super) struct Operation {
    pub name: Location,
    pub params: Vec<Sort>,
    pub result: Sort,
    /// Declared under `CONS`, and at the head of no rule.
    pub is_constructor: bool,
}

/// A node of a well-sorted term, which lists them in pre-order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    /// By its place in [`Vocabulary::operations`].
    Operation(usize),
    Variable(Span),
}

pub(super) type Variables = FxHashMap<Box<str>, Sort>;

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub sorts: IndexSet<Box<str>, FxBuildHasher>,
    pub operations: Vec<Operation>,
    by_name: FxHashMap<Box<str>, Vec<usize>>,
}

impl Vocabulary {
    pub fn sort(&self, source: &Source, span: Span) -> Fallible<Sort> {
        let name = source.slice(span);
        self.sorts.get_index_of(name).map(Sort).ok_or_else(|| {
            let cure = did_you_mean(name, self.sorts.iter().map(|sort| &**sort))
                .unwrap_or("declare it under SORTS, or include the file that does".into());
            source.error(span, format!("the sort {} is not declared", quote(name))).help(cure)
        })
    }

    /// Declaring the same profile again changes nothing.
    pub fn declare(&mut self, new: Operation) {
        let name = new.name.source.slice(new.name.span);
        let namesakes = self.by_name.entry(name.into()).or_default();
        let same = |old: &Operation| (&old.params, old.result) == (&new.params, new.result);
        if !namesakes.iter().any(|&old| same(&self.operations[old])) {
            namesakes.push(self.operations.len());
            self.operations.push(new);
        }
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn sort_name(&self, sort: Sort) -> String {
        quote(&self.sorts[sort.0])
    }
}

/// A term to check, with what its names may mean.
#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub vocabulary: &'a Vocabulary,
    pub variables: &'a Variables,
    pub source: &'a Source,
    pub nodes: &'a [Node],
}

impl Checker<'_> {
    /// Resolves the term, which must have the `expected` sort if one is given.
    pub fn check(&self, expected: Option<Sort>) -> Fallible<(Vec<Item>, Sort)> {
        let mut items = Vec::with_capacity(self.nodes.len());
        let (mut pending, mut root, mut fitting) = (vec![expected], None, None);
        for (index, node) in self.nodes.iter().enumerate() {
            let expected = pending.pop().flatten();
            let (item, sort) = if let Some(sort) = self.variable(node) {
                (Item::Variable(node.name), sort)
            } else {
                let chosen = match self.vocabulary.named(self.source.slice(node.name)) {
                    [] => return Err(self.undeclared(node)),
                    &[only] => only,
                    _ => {
                        let fitting = fitting.get_or_insert_with(|| self.fitting());
                        self.choose(node, &fitting[index], expected)?
                    }
                };
                let Operation { params, result, .. } = &self.vocabulary.operations[chosen];
                if params.len() != node.arity {
                    let name = self.source.slice(node.name);
                    let cause = wrong_arity(name, params.len(), node.arity);
                    return Err(self.source.error(node.name, cause));
                }
                pending.extend(params.iter().rev().copied().map(Some));
                (Item::Operation(chosen), *result)
            };
            if let Some(expected) = expected.filter(|&expected| expected != sort) {
                let [expected, found] = [expected, sort].map(|s| self.vocabulary.sort_name(s));
                let cause = format!("expected the sort {expected}, but this has the sort {found}");
                return Err(self.source.error(node.name, cause));
            }
            root.get_or_insert(sort);
            items.push(item);
        }
        Ok((items, root.expect("a term has a node")))
    }

    /// A variable hides a constant of the same name.
    fn variable(&self, node: &Node) -> Option<Sort> {
        self.variables.get(self.source.slice(node.name)).copied().filter(|_| node.arity == 0)
    }

    /// For each node, the operations of its name that its arguments can fit.
    fn fitting(&self) -> Vec<Vec<usize>> {
        let operations = &self.vocabulary.operations;
        let mut fitting = vec![Vec::<usize>::new(); self.nodes.len()];
        let mut possible: Vec<Vec<Sort>> = Vec::new();
        for (node, fitting) in self.nodes.iter().zip(&mut fitting).rev() {
            let args = possible.split_off(possible.len() - node.arity);
            let fits = |&&candidate: &&usize| {
                let params = &operations[candidate].params;
                // An argument with no sort at all has an error of its own.
                let fits = |(param, arg): (_, &Vec<Sort>)| arg.is_empty() || arg.contains(param);
                params.len() == node.arity && params.iter().zip(args.iter().rev()).all(fits)
            };
            fitting.extend(self.vocabulary.named(self.source.slice(node.name)).iter().filter(fits));
            possible.push(match self.variable(node) {
                Some(sort) => vec![sort],
                None => fitting.iter().map(|&fit| operations[fit].result).collect(),
            });
        }
        fitting
    }

    fn choose(&self, node: &Node, fitting: &[usize], expected: Option<Sort>) -> Fallible<usize> {
        let (name, operations) = (self.source.slice(node.name), &self.vocabulary.operations);
        let gives = |&&fit: &&usize| expected.is_none_or(|sort| sort == operations[fit].result);
        let how_many = match fitting.iter().filter(gives).collect::<Vec<_>>()[..] {
            [&only] => return Ok(only),
            [] => "no",
            _ => "more than one",
        };
        let places = self.vocabulary.named(name).iter().map(|&op| operations[op].name.to_string());
        Err(self
            .source
            .error(node.name, format!("{how_many} declaration of {} fits here", quote(name)))
            .note(format!("it is declared at {}", series(places, "and"))))
    }

    fn undeclared(&self, node: &Node) -> Diagnostic {
        let name = self.source.slice(node.name);
        if self.variables.contains_key(name) {
            let cause = format!("the variable {} cannot take arguments", quote(name));
            return self.source.error(node.name, cause);
        }
        let known = self.vocabulary.by_name.keys().chain(self.variables.keys());
        let cure = did_you_mean(name, known.map(|name| &**name))
            .unwrap_or("declare it, or name the file that does in the `REC-SPEC` line".into());
        self.source.error(node.name, format!("{} is not declared", quote(name))).help(cure)
    }
}
