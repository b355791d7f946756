//! The first terms from which a question about a system is asked.

use indexmap::IndexSet;
use lopper_program::{Clause, Demand, Pattern, RuleId, Scope, SystemClaim};
use lopper_signature::{FirstOrder, Type, TypeSymbol};
use lopper_symbolic::Term;

use super::Checker;
use crate::open::{app, is_small, variable};
use crate::types::grounded;

/// The most instances of one type with parameters that are tried.
const MAX_INSTANCES: usize = 16;

/// Some first terms.
#[derive(Clone, PartialEq)]
pub(super) struct Domain<'p> {
    pub ty: Type,
    pub shape: Term,
    pub guards: Option<&'p Clause>,
    /// Whether they are a game's positions.
    pub is_game: bool,
    /// Whether their type stands for others, at which other rules might apply.
    pub is_instance: bool,
}

/// Whether a rule of this type applies at every instance of its root.
fn is_uniform(ty: &Type) -> bool {
    let variables: Option<IndexSet<_>> = ty.args().iter().map(Type::as_var).collect();
    variables.is_some_and(|it| it.len() == ty.args().len())
}

/// A type and all under it.
fn parts(ty: &Type) -> IndexSet<&Type> {
    let (mut found, mut done) = (IndexSet::from([ty]), 0);
    while let Some(&ty) = found.get_index(done) {
        found.extend(ty.args());
        done += 1;
    }
    found
}

/// All the terms of `ty`, at each instance that rules of the types `rewritten` may tell apart.
fn instances<'p>(ty: &Type, rewritten: &IndexSet<&Type>) -> Vec<Domain<'p>> {
    let is_instance = !ty.is_ground() && !rewritten.iter().all(|it| is_uniform(it));
    let named = rewritten.iter().flat_map(|it| it.args()).flat_map(parts).map(grounded);
    let others = [TypeSymbol::INT, TypeSymbol::STRING].map(Type::constant);
    let choices: IndexSet<_> =
        others.into_iter().chain(named).take(if is_instance { usize::MAX } else { 1 }).collect();
    let variables = parts(ty)
        .into_iter()
        .filter_map(Type::as_var)
        .map(|it| it.0 as usize + 1)
        .max()
        .unwrap_or(0);
    let count = choices.len().saturating_pow(variables as u32).min(MAX_INSTANCES);
    let instance = |number: usize| {
        let digit = |at: usize| number / choices.len().saturating_pow(at as u32) % choices.len();
        ty.instantiate(&Vec::from_iter((0..variables).map(|at| choices[digit(at)].clone())))
    };
    let types: IndexSet<_> = (0..count).map(instance).collect();
    types
        .into_iter()
        .map(|ty| Domain { ty, shape: variable(0), guards: None, is_game: false, is_instance })
        .collect()
}

/// Adds those of new types.
fn include<'p>(domains: &mut Vec<Domain<'p>>, more: impl IntoIterator<Item = Domain<'p>>) {
    for domain in more {
        match domains.iter_mut().find(|it| it.ty == domain.ty) {
            Some(known) => known.is_instance |= domain.is_instance,
            None => domains.push(domain),
        }
    }
}

impl<'p> Checker<'_, '_, 'p> {
    fn rewritten(&self, rules: &[RuleId]) -> IndexSet<&'p Type> {
        rules.iter().map(|&rule| &self.lab.program[rule].ty).collect()
    }

    /// All terms of each type that the rules rewrite. If they expand a game's positions, those stand
    /// for the terms of its calculus.
    pub(super) fn usual_domains(&self, rules: &[RuleId]) -> Vec<Domain<'p>> {
        let (program, types) = (self.lab.program, self.rewritten(rules));
        let patterns = rules.iter().flat_map(|&rule| program[rule].clause.all_patterns());
        let mut symbols = patterns.flat_map(Pattern::symbols);
        let expands = |pos: &_| symbols.any(|symbol| symbol == *pos);
        let game = self.plan.conventions.game.map(|it| it.pos).filter(expands).map(|pos| Domain {
            ty: grounded(&program.signature()[pos].result),
            shape: app(pos, [variable(0)]),
            guards: None,
            is_game: true,
            is_instance: false,
        });
        let mut domains = Vec::from_iter(game);
        include(&mut domains, types.iter().flat_map(|ty| instances(ty, &types)));
        domains
    }

    pub(super) fn claimed_domains(&self, claim: &'p SystemClaim) -> Vec<Domain<'p>> {
        let mut rules = self.lab.program.rules_of(claim.system);
        if let Demand::AgreesWith(other) = claim.demand {
            rules.extend(self.lab.program.rules_of(other));
        }
        let mut domains = self.usual_domains(&rules);
        if let Some(ty) = &claim.ty {
            // The rules may settle what the claim leaves open.
            domains.retain(|it| it.ty.is_instance_of(ty));
            domains.iter_mut().for_each(|it| it.is_instance &= !ty.is_ground());
            let mut own = instances(ty, &self.rewritten(&rules));
            own.retain(|it| domains.is_empty() || (it.is_instance && ty.as_var().is_none()));
            include(&mut domains, own);
        }
        let Some(clause) = &claim.domain else { return domains };
        let shape = match is_small(clause) {
            true => self.lab.vocabulary.left_side(clause, &mut Scope::new(clause)).remove(0),
            false => variable(0),
        };
        let narrow =
            |it| Domain { shape: shape.clone(), guards: Some(clause), is_game: false, ..it };
        domains.into_iter().map(narrow).collect()
    }
}
