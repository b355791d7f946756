//! The rules that are regular, as patterns.

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::names::Names;
use crate::characters::Characters;
use crate::pattern::{Count, Pattern, Patterns};
use crate::regex;
use crate::syntax::{Builtin, Expr, Kind};

/// The code of the first literal. No surrogate comes after it.
const FIRST_CODE: u32 = 0xE000;
/// The most characters in a set that is taken for a choice of literals.
const MAX_SIGNS: usize = 64;

pub struct Regular<'n> {
    names: &'n Names,
    pub patterns: Patterns,
    /// For each rule, its pattern if one was found.
    rules: Vec<Option<Pattern>>,
    builtins: [Option<Pattern>; Builtin::ALL.len()],
    /// The rules, each after those that it uses unless they use it too.
    pub order: Vec<usize>,
    /// If each character of the patterns is the code of a whole literal, then those.
    literals: Option<IndexSet<String>>,
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

impl<'n> Regular<'n> {
    pub fn new(names: &'n Names) -> Self {
        Self::solved(names, None, |_| true)
    }

    /// Patterns over the codes of literals, for the phrases that are made of nothing else.
    pub fn of_literals(names: &'n Names, is_phrase: impl Fn(usize) -> bool) -> Self {
        Self::solved(names, Some(IndexSet::new()), is_phrase)
    }

    /// The literal that has a code.
    pub fn literal(&self, code: char) -> &str {
        &self.literals.as_ref().expect("it has codes")[(code as u32 - FIRST_CODE) as usize]
    }

    fn solved(
        names: &'n Names,
        literals: Option<IndexSet<String>>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Self {
        let mut graph = DiGraph::<(), ()>::new();
        names.numbers().for_each(|_| _ = graph.add_node(()));
        for number in names.numbers() {
            graph.extend_with_edges(names.uses(number).map(|it| (number as u32, it as u32)));
        }
        let order = kosaraju_scc(&graph).into_iter().flatten().map(NodeIndex::index).collect();
        let rules = vec![None; names.numbers().len()];
        let mut regular = Self {
            names,
            patterns: Patterns::default(),
            rules,
            builtins: [None; 3],
            order,
            literals,
        };
        for number in regular.order.clone().into_iter().filter(|&it| is_wanted(it)) {
            regular.rules[number] = regular.solve(number);
        }
        regular
    }

    pub fn of_rule(&self, number: usize) -> Option<Pattern> {
        self.rules[number]
    }

    /// Whether it is `NAME`, but for some exceptions.
    pub fn is_name(&self, pattern: Pattern) -> bool {
        self.builtins[Builtin::Name as usize] == Some(self.patterns.kept(pattern))
    }

    pub fn of(&mut self, expr: &Expr) -> Option<Pattern> {
        let parts = expr.parts().iter().map(|it| self.of(it)).collect::<Option<_>>()?;
        self.of_parts(expr, parts)
    }

    /// The pattern of an expression, given those of its parts.
    pub fn of_parts(&mut self, expr: &Expr, parts: Vec<Pattern>) -> Option<Pattern> {
        let patterns = &mut self.patterns;
        if let Some(literals) = &mut self.literals {
            let texts = match &expr.kind {
                Kind::Literal(text) if !text.is_empty() => vec![text.clone()],
                Kind::Set(set) if set.iter().nth(MAX_SIGNS).is_none() => {
                    set.iter().map(String::from).collect()
                }
                Kind::Name(_) | Kind::Sequence(_) | Kind::Choice(_) | Kind::Repeat(..) => {
                    Vec::new()
                }
                _ => return None,
            };
            if !texts.is_empty() {
                let code = |text| char::from_u32(FIRST_CODE + literals.insert_full(text).0 as u32);
                let codes: Option<Vec<_>> = texts.into_iter().map(code).collect();
                return Some(patterns.set(Characters::of(codes?)));
            }
        }
        Some(match &expr.kind {
            Kind::Name(_) | Kind::Prose(_) => self.rules[self.names.target(expr)?]?,
            Kind::Literal(text) => patterns.literal(text),
            Kind::Caseless(text) => patterns.word(text.chars().map(Characters::caseless)),
            Kind::Set(set) => patterns.set(set.clone()),
            Kind::Sequence(_) | Kind::Regex(_) => patterns.sequence(parts),
            Kind::Choice(_) => patterns.union(parts),
            Kind::Repeat(_, count) => patterns.repeat(parts[0], *count),
            Kind::Except(_) => patterns.endless_except(parts[0], parts[1])?,
            Kind::Action => Pattern::EMPTY,
            Kind::End => Pattern::END,
            Kind::Error => Pattern::NOTHING,
            Kind::Shortest(_) => patterns.shortest(parts[0]),
            &Kind::Builtin(it) => {
                if self.builtins[it as usize].is_none() {
                    self.builtins[it as usize] = self.of(&regex::known(it.regex(), expr.span));
                }
                self.builtins[it as usize]?
            }
        })
    }

    /// Arden's rule: `A ::= p A | A q | r` is `p* r q*`.
    fn solve(&mut self, number: usize) -> Option<Pattern> {
        let (mut before, mut middle, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for expr in self.names.rule(number).exprs() {
            let (loops, (again, ends)) = match self.split(expr, number, Side::Right) {
                Some(split) => (&mut before, split),
                None => (&mut after, self.split(expr, number, Side::Left)?),
            };
            loops.push(again);
            middle.push(ends);
        }
        let [before, middle, after] = [before, middle, after].map(|it| self.patterns.union(it));
        let [before, after] = [before, after].map(|it| self.patterns.repeat(it, Count::STAR));
        Some(self.patterns.sequence(vec![before, middle, after]))
    }

    /// For an expression that has the rule `own` only on one side: what stands beside that, and the
    /// texts that do without it.
    fn split(&mut self, expr: &Expr, own: usize, side: Side) -> Option<(Pattern, Pattern)> {
        if let Some(whole) = self.of(expr) {
            return Some((Pattern::NOTHING, whole));
        }
        match &expr.kind {
            Kind::Name(_) if self.names.target(expr) == Some(own) => {
                Some((Pattern::EMPTY, Pattern::NOTHING))
            }
            Kind::Repeat(body, Count::OPTION) => {
                let (again, ends) = self.split(body, own, side)?;
                Some((again, self.patterns.union([ends, Pattern::EMPTY])))
            }
            Kind::Choice(options) => {
                let splits = options.iter().map(|it| self.split(it, own, side));
                let (again, ends): (Vec<_>, Vec<_>) = splits.collect::<Option<_>>()?;
                Some((self.patterns.union(again), self.patterns.union(ends)))
            }
            Kind::Sequence(parts) => {
                let (end, others) = match side {
                    Side::Left => parts.split_first()?,
                    Side::Right => parts.split_last()?,
                };
                let others = others.iter().map(|it| self.of(it)).collect::<Option<_>>()?;
                let (others, (again, ends)) =
                    (self.patterns.sequence(others), self.split(end, own, side)?);
                let mut join = |it| match side {
                    Side::Left => self.patterns.concat(it, others),
                    Side::Right => self.patterns.concat(others, it),
                };
                Some((join(again), join(ends)))
            }
            _ => None,
        }
    }
}
